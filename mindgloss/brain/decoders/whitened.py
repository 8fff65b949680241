"""Ours: ridge between voxels freed of their shared noise and features freed of their dominant axes.

An encoding model tells which voxels carry signal, and its held-out residuals tell how their noise
is correlated. Damping the features' strongest axes keeps similar pictures apart.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from mindgloss.brain.decoders.base import Decoder, Training, inverse_deviation, on_raw
from mindgloss.brain.decoders.params import WhitenedParams
from mindgloss.core.ranking import for_correlation, rank_truth
from mindgloss.core.ridge import RidgeSolver, best_device, feature_scale, relative_alphas

# Both in units of the mean squared length of a row. Infinite damping is none.
PENALTIES = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
DAMPINGS = (1.0, 3.0, 10.0, np.inf)
LEAST_SIGNAL = 0.01  # share of variance that even the worst voxel is taken to carry
INNER_TRIALS = 500  # held out in all, at most, to choose the two


class _Whitened:
    """What is common to every penalty and damping."""

    def __init__(self, data: Training, voxels: int) -> None:
        x = data.features * feature_scale(data.features)
        y = (data.responses - data.responses.mean(0)) * inverse_deviation(data.responses)
        encoder = RidgeSolver(x, relative_alphas(x, 8), data.groups, best_device(x, y.shape[1]))
        noise = encoder.residuals(y)
        signal = np.where(y.any(0), 1 - noise.var(0), -1)
        self.columns = np.sort(np.argsort(-signal, kind="stable")[:voxels])
        weight = signal[self.columns].clip(LEAST_SIGNAL) * inverse_deviation(noise[:, self.columns])
        self.scale = weight * inverse_deviation(data.responses[:, self.columns])
        self.mean = data.responses[:, self.columns].mean(0)

        shared = RidgeSolver(noise[:, self.columns] * weight, [1.0])
        self.noise_axes = shared.basis / np.sqrt(shared.variances)
        self.noise_cut = 1 - (1 + shared.variances / max(shared.variances.mean(), 1e-30)) ** -0.5
        self.inputs = RidgeSolver(self._whiten(y[:, self.columns] * weight), [1.0])
        self.targets = RidgeSolver(data.features, [1.0])
        self.overlap = self.inputs.u.T @ self.targets.u
        self.first = on_raw(self._whiten(self.inputs.basis.T).T, 0.0, self.mean, self.scale)

    def _whiten(self, rows: np.ndarray) -> np.ndarray:
        return rows - (rows @ self.noise_axes * self.noise_cut) @ self.noise_axes.T

    def decoder(self, penalty: float, damping: float, gain: float = 1.0) -> Decoder:
        rows = len(self.overlap) + 1
        inputs, targets = self.inputs.variances, self.targets.variances
        damped = gain / (1 + targets / (damping * targets.sum() / rows))
        middle = (self.overlap / (inputs + penalty * inputs.sum() / rows)[:, None] * damped).astype(np.float32)
        last = self.targets.basis.T, self.targets.x_mean
        return Decoder(self.columns, [self.first, (middle, np.zeros_like(targets)), last])


def _inner_splits(data: Training) -> Iterator[np.ndarray]:
    part, seen = data.groups % 8, 0
    for held_out in np.unique(part):
        if seen < INNER_TRIALS and (part != held_out).sum() > 2:
            seen += (part == held_out).sum()
            yield part == held_out


def fit_whitened(data: Training, params: WhitenedParams) -> Decoder:
    """The penalty and damping are those that identify held-out training trials best."""
    grid = list(product(PENALTIES, DAMPINGS))
    merit, along, energy = np.zeros((3, len(grid)))
    for held_out in _inner_splits(data):
        fitted = _Whitened(data.rows(~held_out), params.voxels)
        centre = fitted.targets.x_mean
        truth = data.features[held_out] - centre
        candidates = for_correlation(truth)
        for n, setting in enumerate(grid):
            decoded = fitted.decoder(*setting).predict(data.responses[held_out]) - centre
            ranks = rank_truth(for_correlation(decoded) @ candidates.T, np.arange(len(truth)))
            merit[n] -= np.log(ranks.rank).sum()
            along[n] += np.vdot(decoded, truth)
            energy[n] += np.vdot(decoded, decoded)
    best = int(merit.argmax())
    # Damping shrinks the answers; the gain brings them back to the size that fits held-out features.
    gain = max(along[best] / energy[best], 0.1) if energy[best] else 1.0
    return _Whitened(data, params.voxels).decoder(*grid[best], gain)
