"""The singular value decomposition of centred rows, from which every ridge fit follows."""

from functools import cached_property

import numpy as np

from mindgloss.core.arrays import batches, eigh, on_device, to_numpy

FLOAT64_UP_TO = 2048  # the size of an eigenproblem for which float64 costs nothing
UNEVEN = 1e4  # the ratio of two columns' variances from which a Gram matrix loses the smaller


class Decomposition:
    """x - mean = u @ diag(sqrt(variances)) @ axes.T, for x of shape (samples, features).

    mean: (features,)
    u: (samples, rank), with orthonormal columns
    variances: (rank,), the squared singular values

    It comes from the smaller Gram matrix, which is several times as fast as an SVD but squares the
    spread of the columns' scales. With `careful`, columns in very different units get an SVD.
    """

    def __init__(self, x: np.ndarray, device: str | None = None, careful: bool = False) -> None:
        self._x, self._device = x, device
        self.dtype = np.result_type(x.dtype, np.float32)
        self.mean = x.mean(0, dtype=np.float64).astype(self.dtype)
        if careful and has_uneven_columns(x):
            u, variances = self._by_svd()
        else:
            u, variances = self._by_gram_matrix()
        most = len(x) - 1  # centring takes one dimension
        first = max(0, len(variances) - most)
        self.u = np.ascontiguousarray(u[:, first:], self.dtype)
        self.variances = variances[first:].astype(self.dtype)

    def _by_gram_matrix(self) -> tuple[np.ndarray, np.ndarray]:
        x, device = self._x, self._device
        exact = np.dtype(np.float64) if min(x.shape) <= FLOAT64_UP_TO else self.dtype
        is_wide = len(x) < x.shape[1]
        if is_wide:
            parts = (on_device(x[:, b] - self.mean[b], device, exact) for b in batches(x.shape[1]))
            gram = sum(part @ part.T for part in parts)
        else:
            centred = on_device(x - self.mean, device, exact)
            gram = centred.T @ centred
        variances, vectors = eigh(gram)
        # Components at the level of rounding error are not data.
        floor = max(4 * np.finfo(exact).eps, 16 * np.finfo(self.dtype).eps ** 2, 1e-13)
        keep = variances > variances[-1] * float(floor)
        variances, vectors = variances[keep], vectors[:, keep]
        u = vectors if is_wide else centred @ vectors / variances**0.5
        return to_numpy(u), to_numpy(variances)

    def _by_svd(self) -> tuple[np.ndarray, np.ndarray]:
        centred = self._x.astype(np.float64) - self._x.mean(0, dtype=np.float64)
        u, singular, axes = np.linalg.svd(centred, full_matrices=False)
        # Each column is rounded at its own scale, and so each component at that of its columns.
        rounding = np.finfo(self.dtype).eps * np.linalg.norm(self._x.astype(np.float64), axis=0)
        floor = 4 * np.linalg.norm(axes * rounding, axis=1) + 1e-15 * singular[0]
        keep = np.flatnonzero(singular > floor)[::-1]  # smallest first, as eigh has them
        self.basis = (axes[keep].T * singular[keep]).astype(self.dtype)[:, -(len(centred) - 1) :]
        return u[:, keep], singular[keep] ** 2

    @cached_property
    def basis(self) -> np.ndarray:
        """axes * sqrt(variances): (features, rank)."""
        u = on_device(self.u, self._device)
        basis = np.empty((len(self.mean), len(self.variances)), self.dtype)
        for batch in batches(len(basis)):
            centred = on_device(self._x[:, batch] - self.mean[batch], self._device)
            basis[batch] = to_numpy(centred.T @ u)
        return basis

    @cached_property
    def axes(self) -> np.ndarray:
        """The principal axes, as orthonormal columns: (features, rank)."""
        return self.basis / np.sqrt(self.variances)

    @property
    def coordinates(self) -> np.ndarray:
        """The rows of x on those axes: (samples, rank)."""
        return self.u * np.sqrt(self.variances)

    def forget_rows(self) -> None:
        """Free x, for a caller that needs neither `basis` nor `axes`."""
        del self._x


def narrowed(x: np.ndarray) -> np.ndarray:
    """Rows whose differences have the same inner products as those of x, in fewer columns if x is wide."""
    if x.shape[1] <= 2 * len(x):
        return x
    coordinates = Decomposition(x).coordinates
    return coordinates if coordinates.size else x


def has_uneven_columns(x: np.ndarray) -> bool:
    """Whether the widest column's variance dwarfs that of most others, as with other units."""
    variances = x.var(0)
    varying = variances[variances > 0]
    return len(varying) > 1 and varying.max() > UNEVEN * np.quantile(varying, 0.25)
