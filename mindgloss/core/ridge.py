"""The one ridge solver: a single decomposition serves every penalty and every target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mindgloss.core.arrays import Array, batches, library_of, on_device, to_numpy
from mindgloss.core.decomposition import Decomposition, has_uneven_columns
from mindgloss.core.held_out import Correction, corrections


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
        """(samples, features) to (samples, targets)."""
        return (x - self.x_mean) @ self.basis @ self.weights + self.y_mean


class RidgeSolver:
    """Ridge with an intercept from x (samples, features) to any targets y (samples, targets).

    Penalties are judged by leaving out each of `groups` in turn, in closed form, or without
    groups by generalised cross-validation, which takes the rows to be independent.
    A `choice` is an index into `alphas`. For `careful`, see `Decomposition`.
    """

    def __init__(
        self,
        x: np.ndarray,
        alphas: Sequence[float] | np.ndarray,
        groups: np.ndarray | None = None,
        device: str | None = None,
        careful: bool = False,
    ) -> None:
        self.device = device
        self.x = Decomposition(x, device, careful)
        self.alphas = np.asarray(alphas, self.x.dtype)
        # (alphas, rank): the share of each component that a penalty leaves in the residual
        self.shrinkage = self.alphas[:, None] / (self.x.variances + self.alphas[:, None])
        self.null_dimensions = len(x) - 1 - len(self.x.variances)  # that no penalty can fit
        labels = np.zeros(len(x)) if groups is None else groups
        _, member, self._sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self._order = np.argsort(member, kind="stable")  # each group's rows lie together
        u = self.x.u if (np.diff(member) >= 0).all() else self.x.u[self._order]
        self._u, self._shrinkage = on_device(u, device), on_device(self.shrinkage, device)

    @cached_property
    def _corrections(self) -> list[Correction]:
        if len(self._sizes) < 2:
            return []
        return corrections(to_numpy(self._u), self.shrinkage, self._sizes, self.device)

    def components(self, y: np.ndarray) -> np.ndarray:
        """u' y for targets that are centred: (rank, targets)."""
        return to_numpy(self._u.T @ on_device(y[self._order], self.device, self.x.dtype))

    def _project(self, y: np.ndarray) -> tuple[Array, Array]:
        """The centred y as its components u' y, and as what lies outside them."""
        mean = y.mean(0, dtype=np.float64).astype(self.x.dtype)
        centred = on_device(y[self._order] - mean, self.device, self.x.dtype)
        components = self._u.T @ centred
        return components, centred - self._u @ components if self.null_dimensions else None

    def _held_out(self, components: Array, outside: Array, choice: int) -> Array:
        residuals = self._u @ (components * self._shrinkage[choice][:, None])
        if outside is not None:
            residuals += outside
        for correction in self._corrections:
            residuals[correction.rows] = correction.apply(residuals[correction.rows], choice)
        return residuals

    def _errors(self, components: Array, outside: Array, choices: Sequence[int]) -> np.ndarray:
        samples, xp = len(self._order), library_of(self.device)
        if self._corrections:
            residuals = (self._held_out(components, outside, choice) for choice in choices)
            return np.stack([to_numpy(xp.einsum("ij,ij->j", r, r)) for r in residuals]) / samples
        shrinkage = self._shrinkage[list(choices)]
        squares = shrinkage**2 @ components**2
        if outside is not None:
            squares += xp.einsum("ij,ij->j", outside, outside)
        freedom = (shrinkage.sum(1) + self.null_dimensions).clip(min=1e-12)
        return to_numpy(squares * samples / freedom[:, None] ** 2)

    def errors(self, y: np.ndarray, choices: Sequence[int] | None = None) -> np.ndarray:
        """Cross-validated mean squared errors, (choices, targets); by default of every penalty."""
        choices = range(len(self.alphas)) if choices is None else choices
        return np.hstack([self._errors(*self._project(y[:, b]), choices) for b in batches(y.shape[1])])

    def residuals(self, y: np.ndarray, choices: int | np.ndarray) -> np.ndarray:
        """Held-out residuals, (samples, targets), at one penalty or at one for each target.

        Without groups they are the residuals of the fit.
        """
        choices = np.broadcast_to(choices, y.shape[1])
        residuals = np.empty(y.shape[::-1], self.x.dtype)  # transposed, as targets are scattered
        for choice in np.unique(choices):
            targets = np.flatnonzero(choices == choice)
            for batch in batches(len(targets)):
                columns = targets[batch]
                residuals[columns] = to_numpy(self._held_out(*self._project(y[:, columns]), choice)).T
        return residuals.T[np.argsort(self._order)]

    def weights(self, y: np.ndarray, alphas: float | np.ndarray) -> np.ndarray:
        """u' y / (variances + alpha) for each target: (rank, targets)."""
        alphas = np.broadcast_to(alphas, y.shape[1])
        weights = np.empty((len(self.x.variances), y.shape[1]), self.x.dtype)
        for batch in batches(y.shape[1]):
            mean = y[:, batch].mean(0, dtype=np.float64).astype(self.x.dtype)
            weights[:, batch] = self.components(y[:, batch] - mean)
            weights[:, batch] /= self.x.variances[:, None] + alphas[batch]
        return weights

    def fit(self, y: np.ndarray, pool: Callable[[np.ndarray], np.ndarray] | None = None) -> RidgeFit:
        """Fit each target at its best penalty. `pool` may share the (alphas, targets) errors."""
        weights = np.empty((len(self.x.variances), y.shape[1]), self.x.dtype)
        errors = np.empty((len(self.alphas), y.shape[1]), self.x.dtype)
        for batch in batches(y.shape[1]):
            components, outside = self._project(y[:, batch])
            errors[:, batch] = self._errors(components, outside, range(len(self.alphas)))
            weights[:, batch] = to_numpy(components)
        if pool is not None:
            errors = pool(errors)
        chosen = self.alphas[errors.argmin(0)]
        for batch in batches(y.shape[1]):
            weights[:, batch] /= self.x.variances[:, None] + chosen[batch]
        y_mean = y.mean(0, dtype=np.float64).astype(self.x.dtype)
        return RidgeFit(self.x.mean, y_mean, self.x.basis, weights, chosen, errors.min(0))


def one_penalty(errors: np.ndarray) -> np.ndarray:
    """A `pool` that gives all targets the same penalty."""
    return np.broadcast_to(errors.mean(1, keepdims=True), errors.shape)


def relative_alphas(x: np.ndarray, count: int = 15) -> np.ndarray:
    """A grid of penalties around the mean squared length of x's centred rows, whatever their units."""
    return max(float(x.var(0).sum()), 1e-12) * np.logspace(-3, 4, count)


def alphas_for_any_units(x: np.ndarray) -> np.ndarray:
    """`relative_alphas`, continued downwards where a few wide columns would drown the others."""
    alphas = relative_alphas(x)
    if not has_uneven_columns(x):
        return alphas
    variances = x.var(0)
    narrow = np.quantile(variances[variances > 0], 0.25) * len(variances)
    return 10 ** np.arange(np.log10(narrow) - 3, np.log10(alphas[-1]) + 0.25, 0.5)
