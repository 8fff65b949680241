"""Feature spaces made comparable: each z-scored, and with a total variance of 1."""

from typing import NamedTuple

import numpy as np

from mindgloss.brain.runs import remove_run_means
from mindgloss.core.scaling import FEATURE_FLOOR, Scaler, fit_scaler


class Space(NamedTuple):
    """One feature space as the encoder sees it."""

    rooted: bool  # square roots tame the long tail of a ReLU's outputs
    scaler: Scaler
    training: np.ndarray  # (trials, width), scaled, and centred within runs

    def scaled(self, features: np.ndarray) -> np.ndarray:
        """New rows, (stimuli, width), on the scale of the training rows."""
        return self.scaler(signed_root(features) if self.rooted else features)

    def kernel(self, features: np.ndarray) -> np.ndarray:
        """The similarity of new rows to the training rows: (stimuli, trials)."""
        return self.scaled(features) @ self.training.T


def signed_root(features: np.ndarray) -> np.ndarray:
    """The square root, continued to negative values that new data may hold."""
    return np.sign(features) * np.sqrt(np.abs(features))


def fit_space(features: np.ndarray, runs: np.ndarray, root: bool) -> Space:
    """Scale (trials, width) training features. `root` applies only if none is negative."""
    rooted = root and bool(features.min() >= 0)
    values = signed_root(features) if rooted else features
    scaler = fit_scaler(values, FEATURE_FLOOR)
    training = remove_run_means(scaler(values), runs)
    length = float(np.linalg.norm(training)) / len(training) ** 0.5
    # Features that are constant within every run leave only rounding error.
    factor = 1 / length if length > 1e-4 else 0.0
    return Space(rooted, Scaler(scaler.mean, scaler.scale * factor), training * factor)


def weighted(spaces: list[np.ndarray], weights: np.ndarray) -> np.ndarray:
    """Training rows whose kernel is the weighted sum of the kernels of the spaces' own."""
    pairs = zip(spaces, weights.tolist(), strict=True)
    return np.hstack([space * weight**0.5 for space, weight in pairs if weight])
