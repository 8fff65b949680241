"""What follows from trials being acquired in runs, with noise that is correlated in time."""

import math

import numpy as np
import pandas as pd

from mindgloss.brain.splits import LEAST_GAP
from mindgloss.core.arrays import evenly_spaced
from mindgloss.core.scaling import zscored

FADED = 0.05  # the autocorrelation below which two trials count as unrelated
INNER_STRETCHES = 8
MAX_GROUPS = 200


def rows_of_each(runs: np.ndarray) -> list[np.ndarray]:
    """The row numbers of each run, in order."""
    _, sizes = np.unique(runs, return_counts=True)
    return np.split(np.argsort(runs, kind="stable"), sizes.cumsum()[:-1])


def remove_run_means(values: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Give each column of `values` (trials, columns) mean zero in each run, in place."""
    for rows in rows_of_each(runs):
        values[rows] -= values[rows].mean(0, dtype=np.float64).astype(values.dtype)
    return values


def levelled(responses: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The responses with every run moved to the common mean; not copied if they are there."""
    sample = zscored(evenly_spaced(responses, at_most=500))
    if all(np.abs(sample[rows].mean(0)).max() < 1e-3 for rows in rows_of_each(runs)):
        return responses
    moved = remove_run_means(responses.copy(), runs)
    moved += responses.mean(0, dtype=np.float64).astype(moved.dtype)
    return moved


def noise_gap(responses: np.ndarray) -> int:
    """After how many trials the voxels' mean autocorrelation has faded; an eighth at most."""
    sample = zscored(evenly_spaced(responses, at_most=500))
    longest = max(LEAST_GAP, len(sample) // 8)
    for lag in range(LEAST_GAP, longest):
        if (sample[lag:] * sample[:-lag]).mean() < FADED:
            return lag
    return longest


def inner_groups(runs: np.ndarray, stimuli: np.ndarray) -> np.ndarray:
    """Groups of training trials to hold out while choosing settings, counted from 0.

    They are runs, else stretches, with a stimulus's repeats moved to the group of its first
    showing. Where that makes one group of most trials, they are the stimuli.
    """
    stretches = np.arange(len(runs)) * INNER_STRETCHES // len(runs)
    _, first, stimulus = np.unique(stimuli, return_index=True, return_inverse=True)
    for groups in (runs[first][stimulus], stretches[first][stimulus], stimulus):
        numbers = pd.factorize(groups)[0] % MAX_GROUPS
        if np.bincount(numbers).max() <= len(runs) * 2 / 3:
            break
    return numbers


def circular_shifts(runs: list[np.ndarray], trials: int, count: int, seed: int) -> list[np.ndarray]:
    """Orders of the trials, in each of which every one of `runs` is rotated by an offset of its own.

    They differ from each other and from the true order, so a small design has fewer than `count`.
    A single run may keep its place: without that, the null would lie below chance.
    """
    sizes = [len(rows) for rows in runs]
    count = min(count, math.prod(sizes) - 1)
    rng = np.random.default_rng(seed)
    seen = {(0,) * len(runs)}
    orders: list[np.ndarray] = []
    while len(orders) < count:
        offsets = tuple(rng.integers(sizes).tolist())
        if offsets not in seen:
            seen.add(offsets)
            order = np.arange(trials)
            for rows, offset in zip(runs, offsets, strict=True):
                order[rows] = np.roll(rows, offset)
            orders.append(order)
    return orders
