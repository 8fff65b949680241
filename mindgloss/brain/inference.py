"""The p-value and the confidence interval of a score, from its values under the null."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import t as student

ENOUGH_REFITS = 19  # for a p-value that can reach 0.05
ENOUGH_CLUSTERS = 5
# A trial is tested by the model that the others trained, and trains theirs. That about doubles the
# variance of a mean, and no spread between trials shows it. This is the factor on its error.
FOLD_DEPENDENCE = 1.5


def p_value(score: float, null: np.ndarray) -> float:
    """The share of all orders, the true one included, that score at least as well."""
    return float((1 + np.sum(null >= score - 1e-12)) / (1 + len(null)))


def why_untested(found: int, asked: int) -> str | None:
    """Why `found` null orders, of `asked` for, allow no p-value or interval; None if they do."""
    if found >= ENOUGH_REFITS:
        return None
    if found < asked:
        return (
            f"the design is too small to test: shifting its trials within runs gives {found} other "
            f"orders of the stimuli, and a test needs {ENOUGH_REFITS}"
        )
    return f"a test needs {ENOUGH_REFITS} or more `refits`"


def significance(score: float, null: np.ndarray, reason: str | None) -> dict[str, Any]:
    """The keys `p` and, where there can be none, `reason`."""
    return {"p": None, "reason": reason} if reason else {"p": p_value(score, null)}


def estimate(
    measure: str,
    values: np.ndarray,
    null: np.ndarray,
    clusters: Sequence[np.ndarray],
    chance: float | None = None,
    is_share: bool = False,
    inflation: float = 1.0,
) -> dict[str, Any]:
    """An entry of `details`: the mean of each trial's `values`, with its 95% interval.

    null: the same mean in each null order. Its spread carries the dependence of trials in time
        and of folds on each other.
    clusters: labels of the trials, such as their stimuli and their runs. With a real signal these
        differ in difficulty, which the null cannot show. `inflation` widens their margins.

    The interval spans those of both sources. `is_share` says that the score lies in 0 to 1, and a
    `chance` of 0 that it is a correlation.
    """
    value = float(np.mean(values))
    entry: dict[str, Any] = {"measure": measure, "value": value, "low": None, "high": None}
    if chance is not None:
        entry["chance"] = chance
    entry["shuffled"] = float(null.mean()) if len(null) else None
    if len(null) < ENOUGH_REFITS:
        return entry
    low, high = _from_null(value, null, chance, is_share)
    for labels in clusters:
        margin = inflation * clustered_margin(values, labels)
        low, high = min(low, value - margin), max(high, value + margin)
    if is_share:
        low, high = max(low, 0.0), min(high, 1.0)
    return entry | {"low": low, "high": high}


def _from_null(value: float, null: np.ndarray, chance: float | None, is_share: bool) -> tuple[float, float]:
    """The interval that the null's spread gives. A score varies less as it nears its limit."""
    quantile = student.ppf(0.975, len(null))
    if is_share and chance is not None and 0 < chance < 1:
        variance = float(np.mean((null - chance) ** 2))
        return wilson(value, float(quantile) ** 2 * variance / (chance * (1 - chance)))
    margin = float(quantile * np.std(null, ddof=1) * np.sqrt(1 + 1 / len(null)))
    if chance != 0:
        return value - margin, value + margin
    # Held-out r is biased below zero where there is little signal, so the truth may lie higher.
    bias, room = float(null.mean()), 1 - value**2
    return value - (margin + max(bias, 0)) * room, value + (margin - min(bias, 0)) * room


def wilson(share: float, k: float) -> tuple[float, float]:
    """The true shares s for which (share - s)^2 <= k s (1 - s): it narrows towards 0 and 1."""
    middle = (share + k / 2) / (1 + k)
    half = float(np.sqrt(max(k * share * (1 - share), 0) + k**2 / 4) / (1 + k))
    return middle - half, middle + half


def clustered_margin(values: np.ndarray, labels: np.ndarray) -> float:
    """Half the 95% interval of the mean, if trials with one label are dependent; 0 for few labels."""
    found = clustered_error(values, labels, ENOUGH_CLUSTERS)
    return float(student.ppf(0.975, found[1]) * found[0]) if found else 0.0


def clustered_error(values: np.ndarray, labels: np.ndarray, least: int) -> tuple[float, int] | None:
    """The mean's standard error and its degrees of freedom; None for fewer labels than `least`."""
    member = np.unique(labels, return_inverse=True)[1]
    sums = np.bincount(member, values - np.mean(values))
    count = len(sums)
    if count < least:
        return None
    return float(np.sqrt(np.sum(sums**2) * count / (count - 1)) / len(values)), count - 1


def column_name(measure: str, layer: str, region: str) -> str:
    """Where a table of items has this score: `measure`, `measure_region` or `measure_layer/region`."""
    parts = "/".join(part for part in (layer, region) if part != "all")
    return f"{measure}_{parts}" if parts else measure
