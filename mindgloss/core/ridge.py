"""The one ridge solver: a single eigendecomposition serves every penalty and every target.

The functions use only what NumPy and PyTorch share, so the same lines run on a CPU and on CUDA.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor
BATCH = 2048  # targets in memory at a time
WORTH_A_GPU = 1e11  # samples x features x targets
FLOAT64_UP_TO = 2048  # the size of an eigenproblem for which float64 costs nothing


@dataclass(frozen=True)
class RidgeFit:
    """The coefficients are `basis @ weights`; predicting is cheaper without forming them."""

    x_mean: np.ndarray  # (features,)
    y_mean: np.ndarray  # (targets,)
    basis: np.ndarray  # (features, rank)
    weights: np.ndarray  # (rank, targets)
    alphas: np.ndarray  # (targets,) the chosen penalties
    errors: np.ndarray  # (targets,) cross-validated mean squared error at those penalties

    def predict(self, x: np.ndarray) -> np.ndarray:
        return (x - self.x_mean) @ self.basis @ self.weights + self.y_mean


class RidgeSolver:
    """Ridge with an intercept from x (samples, features) to any targets.

    Penalties are judged by leaving out each of `groups` in turn, in closed form, or without
    groups by generalised cross-validation, which takes the rows to be independent.
    """

    def __init__(
        self,
        x: np.ndarray,
        alphas: Sequence[float] | np.ndarray,
        groups: np.ndarray | None = None,
        device: str | None = None,
    ) -> None:
        self.xp: Any = np if device is None else __import__("torch")
        self.device = device or "cpu"
        self.dtype = np.result_type(x.dtype, np.float32)
        self.alphas = np.asarray(alphas, self.dtype)
        self.x_mean = x.mean(0, dtype=np.float64).astype(self.dtype)
        self.u, self.variances, basis = self._decompose(x - self.x_mean)
        self.basis = _to_numpy(basis)
        # (alphas, rank): the share of each component that a penalty leaves in the residual
        self.left = self._put(self.alphas)[:, None] / (self.variances + self._put(self.alphas)[:, None])
        self.spare = len(x) - 1 - len(self.variances)  # directions that no penalty can fit
        names, member = np.unique(np.zeros(len(x)) if groups is None else groups, return_inverse=True)
        several = len(names) > 1 and len(alphas) > 1
        self.groups = [np.flatnonzero(member == g) for g in range(len(names))] if several else []
        self.corrections = [[self._correction(rows, left) for rows in self.groups] for left in self.left]

    def _put(self, values: np.ndarray, dtype: Any = None) -> Array:
        return self.xp.asarray(np.require(values, dtype or self.dtype, "W"), device=self.device)

    def _decompose(self, x: np.ndarray) -> tuple[Array, Array, Array]:
        """u (samples, rank), s ** 2 and v * s (features, rank) of x = u s v', from the smaller Gram matrix."""
        exact = np.float64 if min(x.shape) <= FLOAT64_UP_TO else self.dtype
        dual = len(x) < x.shape[1]
        tall = self._put(x.T if dual else x, exact)
        variances, vectors = self.xp.linalg.eigh(tall.T @ tall)
        # Components at the level of rounding error are not data.
        floor = max(4 * np.finfo(exact).eps, 16 * np.finfo(self.dtype).eps ** 2, 1e-13)
        keep = variances > variances[-1] * floor
        keep[: max(0, len(keep) - (len(x) - 1))] = False
        variances, vectors = variances[keep], vectors[:, keep]
        if dual:
            parts = vectors, variances, tall @ vectors
        else:
            parts = tall @ vectors / variances**0.5, variances, vectors * variances**0.5
        u, variances, basis = (self.xp.asarray(part, dtype=getattr(self.xp, self.dtype.name)) for part in parts)
        return u, variances, basis

    def _correction(self, rows: np.ndarray, left: Array) -> Array:
        """inv(I - H) on one group's rows, which turns its fitted residuals into held-out ones."""
        u = self.u[rows]
        block = (u * left) @ u.T
        if self.spare:
            block += self._put(np.eye(len(rows)) - 1 / len(self.u)) - u @ u.T
        return self.xp.linalg.inv(block)

    def _held_out(self, y: Array, z: Array, choices: Sequence[int]) -> Iterator[list[Array]]:
        """For each penalty, each group's residuals had it been left out. y is centred and z = u' y."""
        outside = y - self.u @ z if self.spare else 0
        for choice in choices:
            fitted = (self.u * self.left[choice]) @ z + outside
            yield [fix @ fitted[rows] for fix, rows in zip(self.corrections[choice], self.groups, strict=True)]

    def _errors(self, y: Array, z: Array) -> np.ndarray:
        """(alphas, targets) cross-validated mean squared errors."""
        if self.groups:
            residuals = self._held_out(y, z, range(len(self.alphas)))
            return np.stack([_to_numpy(sum((r * r).sum(0) for r in parts)) for parts in residuals]) / len(y)
        energy = z * z
        outside = ((y * y).sum(0) - energy.sum(0)).clip(min=0) if self.spare else 0
        freedom = (self.left.sum(1) + self.spare).clip(min=1e-12)
        return _to_numpy((self.left**2 @ energy + outside) * len(y) / freedom[:, None] ** 2)

    def fit(self, y: np.ndarray, pool: Callable[[np.ndarray], np.ndarray] | None = None) -> RidgeFit:
        """y: (samples, targets). `pool` may share the (alphas, targets) errors between targets."""
        y_mean = y.mean(0, dtype=np.float64).astype(self.dtype)
        weights = np.empty((len(self.variances), y.shape[1]), self.dtype)
        errors = np.empty((len(self.alphas), y.shape[1]), self.dtype)
        batches = [slice(start, start + BATCH) for start in range(0, y.shape[1], BATCH)]
        for batch in batches:
            centred = self._put(y[:, batch] - y_mean[batch])
            z = self.u.T @ centred
            weights[:, batch], errors[:, batch] = _to_numpy(z), self._errors(centred, z)
        if pool is not None:
            errors = pool(errors)
        chosen = self.alphas[errors.argmin(0)]
        variances = _to_numpy(self.variances)[:, None]
        for batch in batches:
            weights[:, batch] /= variances + chosen[batch]
        return RidgeFit(self.x_mean, y_mean, self.basis, weights, chosen, errors.min(0))

    def residuals(self, y: np.ndarray) -> np.ndarray:
        """(samples, targets) residuals at the best common penalty, held out by group where there are groups."""
        some = y[:, :: -(-y.shape[1] // BATCH)]  # one batch is enough to choose one penalty
        choice = int(np.flatnonzero(self.alphas == self.fit(some, one_penalty).alphas[0])[0])
        residuals = np.empty(y.shape, self.dtype)
        for start in range(0, y.shape[1], BATCH):
            batch = slice(start, start + BATCH)
            centred = self._put(y[:, batch] - y[:, batch].mean(0))
            z = self.u.T @ centred
            if not self.groups:
                residuals[:, batch] = _to_numpy(centred - (self.u * (1 - self.left[choice])) @ z)
            for rows, part in zip(self.groups, next(self._held_out(centred, z, [choice])), strict=True):
                residuals[rows, batch] = _to_numpy(part)
        return residuals


def _to_numpy(values: Array) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def one_penalty(errors: np.ndarray) -> np.ndarray:
    """A `pool` that gives all targets the same penalty."""
    return np.broadcast_to(errors.mean(1, keepdims=True), errors.shape)


def best_device(x: np.ndarray, targets: int) -> str | None:
    """CUDA where there is a card and the problem repays loading PyTorch; None means NumPy."""
    return "cuda" if x.size * targets >= WORTH_A_GPU and __import__("torch").cuda.is_available() else None


def relative_alphas(x: np.ndarray, count: int = 15) -> np.ndarray:
    """A grid of penalties around the mean squared length of x's centred rows, whatever their units."""
    return max(float(x.var(0).sum()), 1e-12) * np.logspace(-3, 4, count)


def feature_scale(features: np.ndarray) -> np.ndarray:
    """Near 1 / deviation, but a unit that is almost silent in training is not blown up."""
    deviation = features.std(0)
    return 1 / (deviation + 0.1 * deviation.mean() + 1e-12)
