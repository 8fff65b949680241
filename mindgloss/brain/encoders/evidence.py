"""How well a kernel accounts for each voxel's training responses: its marginal likelihood.

It compares the weights of feature spaces. Held-out errors could do so too, but they are far noisier,
and cost a matrix product for every penalty where this costs one in all.
"""

import numpy as np

from mindgloss.brain.encoders.pooling import ROUNDS
from mindgloss.brain.runs import remove_run_means, rows_of_each
from mindgloss.core.ranking import unit
from mindgloss.core.ridge import RidgeSolver

NOISE_TO_SIGNAL = np.logspace(-2, 3, 41, dtype=np.float32)[:, None]
NEGLIGIBLE = -40.0  # a log likelihood; lower ones would only slow float32 down
MEMORIES = (0.0, 0.2, 0.4, 0.6, 0.8)  # few, so that the refits of the null share their decompositions


def _filtered(run: np.ndarray, memory: float) -> np.ndarray:
    """Each row less `memory` times the row before it, which makes AR(1) noise independent."""
    return np.concatenate([run[:1] * (1 - memory**2) ** 0.5, run[1:] - memory * run[:-1]])


def without_memory(values: np.ndarray, runs: np.ndarray, memory: float) -> np.ndarray:
    """(trials, columns) freed of each run's baseline and of this correlation between successive trials.

    Otherwise slow noise would count as evidence for whichever space changes slowly.
    """
    if not memory:
        return values
    filtered = np.empty_like(values)
    for rows in rows_of_each(runs):
        run = _filtered(values[rows], memory)
        # The filter bends a baseline. This reflection makes it flat again, and keeps all lengths.
        mirror = unit(unit(_filtered(np.ones(len(rows)), memory)) - len(rows) ** -0.5).astype(run.dtype)
        filtered[rows] = run - 2 * np.outer(mirror, mirror @ run)
    return remove_run_means(filtered, runs)


def log_determinant(runs: np.ndarray, memory: float) -> float:
    """Of `without_memory`. With it, the evidence at different memories can be compared."""
    baselines = [_filtered(np.ones(len(rows)), memory) for rows in rows_of_each(runs)]
    return float(sum(np.log((1 - memory**2) / np.mean(baseline**2)) / 2 for baseline in baselines))


def log_evidence(solver: RidgeSolver, y: np.ndarray, dimensions: int) -> np.ndarray:
    """log p(y | kernel) for each voxel, up to a term that is the same for all kernels.

    y: (trials, voxels), centred within runs, which leaves it this many `dimensions`.

    With y ~ N(0, noise * (I + kernel / ratio)) and the noise at its best value, this is

        sum(log shrinkage) / 2 - dimensions / 2 * log(y' inv(I + kernel / ratio) y),

    and the likelihood is averaged over the ratios, with a prior that is learned from these voxels.
    """
    shrinkage = NOISE_TO_SIGNAL / (solver.x.variances + NOISE_TO_SIGNAL)  # (ratios, rank)
    total = np.einsum("ij,ij->j", y, y) + 1e-30
    squares = solver.components(y) ** 2 / total
    unexplained = shrinkage @ squares + (1 - squares.sum(0)).clip(0)
    by_ratio = np.log(shrinkage).sum(1, keepdims=True) / 2 - dimensions / 2 * np.log(unexplained)
    best = by_ratio.max(0)
    likelihood = np.exp((by_ratio - best).clip(NEGLIGIBLE))
    prior = np.full(len(NOISE_TO_SIGNAL), 1 / len(NOISE_TO_SIGNAL), np.float32)
    for _ in range(ROUNDS):
        prior = prior * (likelihood @ (1 / (prior @ likelihood))) / y.shape[1] + 1e-6
    return best + np.log(prior @ likelihood) - dimensions / 2 * np.log(total, dtype=np.float64)
