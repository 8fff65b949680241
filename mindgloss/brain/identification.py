"""Identification: where does a trial's own label rank among the held-out ones?"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mindgloss.brain.decoded import Decoded
from mindgloss.brain.splits import shuffled_within_runs
from mindgloss.core.intervals import estimate
from mindgloss.core.ranking import Ranks, for_correlation, joined, rank_truth

ENOUGH_REFITS = 19  # for a p-value that can reach 0.05
LABEL_PERMUTATIONS = 999


class Matched(NamedTuple):
    """One fold: each trial's correlation with each candidate, and which candidate is right."""

    rows: np.ndarray
    scores: np.ndarray
    truth: np.ndarray
    names: np.ndarray


def match(fold: Decoded, labels: np.ndarray, vectors: np.ndarray) -> Matched:
    """`labels` and `vectors` hold each trial's right answer; trials labelled "" are passed over.

    The training mean is removed from both sides.
    """
    labelled = labels[fold.rows] != ""
    rows = fold.rows[labelled]
    names, first, truth = np.unique(labels[rows], return_index=True, return_inverse=True)
    candidates = for_correlation(vectors[rows[first]] - fold.centre)
    return Matched(rows, for_correlation(fold.features[labelled] - fold.centre) @ candidates.T, truth, names)


def ranks_of(folds: Sequence[Matched]) -> Ranks:
    return joined([rank_truth(fold.scores, fold.truth) for fold in folds])


def per_trial(ranks: Ranks) -> dict[str, np.ndarray]:
    return {"pairwise": ranks.pairwise, "top_1": ranks.hit(1), "top_5": ranks.hit(5)}


def means(ranks: Ranks) -> dict[str, float]:
    return {name: float(values.mean()) for name, values in per_trial(ranks).items()}


def trial_table(folds: Sequence[Matched], trials: pd.DataFrame) -> pd.DataFrame:
    ranks = ranks_of(folds)
    table = trials.iloc[np.concatenate([fold.rows for fold in folds])].filter(
        ["trial", "stimulus", "pictures", "wnid", "run"]
    )
    return table.reset_index(drop=True).assign(
        fold=np.repeat(np.arange(len(folds)), [len(fold.rows) for fold in folds]),
        rank=ranks.rank,
        candidates=ranks.candidates,
        best=[fold.names[np.argsort(-scores, kind="stable")[:3]].tolist() for fold in folds for scores in fold.scores],
        **per_trial(ranks),
    )


def summary(
    folds: Sequence[Matched], shuffled: Sequence[Ranks], trials: pd.DataFrame, control: bool = False
) -> dict[str, Any]:
    """Scores with intervals, chance, the shuffled refits and a p-value.

    A `control` reports the mean of the refits, as a single shuffle of a small study is noisy.
    """
    ranks = ranks_of(folds)
    stimuli = np.concatenate([fold.names[fold.truth] for fold in folds])
    values = per_trial(ranks)
    if control:
        values = {name: np.mean([per_trial(r)[name] for r in [ranks, *shuffled]], 0) for name in values}
    chance = {"pairwise": 0.5, "top_1": ranks.chance(1), "top_5": ranks.chance(5)}
    refits = pd.DataFrame([means(refit) for refit in shuffled]).mean().to_dict()
    details = [estimate(name, values[name], stimuli, chance=chance[name], shuffled=refits.get(name)) for name in values]
    by_refits = len(shuffled) >= ENOUGH_REFITS
    null = shuffled if by_refits else _relabelled(folds, trials)
    beaten = sum(r.pairwise.mean() >= values["pairwise"].mean() for r in null)
    p = {"measure": "p_value", "value": float((1 + beaten) / (1 + len(null)))}
    details += [
        p | {"null": "refits" if by_refits else "held-out labels", "permutations": len(null)},
        {"measure": "candidates", "value": float(ranks.candidates.mean()), "trials": len(stimuli)},
    ]
    scores = {name: float(per.mean()) for name, per in values.items()}
    return scores | ({"pairwise_shuffled": refits["pairwise"]} if refits else {}) | {"details": details}


def _relabelled(folds: Sequence[Matched], trials: pd.DataFrame) -> list[Ranks]:
    """The null without refitting: exact for one fold, approximate for several."""
    runs = [trials["run"].iloc[fold.rows] for fold in folds]
    return [
        joined(
            [
                rank_truth(fold.scores, fold.truth[shuffled_within_runs(run, seed * len(folds) + number)])
                for number, (fold, run) in enumerate(zip(folds, runs, strict=True))
            ]
        )
        for seed in range(LABEL_PERMUTATIONS)
    ]
