"""All that a decoder needs of the training trials' features. Every refit of the null reuses it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mindgloss.brain.arguments import Spaces
from mindgloss.brain.encoders.banded import BandedRidge
from mindgloss.brain.encoders.inputs import fit_space
from mindgloss.brain.encoding_params import EncoderParams
from mindgloss.brain.runs import inner_groups, remove_run_means
from mindgloss.core.decomposition import Decomposition, narrowed
from mindgloss.core.ridge import RidgeSolver

INNER_PARTS = 5
INNER_TRIALS = 500  # held out in all, after which no further inner fold is used
ENCODER_PENALTIES = np.logspace(-2, 3, 6)


class Joining(NamedTuple):
    """Puts feature spaces side by side, each with the same total variance if there are several."""

    widths: dict[str, int]
    scales: list[float]

    @classmethod
    def of(cls, spaces: Spaces) -> Joining:
        """Fitted on the training trials."""
        deviations = [float(values.var(0).sum()) ** 0.5 or 1.0 for values in spaces.values()]
        scales = [max(deviations) / deviation for deviation in deviations]
        return cls({name: values.shape[1] for name, values in spaces.items()}, scales)

    def joined(self, spaces: Spaces) -> np.ndarray:
        """(trials, the sum of the widths)."""
        return np.hstack([spaces[name] * scale for name, scale in zip(self.widths, self.scales, strict=True)])

    def parted(self, joined: np.ndarray) -> Spaces:
        """The inverse of `joined`."""
        parts = np.split(joined, np.cumsum(list(self.widths.values()))[:-1], axis=1)
        return {name: part / scale for name, part, scale in zip(self.widths, parts, self.scales, strict=True)}


class Part:
    """Some rows of the training trials: all of them, or those that train in an inner fold."""

    def __init__(self, training: Training, rows: np.ndarray, features: np.ndarray) -> None:
        self._training, self.rows, self._features = training, rows, features

    @cached_property
    def targets(self) -> Decomposition:
        """The principal axes of the features that are decoded, less their run's mean.

        A run's baseline says nothing about them.
        """
        return Decomposition(remove_run_means(self._features.copy(), self._training.runs)[self.rows])

    @cached_property
    def encoder(self) -> RidgeSolver:
        """A plain encoding model, which tells each voxel's signal from its noise."""
        training = self._training
        inputs = remove_run_means(training.encoder_inputs[self.rows], training.runs[self.rows])
        return RidgeSolver(inputs, ENCODER_PENALTIES, training.groups[self.rows])


class InnerFold(Part):
    """A part, with the training trials that it holds out to judge settings on."""

    def __init__(self, training: Training, is_held_out: np.ndarray, features: np.ndarray) -> None:
        super().__init__(training, np.flatnonzero(~is_held_out), features)
        self.held_out = np.flatnonzero(is_held_out)
        stimuli = training.stimuli[self.held_out]
        self._is_rival = stimuli[:, None] != stimuli

    @cached_property
    def truth(self) -> tuple[np.ndarray, np.ndarray]:
        """The held-out features on the axes of `targets`, and their whole lengths.

        As in a test, the candidates lose the training mean and not their own run's.
        """
        centred = self._features[self.held_out] - self._features[self.rows].mean(0)
        return centred @ self.targets.axes, np.maximum(np.linalg.norm(centred, axis=1), 1e-12)

    @cached_property
    def encoder_rows(self) -> np.ndarray:
        """Turns the `encoder`'s weights into its predictions for the held-out trials."""
        inputs = self._training.encoder_inputs
        return (inputs[self.held_out] - inputs[self.rows].mean(0)) @ self.encoder.x.basis

    def loss(self, scores: np.ndarray) -> np.ndarray:
        """The one criterion of all linear decoders: the log rank of each trial's stimulus.

        scores: (..., held-out trials, the same as candidates). Gives (..., held-out trials).
        """
        own = np.diagonal(scores, axis1=-2, axis2=-1)[..., None]
        ahead, level = ((found & self._is_rival).sum(-1, np.int32) for found in (scores > own, scores == own))
        return np.log1p(ahead + level / 2)


class Training:
    """The features of the training trials, in order of acquisition.

    runs, stimuli: (trials,) numbers. validation: (trials,), True where a split names a trial for that.
    """

    def __init__(
        self, spaces: Spaces, runs: np.ndarray, stimuli: np.ndarray, validation: np.ndarray | None = None
    ) -> None:
        self.spaces, self.runs, self.stimuli = spaces, runs, stimuli
        self.validation = np.zeros(len(runs), bool) if validation is None else validation
        self.joining = Joining.of(spaces)
        self.features = self.joining.joined(spaces)
        self.mean = self.features.mean(0, dtype=np.float64).astype(np.float32)
        self.groups = inner_groups(runs, self.stimuli)
        self.whole = Part(self, np.arange(len(runs)), self.features)

    @cached_property
    def encoder_inputs(self) -> np.ndarray:
        """The spaces side by side, scaled as an encoder's are, with equal weights."""
        scaled = [fit_space(values, self.runs, root=True).scaled(values) for values in self.spaces.values()]
        return narrowed(np.hstack(scaled) / len(scaled) ** 0.5)

    @cached_property
    def banded(self) -> BandedRidge:
        """The full encoding model, with a weight for each space."""
        defaults = EncoderParams()
        return BandedRidge(self.spaces, self.runs, self.stimuli, defaults.penalties, defaults.voxels)

    @cached_property
    def inner_folds(self) -> list[InnerFold]:
        """The folds on which every linear decoder chooses its settings."""
        count = np.clip(len(np.unique(self.stimuli)) // 2, 2, INNER_PARTS)  # two candidates in each
        part = self.groups % count
        features = narrowed(self.features)
        folds: list[InnerFold] = []
        for number in np.unique(part):
            enough = sum(len(fold.held_out) for fold in folds) >= INNER_TRIALS
            if not enough and (part != number).sum() > 2:
                folds.append(InnerFold(self, part == number, features))
        return folds
