"""Identification through an encoder: compare responses with predictions, with the noise whitened."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mindgloss.brain.arguments import Spaces
from mindgloss.brain.encoders.banded import BandedFit, BandedRidge
from mindgloss.core.decomposition import Decomposition
from mindgloss.core.ranking import unit
from mindgloss.core.scaling import fit_scaler
from mindgloss.core.stored import Arrays


class Whitening(NamedTuple):
    """Scales each voxel, and then damps the directions in which the voxels' noise is shared."""

    scale: np.ndarray  # (voxels,)
    axes: np.ndarray  # (voxels, rank), the principal axes of the scaled noise
    cut: np.ndarray  # (rank,), the share of each that is removed

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self.damped(rows * self.scale)

    def damped(self, rows: np.ndarray) -> np.ndarray:
        """The second step alone, which is a symmetric matrix."""
        return rows - (rows @ self.axes * self.cut) @ self.axes.T

    def similarity(self, measured: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """(trials, candidates) cosines of centred responses, after whitening."""
        return unit(self(measured)) @ unit(self(predicted)).T


def fit_whitening(noise: np.ndarray, weight: np.ndarray | float = 1.0) -> Whitening:
    """Whiten by (S + mean eigenvalue * I) ** -0.5, where S is the covariance of `noise`.

    noise: (trials, voxels). Each voxel is first divided by its deviation and given its `weight`.
    """
    scale = (fit_scaler(noise).scale * weight).astype(np.float32)
    shared = Decomposition(noise * scale)
    level = shared.variances.mean() if len(shared.variances) else 1
    return Whitening(scale, shared.axes, 1 - (1 + shared.variances / level) ** -0.5)


def best_voxels(explained: np.ndarray, most: int) -> np.ndarray:
    """The columns with the greatest explained variance, in order."""
    return np.sort(np.argsort(-explained, kind="stable")[:most])


@dataclass(frozen=True)
class Identifier:
    """An encoder of the voxels that it predicts best, with their noise."""

    columns: np.ndarray
    encoder: BandedFit
    whitening: Whitening

    @classmethod
    def of(cls, model: BandedRidge, fit: BandedFit, responses: np.ndarray, columns: np.ndarray) -> Identifier:
        """`fit` is what `model` made of `responses[:, columns]`."""
        return cls(columns, fit, fit_whitening(model.noise(fit, responses[:, columns])))

    def scores(self, responses: np.ndarray, candidates: Spaces) -> np.ndarray:
        """(trials, candidates): how well each candidate's predicted response matches each trial's."""
        mean = self.encoder.mean
        return self.whitening.similarity(responses[:, self.columns] - mean, self.encoder.predict(candidates) - mean)

    def stored(self) -> Arrays:
        """The arrays from which `restored` makes it again."""
        arrays = self.encoder.stored() | self.whitening._asdict() | {"columns": self.columns}
        return {f"identifier/{name}": values for name, values in arrays.items()}

    @classmethod
    def restored(cls, arrays: Arrays) -> Identifier:
        """The inverse of `stored`. Other arrays are passed over."""
        own = {name.removeprefix("identifier/"): a for name, a in arrays.items() if name.startswith("identifier/")}
        return cls(own["columns"], BandedFit.restored(own), Whitening(*(own[name] for name in Whitening._fields)))
