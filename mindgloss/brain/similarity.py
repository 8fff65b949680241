"""Representational similarity: do stimuli that are alike in a feature space evoke alike responses?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import rankdata

from mindgloss.brain.arguments import Spaces
from mindgloss.brain.cleaning import columns_of_regions
from mindgloss.brain.design import Design
from mindgloss.brain.inference import ENOUGH_REFITS, column_name, estimate, significance, why_untested
from mindgloss.brain.runs import noise_gap
from mindgloss.core.arrays import batches, evenly_spaced
from mindgloss.core.progress import track
from mindgloss.core.ranking import for_correlation
from mindgloss.core.scaling import zscored

MOST_STIMULI = 1000  # the pairs grow with their square
QUICK_PAIRS = 2e6  # over all regions; up to here the null has 99 orders, and beyond it 19
LEAST_PAIRS = 3
ALIKE_STIMULI = 1.5  # on the error over stimuli, which is too small where they come in categories
MOSTLY = 0.8  # the share of pairs that must have repeats, for a ceiling from them


@dataclass(frozen=True, repr=False)
class SimilarityEvaluation:
    """What `evaluate_similarity` gives."""

    metrics: dict[str, Any]  # as in the metrics file
    items: pd.DataFrame  # a row for each stimulus; each column's mean is one rho
    distances: pd.DataFrame  # a row for each pair of stimuli, and a column for each region
    null: np.ndarray  # rho in each order of the null

    def __repr__(self) -> str:
        return f"SimilarityEvaluation({ {key: value for key, value in self.metrics.items() if key != 'details'} })"


def standard_ranks(distances: np.ndarray) -> np.ndarray:
    """Ranks with mean 0 and deviation 1, so that the mean product of two is Spearman's rho."""
    return zscored(rankdata(distances)[:, None])[:, 0]


def response_correlations(responses: np.ndarray) -> np.ndarray:
    """Pearson's r between every two trials' z-scored voxels: (trials, trials)."""
    trials, voxels = responses.shape
    products, sums = np.zeros((trials, trials), np.float32), np.zeros(trials, np.float32)
    for batch in batches(voxels):
        scaled = zscored(responses[:, batch])
        products += scaled @ scaled.T
        sums += scaled.sum(1)
    products -= np.outer(sums, sums / voxels)
    lengths = np.sqrt(products.diagonal().clip(1e-6))
    return products / lengths / lengths[:, None]


class Pairs:
    """The pairs of stimuli, and the pairs of trials that measure each.

    Trials that share noise look alike whatever they show, so those of one run are never paired. In
    a study of one run, neighbours in time are not.
    """

    def __init__(self, design: Design) -> None:
        shown = design.trials["stimulus"].to_numpy(object)
        self.names = evenly_spaced(np.unique(shown)[None], MOST_STIMULI)[0]
        self.rows = np.flatnonzero(pd.Index(shown).isin(self.names))
        self.stimulus = np.searchsorted(self.names, shown[self.rows])
        self.first_rows = self.rows[np.unique(self.stimulus, return_index=True)[1]]
        if design.runs.any():
            self._apart = design.runs[self.rows, None] != design.runs[self.rows]
        else:
            lag = np.abs(self.rows[:, None] - self.rows)
            # In a circle, so that a shift of the null leaves the same pairs.
            self._apart = np.minimum(lag, len(shown) - lag) > noise_gap(design.responses)
        self.first, self.second = np.nonzero(np.triu(self._sums(self._apart, True), 1))

    def _sums(self, values: np.ndarray, counted: np.ndarray | bool) -> np.ndarray:
        """(rows, rows) summed into (stimuli, stimuli), over the `counted` rows."""
        weights = np.ones(len(self.rows), np.float32) * counted
        members = csr_array((weights, (self.stimulus, np.arange(len(self.rows)))))
        return members @ (members @ values).T

    def distances(self, correlations: np.ndarray, order: np.ndarray, counted: np.ndarray | bool = True) -> np.ndarray:
        """1 - the mean correlation of each pair's trials: (pairs,). NaN if none is `counted`."""
        own = order[self.rows]
        sums = self._sums(correlations[np.ix_(own, own)] * self._apart, counted)[self.first, self.second]
        counts = self._sums(self._apart, counted)[self.first, self.second]
        return 1 - np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)

    def of_features(self, features: np.ndarray) -> np.ndarray:
        """The correlation distances of z-scored (trials, width) features: (pairs,)."""
        rows = zscored(features[self.first_rows])
        if rows.shape[1] < 3:  # a correlation of two values is always 1 or -1
            return np.linalg.norm(rows[self.first] - rows[self.second], axis=1)
        rows = for_correlation(rows)
        return 1 - (rows @ rows.T)[self.first, self.second]

    def shares(self, brain: np.ndarray, model: np.ndarray) -> np.ndarray:
        """(stimuli,), whose mean is rho and whose spread is each stimulus's pull on it."""
        rho, count = np.mean(brain * model), len(self.names)
        pull = brain * model - rho / 2 * (brain**2 + model**2)
        summed = np.bincount(self.first, pull, count) + np.bincount(self.second, pull, count)
        return rho + (summed - summed.mean()) * count / len(pull)

    def ceiling(self, correlations: np.ndarray, order: np.ndarray) -> float | None:
        """The rho of a perfect model, from odd against even showings by Spearman and Brown."""
        is_odd = pd.Series(self.stimulus).groupby(self.stimulus).cumcount().to_numpy() % 2 == 1
        halves = np.array([self.distances(correlations, order, half) for half in (is_odd, ~is_odd)])
        in_both = np.isfinite(halves).all(0)
        if in_both.mean() < MOSTLY:
            return None
        odd, even = (standard_ranks(half[in_both]) for half in halves)
        agreement = max(float(np.mean(odd * even)), 0.0)
        return (2 * agreement / (1 + agreement)) ** 0.5


def score_similarity(design: Design, spaces: Spaces, regions: np.ndarray) -> SimilarityEvaluation:
    """Spearman's rho between the distances of responses and of features, by region and space.

    The main score is that of all voxels and of the spaces' mean distance, so nothing is selected.
    """
    pairs = Pairs(design)
    first_shown = design.trials.iloc[pairs.first_rows]
    items = {
        "stimulus": pairs.names,
        "first_trial": first_shown["trial"].to_numpy(),
        "run": first_shown["run"].to_numpy(),
    }
    distances = {"first": pairs.names[pairs.first], "second": pairs.names[pairs.second]}
    metrics: dict[str, Any]
    if len(pairs.first) < LEAST_PAIRS:
        metrics = {"rho": None, "p": None, "reason": "too few stimuli were shown apart in time", "details": []}
        return SimilarityEvaluation(metrics, pd.DataFrame(items), pd.DataFrame(distances), np.zeros(0))

    by_space = {name: pairs.of_features(values) for name, values in spaces.items()}
    models = {"all": standard_ranks(zscored(np.column_stack(list(by_space.values()))).mean(1))}
    if len(spaces) > 1:
        models |= {name: standard_ranks(values) for name, values in by_space.items()}
    areas: dict[str, Any] = {"all": slice(None), **columns_of_regions(regions)}
    count = 99 if len(pairs.first) * len(areas) <= QUICK_PAIRS else ENOUGH_REFITS
    nulls = design.shifted(np.arange(len(design.trials)), count, seed=1)
    reason = why_untested(len(nulls), count)
    clusters = [np.arange(len(pairs.names)), design.runs[pairs.first_rows]]
    details: list[dict[str, Any]] = []
    under_null = {}
    for region, columns in track(areas.items(), "Regions"):
        correlations = response_correlations(design.responses[:, columns])
        distances[region] = pairs.distances(correlations, design.order)
        brain, ceiling = standard_ranks(distances[region]), pairs.ceiling(correlations, design.order)
        shifted = [standard_ranks(pairs.distances(correlations, order.order)) for order in nulls]
        for layer, model in models.items():
            shares = items[column_name("rho", layer, region)] = pairs.shares(brain, model)
            null = under_null[layer, region] = np.array([np.mean(each * model) for each in shifted])
            entry = estimate("rho", shares, null, clusters, chance=0.0, inflation=ALIKE_STIMULI)
            test = significance(entry["value"], null, reason)
            details.append(entry | {"region": region, "layer": layer, "ceiling": ceiling, "p": test["p"]})
    main, null = details[0], under_null["all", "all"]
    metrics = {"rho": main["value"], "rho_low": main["low"], "rho_high": main["high"], "rho_shuffled": main["shuffled"]}
    metrics |= significance(main["value"], null, reason) | {"details": details}
    return SimilarityEvaluation(metrics, pd.DataFrame(items), pd.DataFrame(distances), null)


def ceiling_between_people(distances: Sequence[np.ndarray]) -> tuple[float, float]:
    """Bounds on the mean rho of a perfect model, from each person's distances of the same pairs.

    Each person is compared with the mean ranks of the others, and with those of all (Nili et al. 2014).
    """
    ranks = np.array([standard_ranks(own) for own in distances])
    total = ranks.sum(0)
    lower = [np.mean(own * standard_ranks((total - own).round(9))) for own in ranks]
    return float(np.mean(lower)), float(np.mean(ranks * standard_ranks(total.round(9))))
