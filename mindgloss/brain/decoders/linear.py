"""Ridge from responses to features, tuned by identification on inner folds."""

from typing import NamedTuple

import numpy as np

from mindgloss.brain.decoders.layers import Layer, Layers, on_raw
from mindgloss.brain.decoders.training import InnerFold, Part, Training
from mindgloss.brain.runs import remove_run_means
from mindgloss.core.arrays import best_device
from mindgloss.core.decomposition import Decomposition
from mindgloss.core.scaling import Scaler, fit_scaler

# Both are in units of the mean squared length of a row. Infinite damping is none.
PENALTIES = np.array([0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100], np.float32)
NO_DAMPING = np.array([np.inf], np.float32)
LEAST_GAIN = 0.1


class Trial(NamedTuple):
    """How each setting did on one inner fold."""

    loss: np.ndarray  # (penalties, dampings, held-out trials)
    along: np.ndarray  # (penalties, dampings), the summed product of decoded and true features
    energy: np.ndarray  # the same shape, the summed square of the decoded ones


class Setting(NamedTuple):
    """What the inner folds chose."""

    penalty: float
    damping: float
    gain: float  # brings shrunken answers back to the size that fits held-out features


class RidgePath:
    """Ridge from `inputs` (trials, columns) to a part's features, at any penalty and damping.

    On the principal axes of both sides it is (u_in' u_out) / (variance_in + penalty). Damping then
    shrinks each output axis by 1 + variance_out / damping, which keeps similar stimuli apart.
    """

    def __init__(self, inputs: Decomposition, part: Part) -> None:
        self.inputs, self.targets = inputs, part.targets
        self._overlap = inputs.u.T @ self.targets.u

    def _shrunk(self, penalties: np.ndarray) -> np.ndarray:
        variances = self.inputs.variances
        return 1 / (variances + penalties[:, None] * variances.sum() / len(self.inputs.u))

    def _damped(self, dampings: np.ndarray) -> np.ndarray:
        variances = self.targets.variances
        return 1 / (1 + variances / (dampings[:, None] * variances.sum() / len(self.inputs.u)))

    def tried(self, held_out: np.ndarray, fold: InnerFold, dampings: np.ndarray) -> Trial:
        """Decode the fold's `held_out` inputs at every setting."""
        projected = (held_out - self.inputs.mean) @ self.inputs.basis
        shrunk = projected * self._shrunk(PENALTIES)[:, None]  # (penalties, trials, input axes)
        sizes = self._damped(dampings) * np.sqrt(self.targets.variances)  # (dampings, output axes)
        truth, lengths = fold.truth
        # The decoded features are shrunk @ overlap * sizes. They are many, so they are never formed.
        to_candidates = self._overlap @ (sizes[:, :, None] * truth.T)
        products = shrunk[:, None] @ to_candidates  # (penalties, dampings, trials, candidates)
        along = np.trace(products, axis1=-2, axis2=-1)
        energy = ((shrunk @ self._overlap) ** 2).sum(1) @ (sizes**2).T
        return Trial(fold.loss(products / lengths), along, energy)

    def layers(self, setting: Setting, mean: np.ndarray) -> list[Layer]:
        """From the inputs times `inputs.basis` to features around this `mean`."""
        shrunk, damped = self._shrunk(np.array([setting.penalty])), self._damped(np.array([setting.damping]))
        middle = (shrunk.T * self._overlap * damped * setting.gain).astype(np.float32)
        return [(middle, np.zeros(middle.shape[1], np.float32)), (self.targets.basis.T, mean)]


def best_setting(trials: list[Trial], dampings: np.ndarray) -> Setting:
    """The setting with the least loss over the inner folds; among equals, the closest fit."""
    if not trials:  # too few rows to hold any out
        return Setting(1.0, np.inf, 1.0)
    loss, along, energy = np.sum([(trial.loss.sum(-1), trial.along, trial.energy) for trial in trials], axis=0)
    gain = np.divide(along, energy, out=np.ones_like(along), where=energy > 0).clip(LEAST_GAIN)
    best = np.lexsort((-(gain * along).ravel(), loss.ravel()))[0]
    penalty, damping = np.unravel_index(best, loss.shape)
    return Setting(float(PENALTIES[penalty]), dampings[damping], gain[penalty, damping])


def standardised(responses: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, Scaler]:
    """Training responses z-scored and centred within runs, and the scaler for new ones."""
    scaler = fit_scaler(responses)
    return remove_run_means(scaler(responses), runs), scaler


def fit_ridge(responses: np.ndarray, training: Training) -> Layers:
    """The plain baseline. It has the inner folds, criterion and penalties that ours has."""
    x, scaler = standardised(responses, training.runs)
    inputs = Decomposition(x, best_device(x, training.features.shape[1]))
    # A rotation changes no ridge fit, and the coordinates have no more columns than rows.
    coordinates = inputs.coordinates
    trials = []
    for fold in training.inner_folds if coordinates.size else []:
        path = RidgePath(Decomposition(coordinates[fold.rows]), fold)
        trials.append(path.tried(coordinates[fold.held_out], fold, NO_DAMPING))
    rest = RidgePath(inputs, training.whole).layers(best_setting(trials, NO_DAMPING), training.mean)
    return Layers(np.arange(x.shape[1]), [on_raw(inputs.basis, 0.0, scaler), *rest])
