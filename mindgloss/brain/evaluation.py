"""A decoder's scores: the paper's correlation, identification, the controls and the regions."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mindgloss.brain.decoded import Decoded
from mindgloss.brain.decoders.base import Decoder
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.decoding import decode_all, decode_folds
from mindgloss.brain.design import Design
from mindgloss.brain.identification import Matched, match, means, ranks_of, summary, trial_table
from mindgloss.brain.splits import Fold
from mindgloss.core.intervals import estimate
from mindgloss.core.progress import track
from mindgloss.core.ranking import for_correlation


class Evaluation(NamedTuple):
    metrics: dict[str, Any]
    trials: pd.DataFrame
    folds: list[Decoded]
    shuffled: list[list[Decoded]]
    decoder: Decoder  # for new responses


def pattern_r(decoded: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The paper's score: each picture's correlation across features, with the mean picture left in."""
    return (for_correlation(decoded) * for_correlation(features)).sum(1)


def _spread(r: np.ndarray) -> dict[str, float]:
    return {"pattern_r_mean": float(r.mean()), "pattern_r_min": float(r.min()), "pattern_r_max": float(r.max())}


def evaluate(
    design: Design,
    features: np.ndarray,
    params: DecoderParams,
    regions: dict[str, np.ndarray],
    work: Path | None = None,
) -> Evaluation:
    stimuli = design.trials["stimulus"].to_numpy(object)

    def matched(folds: list[Decoded]) -> list[Matched]:
        return [match(fold, stimuli, features) for fold in folds]

    def on_training_trials(decoder: Decoder, fold: Fold) -> None:
        train_r.append(pattern_r(decoder.predict(own.responses[fold.train]), features[fold.train]))

    own = design.shuffled(0) if params.shuffle else design
    train_r: list[np.ndarray] = []
    folds, shuffled, decoder = decode_all(design, features, params, work, on_training_trials)
    rows, decoded = np.concatenate([f.rows for f in folds]), np.concatenate([f.features for f in folds])
    r = pattern_r(decoded, features[rows])
    mean_r = np.concatenate([pattern_r(fold.centre[None], features[fold.rows]) for fold in folds])
    null = [ranks_of(matched(refitted)) for refitted in shuffled]
    metrics: dict[str, Any] = _spread(r) | summary(matched(folds), null, design.trials, params.shuffle)
    metrics["details"] += [
        estimate("pattern_r", r, stimuli[rows], mean_control=float(mean_r.mean())),
        {"measure": "pattern_r_train", **_spread(np.concatenate(train_r))},
        {"measure": "split", "method": design.method, "folds": len(folds)},
    ]
    for number, (name, columns) in enumerate(track(regions.items() if params.by_region else [], "Regions")):
        alone = replace(own, responses=own.responses[:, columns])
        ranks = ranks_of(matched(decode_folds(alone, features, params, work and work / f"region{number}")))
        metrics["details"].append({"measure": "region", "region": name, "voxels": len(columns), **means(ranks)})
    return Evaluation(metrics, trial_table(matched(folds), design.trials).assign(pattern_r=r), folds, shuffled, decoder)
