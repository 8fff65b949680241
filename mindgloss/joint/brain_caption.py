"""Captions of decoded features, between the controls below and the picture's own caption above."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mindgloss.brain.decoded import Decoded, Predictions
from mindgloss.brain.design import Design
from mindgloss.brain.inference import ENOUGH_REFITS, estimate, significance
from mindgloss.captioning.models import Captioner
from mindgloss.captioning.scores import score_captions
from mindgloss.core.errors import InputError
from mindgloss.core.features import check_same_origin


class Scored(NamedTuple):
    """One source's captions of the test trials."""

    captions: np.ndarray
    metrics: dict[str, Any]
    items: pd.DataFrame


def evaluate(
    captioner: Captioner, decoded: Predictions, design: Design, features: np.ndarray, human: Mapping[str, list[str]]
) -> tuple[dict[str, Any], pd.DataFrame, np.ndarray]:
    """Score the test trials whose stimulus has captions. features: (trials, width), the true ones.

    Gives the metrics, a row for each trial, and the CIDEr in each order of the null.
    """
    check_same_origin(captioner.origin_, decoded.origin, "brain_caption")
    rows = np.concatenate([fold.rows for fold in decoded.folds])
    rows = rows[design.trials["stimulus"].iloc[rows].isin(human)]
    table = design.trials.iloc[rows].filter(["trial", "stimulus", "run", "pictures"]).reset_index(drop=True)
    stimuli = table["stimulus"].tolist()
    if len(set(stimuli)) < 2:
        raise InputError(f"{len(set(stimuli))} test stimuli have captions; scoring needs two")
    references = [human[name] for name in stimuli]
    known: dict[bytes, str] = {}  # the null and the `mean` control repeat many vectors

    def scored(vectors: np.ndarray) -> Scored:
        new = {vector.tobytes(): vector for vector in vectors if vector.tobytes() not in known}
        if new:
            known.update(zip(new, captioner.predict(np.stack(list(new.values()))), strict=True))
        captions = np.array([known[vector.tobytes()] for vector in vectors], object)
        return Scored(captions, *score_captions(captions.tolist(), references, stimuli))

    means = [fold._replace(features=np.tile(fold.centre, (len(fold.rows), 1))) for fold in decoded.folds]
    brain = scored(_features_of(rows, decoded.folds))
    shuffled = [scored(_features_of(rows, folds)) for folds in decoded.shuffled]
    controls = {"mean": [scored(_features_of(rows, means))], "picture": [scored(features[rows])]}
    if shuffled:
        controls["shuffled"] = shuffled

    cider = brain.items["cider"].to_numpy()
    null = np.array([order.items["cider"].mean() for order in shuffled])
    clusters = [design.stimuli[rows], design.runs[rows]]
    own = estimate("cider", cider, null, clusters)
    reason = None
    if len(null) < ENOUGH_REFITS:
        reason = f"a test needs {ENOUGH_REFITS} or more orders of the null, and the decoder has {len(null)}"
    metrics = brain.metrics | {"cider_low": own["low"], "cider_high": own["high"]}
    metrics |= significance(own["value"], null, reason)
    details = [own]
    for name, orders in controls.items():
        control = pd.DataFrame([order.metrics for order in orders]).mean().to_dict()
        theirs = np.mean([order.items["cider"] for order in orders], axis=0)
        details.append(
            estimate(f"cider_over_{name}", cider - theirs, null, clusters) | {"control": control, "shuffled": None}
        )
        metrics[f"cider_{name}"] = control["cider"]
    captions = {name: orders[0].captions for name, orders in controls.items()}
    table = table.assign(references=references, brain=brain.captions, **captions).join(brain.items)
    return metrics | {"details": details}, table, null


def _features_of(rows: np.ndarray, folds: list[Decoded]) -> np.ndarray:
    """The decoded features that these trials are paired with: (rows, width)."""
    place = pd.Index(np.concatenate([fold.rows for fold in folds])).get_indexer(rows)
    return np.concatenate([fold.features for fold in folds])[place]
