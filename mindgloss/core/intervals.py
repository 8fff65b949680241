"""Bootstrap intervals, and the form that a score takes in the metrics files."""

from typing import Any

import numpy as np

RESAMPLES = 2000


def interval(values: np.ndarray, groups: np.ndarray | None = None) -> tuple[float, float]:
    """The 95% interval of the mean, resampling whole groups (classes or stimuli)."""
    member = np.arange(len(values)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(member, values), np.bincount(member)
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [0.025, 0.975])
    return float(low), float(high)


def estimate(measure: str, values: np.ndarray, groups: np.ndarray | None = None, **more: Any) -> dict[str, Any]:
    low, high = interval(values, groups)
    return {"measure": measure, "value": float(np.mean(values)), "low": low, "high": high, **more}
