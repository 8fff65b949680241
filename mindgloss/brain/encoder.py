"""`VoxelEncoder`: a model for each voxel, from the features of what was shown."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from mindgloss.brain.arguments import (
    Shapes,
    as_matrix,
    as_regions,
    as_runs,
    as_spaces,
    as_stimuli,
    check_trials,
    check_width,
    precision_of,
)
from mindgloss.brain.encoders.banded import BandedFit, BandedRidge
from mindgloss.brain.encoders.noise import Identifier, best_voxels
from mindgloss.brain.encoders.pooling import pools_of, smoothing
from mindgloss.brain.encoding_params import EncoderParams
from mindgloss.core.errors import InputError
from mindgloss.core.schema import validated
from mindgloss.core.stored import load_model, save_model

_DEFAULT = EncoderParams()


class Voxels:
    """What a model knows of the voxels besides their responses: who shares strength with whom."""

    def __init__(self, count: int, regions: Any, places: Any, neighbours: float) -> None:
        if places is not None:
            places = as_matrix(places, "places")
            if len(places) != count:
                raise InputError(f"places: has {len(places)} rows, but there are {count} voxels")
        elif neighbours:
            raise InputError("`neighbours` needs the voxels' places on a grid, and these have none")
        self.pools = pools_of(as_regions(regions, count), places)
        self._smoothing = smoothing(places, neighbours) if neighbours else None

    def smoothed(self, responses: np.ndarray) -> np.ndarray:
        """Training responses mixed with those of touching voxels, if `neighbours` asks for it."""
        if self._smoothing is None:
            return responses
        mean = responses.mean(0)
        return (responses - mean) @ self._smoothing + mean


class VoxelEncoder(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Predicts each voxel's response from one or more feature spaces, by banded ridge.

    Each voxel has a penalty and a weight for each space. Held-out runs choose them, and the voxels
    of a region or neighbourhood share strength in that choice.

    penalties: the size of the grid of penalties.
    neighbours: the share of a voxel's training data that comes from the voxels touching it.
    voxels: the most voxels that `identify` uses; it takes those that are predicted best.

    After `fit`: `alpha_` (voxels,), `space_weights_` (a dict of (voxels,) that sum to 1) and
    `explained_` (voxels,), the share of variance explained in held-out training runs.

    >>> encoder = VoxelEncoder().fit({"early": early, "late": late}, responses, runs=runs)
    >>> encoder.identify(new_responses, {"early": new_early, "late": new_late}).argmax(1)
    """

    def __init__(
        self,
        penalties: int = _DEFAULT.penalties,
        neighbours: float = _DEFAULT.neighbours,
        voxels: int = _DEFAULT.voxels,
    ) -> None:
        self.penalties = penalties
        self.neighbours = neighbours
        self.voxels = voxels

    def fit(
        self,
        features: Any,
        responses: Any,
        runs: Any = None,
        regions: Any = None,
        stimuli: Any = None,
        places: Any = None,
    ) -> Self:
        """Learn from trials in the order of acquisition.

        features: (trials, width), or a dict of such arrays, one for each feature space.
        responses: (trials, voxels).
        runs: a label for each trial. regions: a label for each voxel.
        stimuli: a label for each trial, so that repeats stay together while settings are chosen.
        places: (voxels, 3), each voxel's indices on its grid.
        """
        params = validated(EncoderParams, self.get_params(), "", "VoxelEncoder")
        spaces = as_spaces(features, allow_vector=False, least=2)
        y = as_matrix(responses, "responses", allow_vector=True)
        check_trials(y, spaces)
        voxels = Voxels(y.shape[1], regions, places, params.neighbours)
        model = BandedRidge(spaces, as_runs(runs, len(y)), as_stimuli(stimuli, spaces), params.penalties, y.shape[1])
        fit = model.fit(voxels.smoothed(y), voxels.pools)
        columns = best_voxels(fit.explained, params.voxels)
        identifier = Identifier.of(model, fit.of_voxels(columns), y, columns)
        return self._take(fit, identifier, Shapes.of(features, spaces), np.asarray(responses).ndim == 1)

    def _take(self, fit: BandedFit, identifier: Identifier, shapes: Shapes, one_voxel: bool) -> Self:
        self.fit_, self.identifier_, self.shapes_, self.one_voxel_ = fit, identifier, shapes, one_voxel
        self.n_features_in_ = sum(shapes.widths.values())
        self.alpha_, self.explained_ = fit.alphas, fit.explained
        self.space_weights_ = dict(zip(shapes.widths, fit.weights.T, strict=True))
        return self

    def predict(self, features: Any) -> np.ndarray:
        """The responses, (stimuli, voxels), to features in the form that `fit` had."""
        check_is_fitted(self)
        predicted = self.fit_.predict(self.shapes_.matching(features, "features")).astype(
            precision_of(features), copy=False
        )
        return predicted[:, 0] if self.one_voxel_ else predicted

    def identify(self, responses: Any, candidates: Any) -> np.ndarray:
        """(trials, candidates) scores, highest for the stimulus that best explains each trial.

        responses: (trials, voxels). candidates: their features, in the form that `fit` had.
        """
        check_is_fitted(self)
        measured = as_matrix(responses, "responses")
        check_width(measured, len(self.alpha_), "responses")
        return self.identifier_.scores(measured, self.shapes_.matching(candidates, "candidates"))

    def save(self, folder: str | PathLike[str], **notes: Any) -> None:
        """Write the fitted model to a folder, with any `notes` in its model.json."""
        check_is_fitted(self)
        header = {
            "model": "VoxelEncoder",
            "params": self.get_params(),
            "spaces": list(self.shapes_.widths.items()),
            "form": self.shapes_.form,
            "one_voxel": self.one_voxel_,
        }
        save_model(Path(folder), notes | header, self.fit_.stored() | self.identifier_.stored())

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open what `save` wrote, or the folder `encoder` of the `encode` stage."""
        header, arrays = load_model(Path(folder))
        if header.get("model") != "VoxelEncoder":
            raise InputError(f"{folder}: holds no VoxelEncoder")
        shapes = Shapes(dict(header["spaces"]), header["form"])
        parts = BandedFit.restored(arrays), Identifier.restored(arrays), shapes, header["one_voxel"]
        return cls(**header["params"])._take(*parts)
