"""A decoder's scores on a design: identification, the paper's correlation, controls and regions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import Spaces, main_space
from mindgloss.brain.cleaning import columns_of_regions
from mindgloss.brain.decoded import Decoded
from mindgloss.brain.decoder import BrainDecoder
from mindgloss.brain.decoders.fitted import Fitted
from mindgloss.brain.decoders.params import DecoderParams, NetworkParams
from mindgloss.brain.decoding import Answer, CrossValidation
from mindgloss.brain.design import Design
from mindgloss.brain.encoders.pooling import pools_of
from mindgloss.brain.identification import Columns, means, null_means, ranked, summary, trial_table
from mindgloss.brain.inference import estimate
from mindgloss.brain.splits import Fold
from mindgloss.core.arrays import batches
from mindgloss.core.ranking import for_correlation


@dataclass(frozen=True, repr=False)
class DecoderEvaluation:
    """What `evaluate_decoder` gives."""

    metrics: dict[str, Any]  # as in the metrics file
    items: pd.DataFrame  # a row for each test trial
    model: BrainDecoder  # for new responses
    null: np.ndarray  # the pairwise score in each order of the null
    folds: list[Decoded]
    shuffled: list[list[Decoded]]  # the same in the first orders of the null

    @property
    def predictions(self) -> np.ndarray:
        """The decoded features of the main space, with the rows of `items`."""
        return np.concatenate([fold.features for fold in self.folds])

    def __repr__(self) -> str:
        return f"DecoderEvaluation({ {key: value for key, value in self.metrics.items() if key != 'details'} })"


def pattern_r(decoded: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The paper's score: each trial's correlation across features, with the mean picture left in."""
    return (for_correlation(decoded) * for_correlation(features)).sum(1)


def _spread(r: np.ndarray) -> dict[str, float]:
    return {"pattern_r_mean": float(r.mean()), "pattern_r_min": float(r.min()), "pattern_r_max": float(r.max())}


def score_decoder(
    design: Design, spaces: Spaces, params: DecoderParams, regions: np.ndarray, work: Path | None = None
) -> DecoderEvaluation:
    """Cross-validate a decoder beside its null. regions: each voxel's. `work` holds checkpoints."""
    main = main_space(spaces)
    if isinstance(params, NetworkParams):  # as in the paper
        spaces = {main: spaces[main]}
    features, names = spaces[main], design.trials["stimulus"].to_numpy(object)
    on_training_trials, by_encoder = [], []

    def judge(answer: Answer) -> Columns:
        rows = answer.decoded.rows
        truth = np.searchsorted(design.stimuli[answer.candidates], design.stimuli[rows])
        identified = ranked(rows, answer.scores, truth, names[answer.candidates])
        return identified | {"pattern_r": pattern_r(answer.decoded.features, features[rows])}

    def on_fit(decoder: Fitted, order: Design, fold: Fold) -> None:
        by_encoder.append(decoder.identifier is not None)
        for batch in batches(len(fold.train)):
            rows = fold.train[batch]
            on_training_trials.append(pattern_r(decoder.predict(order.responses_of(rows))[main], features[rows]))

    areas = columns_of_regions(regions) if params.by_region else {}
    validation = CrossValidation(design, spaces, params, pools_of(regions, None), judge, work, on_fit)
    true, null, by_region, reason, decoder = validation.run(list(areas.values()))
    null_trials = [outcome.trials for outcome in null]
    metrics = summary(true.trials, null_trials, reason, design, design.stimuli, params.shuffle)

    rows, r = true.trials["row"], true.trials["pattern_r"]
    of_mean = np.concatenate([pattern_r(fold.centre[None], features[fold.rows]) for fold in true.folds])
    paper = estimate("pattern_r", r, null_means(null_trials, "pattern_r"), [design.stimuli[rows], design.runs[rows]])
    details = metrics.pop("details") + [
        paper | {"mean_control": float(of_mean.mean())},
        {"measure": "pattern_r_train", **_spread(np.concatenate(on_training_trials))},
        {"measure": "folds_through_encoder", "value": sum(by_encoder), "spaces": list(spaces)},
    ]
    for (name, columns), found in zip(areas.items(), by_region, strict=True):
        details.append({"measure": "region", "region": name, "voxels": len(columns), **means(found.trials)})
        true.trials[f"pairwise_{name}"] = found.trials["pairwise"]

    model = BrainDecoder.of(decoder, params, "dict" if len(spaces) > 1 else "matrix", design.responses.shape[1])
    return DecoderEvaluation(
        metrics | _spread(r) | {"details": details},
        trial_table(true.trials, design),
        model,
        null_means(null_trials, "pairwise"),
        true.folds,
        [outcome.folds for outcome in null if outcome.folds],
    )
