"""Batches of columns, and arrays that live either in NumPy or on a PyTorch device."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

Array = Any  # a NumPy array or a torch tensor
BATCH = 2048  # columns in memory at a time
WORTH_FLOAT32 = 256  # rows of a matrix to invert
WORTH_A_GPU = 1e11  # samples x features x targets


def batches(columns: int) -> Iterator[slice]:
    """Slices that cover this many columns, `BATCH` at a time."""
    for start in range(0, columns, BATCH):
        yield slice(start, start + BATCH)


def evenly_spaced(values: np.ndarray, at_most: int) -> np.ndarray:
    """At most this many columns of a matrix, from all over it."""
    return values[:, :: math.ceil(values.shape[1] / at_most)]


def library_of(device: str | None) -> Any:
    """NumPy for no device, and otherwise PyTorch. The solvers use only what the two share."""
    if device is None:
        return np
    import torch  # slow to import, and most problems do without it

    return torch


def on_device(values: np.ndarray, device: str | None, dtype: Any = None) -> Array:
    """`values` as an array of `library_of(device)`, copied only if that is needed."""
    if device is None:
        return np.asarray(values, dtype)
    return library_of(device).asarray(np.require(values, dtype, ["W", "C"]), device=device)


def to_numpy(values: Array) -> np.ndarray:
    """The inverse of `on_device`."""
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def eigh(matrix: Array) -> tuple[Array, Array]:
    """A symmetric matrix's eigenvalues, smallest first, and eigenvectors, in its own precision."""
    if not isinstance(matrix, np.ndarray):
        return library_of(str(matrix.device)).linalg.eigh(matrix)
    if matrix.dtype == np.float64:
        return np.linalg.eigh(matrix)
    from scipy import linalg  # NumPy would work in float64, at twice the time

    return linalg.eigh(matrix, driver="evd", check_finite=False)


def inverses(matrices: Array) -> Array:
    """The inverse of each of a stack of matrices."""
    if not isinstance(matrices, np.ndarray):
        return library_of(str(matrices.device)).linalg.inv(matrices)
    if matrices.shape[-1] < WORTH_FLOAT32:
        return np.linalg.inv(matrices)
    from scipy import linalg  # NumPy would work in float64, at several times the time

    return linalg.inv(matrices, check_finite=False)


def best_device(x: np.ndarray, targets: int) -> str | None:
    """CUDA where there is a card and the problem repays loading PyTorch; None means NumPy."""
    if x.size * targets < WORTH_A_GPU:
        return None
    from mindgloss.core.devices import devices

    return "cuda" if devices()[0].type == "cuda" else None
