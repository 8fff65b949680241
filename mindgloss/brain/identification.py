"""Identification: where does a trial's own label rank among the held-out ones?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.design import Design
from mindgloss.brain.inference import estimate, significance
from mindgloss.brain.splits import LEAKY
from mindgloss.core.ranking import rank_truth, top_columns

Columns = dict[str, np.ndarray]  # each with an entry for each test trial
SCORES = ("pairwise", "top_1", "top_5")


def ranked(rows: np.ndarray, scores: np.ndarray, truth: np.ndarray, names: np.ndarray) -> Columns:
    """How one fold's trials fared. scores: (trials, candidates); truth: each trial's right column."""
    ranks = rank_truth(scores, truth)
    best = np.empty(len(rows), object)
    for trial, found in enumerate(names[top_columns(scores, 3)].tolist()):
        best[trial] = found
    return {
        "row": rows,
        "rank": ranks.rank,
        "candidates": ranks.candidates,
        "best": best,
        "pairwise": ranks.pairwise,
        "top_1": ranks.hit(1),
        "top_5": ranks.hit(5),
    }


def means(trials: Columns) -> dict[str, float]:
    """The three scores of these trials."""
    return {name: float(trials[name].mean()) for name in SCORES}


def null_means(null: Sequence[Columns], name: str) -> np.ndarray:
    """One column's mean in each null order."""
    return np.array([trials[name].mean() for trials in null])


def reported(trials: Columns, null: Sequence[Columns], control: bool) -> Columns:
    """Each trial's scores. A `control` gives their mean over the null's orders too, as one shuffle is noisy."""
    orders = [trials, *null] if control else [trials]
    return {name: np.mean([order[name] for order in orders], 0) for name in SCORES}


def trial_table(trials: Columns, design: Design) -> pd.DataFrame:
    """A row for each test trial: what it showed, and how it fared."""
    shown = design.trials.iloc[trials["row"]].filter(["trial", "stimulus", "pictures", "text", "wnid", "run"])
    return shown.reset_index(drop=True).assign(**trials).drop(columns="row")


def summary(
    trials: Columns, null: Sequence[Columns], reason: str | None, design: Design, labels: np.ndarray, control: bool
) -> dict[str, Any]:
    """The scores with chance, the shuffled control, intervals and a p-value.

    `labels` holds each trial's right answer.
    """
    rows, candidates = trials["row"], trials["candidates"]
    chances = {
        "pairwise": 0.5,
        "top_1": float(np.minimum(1 / candidates, 1).mean()),
        "top_5": float(np.minimum(5 / candidates, 1).mean()),
    }
    scores, clusters = reported(trials, null, control), [labels[rows], design.runs[rows]]
    entries = {}
    for name, chance in chances.items():
        entries[name] = estimate(name, scores[name], null_means(null, name), clusters, chance, is_share=True)
    pairwise = entries["pairwise"]
    test = significance(pairwise["value"], null_means(null, "pairwise"), reason)
    metrics = {
        "pairwise": pairwise["value"],
        "pairwise_low": pairwise["low"],
        "pairwise_high": pairwise["high"],
        "top_1": entries["top_1"]["value"],
        "top_1_chance": chances["top_1"],
        "top_5": entries["top_5"]["value"],
        **test,
    }
    if null:
        metrics["pairwise_shuffled"] = pairwise["shuffled"]
    metrics["details"] = [
        *entries.values(),
        {"measure": "p_value", "value": test["p"], "null": null_name(design), "permutations": len(null)},
        {"measure": "candidates", "value": float(candidates.mean()), "trials": len(rows)},
        split_entry(design),
    ]
    return metrics


def null_name(design: Design) -> str:
    """What the metrics call the null of this design."""
    return "refits" if design.needs_refits else "held-out trials"


def split_entry(design: Design) -> dict[str, Any]:
    """The entry of `details` that names the split. It `leaks` if neighbours in time lie on both sides."""
    by_column = design.method == "column" and any(
        np.isin(design.runs[fold.test], design.runs[fold.fitted]).any() and design.runs.any() for fold in design.folds
    )
    leaks = design.method in LEAKY or bool(by_column)
    return {"measure": "split", "method": design.method, "folds": len(design.folds), "leaks": leaks}
