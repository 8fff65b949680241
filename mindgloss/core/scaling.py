"""Z-scoring of columns, for responses and for features alike."""

from typing import NamedTuple

import numpy as np

# For a network's features: a unit that is almost silent in training must not be blown up later.
FEATURE_FLOOR = 0.1


class Scaler(NamedTuple):
    """Maps rows to (rows - mean) * scale."""

    mean: np.ndarray  # (columns,)
    scale: np.ndarray  # (columns,); zero for a constant column

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        scaled = rows - self.mean
        scaled *= self.scale
        return scaled


def fit_scaler(rows: np.ndarray, floor: float = 0.0) -> Scaler:
    """The scaler that gives each column of `rows` (samples, columns) mean 0 and deviation 1.

    `floor` adds that share of the mean deviation to each column's own before dividing.
    """
    dtype = np.result_type(rows.dtype, np.float32)
    mean = rows.mean(0, dtype=np.float64).astype(dtype)
    centred = rows - mean
    deviation = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(rows))
    varies = deviation > 8 * np.finfo(dtype).eps * np.abs(mean)  # more than rounding error
    deviation += floor * deviation.mean()
    return Scaler(mean, np.divide(1, deviation, out=np.zeros_like(deviation), where=varies))


def zscored(rows: np.ndarray) -> np.ndarray:
    """A copy of `rows` (samples, columns) whose columns have mean 0 and deviation 1."""
    return fit_scaler(rows)(rows)
