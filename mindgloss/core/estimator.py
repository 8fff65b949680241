"""The ridge solver in scikit-learn's manner."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from mindgloss.core.arrays import best_device
from mindgloss.core.ridge import RidgeSolver, alphas_for_any_units

FLOATS = (np.float64, np.float32)


class Ridge(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Ridge regression with an intercept and a cross-validated penalty per target.

    alphas: one penalty or a grid. By default, a grid that is scaled to the features.
    device: "auto", "cpu" or a CUDA device.

    After `fit`: `alpha_` (targets,), `coef_` (targets, features) and `intercept_` (targets,).
    """

    def __init__(self, alphas: float | Sequence[float] | None = None, device: str = "auto") -> None:
        self.alphas = alphas
        self.device = device

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups` (runs, say), each group is held out in turn to choose the penalties."""
        X, y = validate_data(self, X, y, dtype=FLOATS, multi_output=True, y_numeric=True)
        given = alphas_for_any_units(X) if self.alphas is None else self.alphas
        alphas = np.ravel(np.asarray(given, float))
        if not (alphas.size and np.isfinite(alphas).all() and (alphas > 0).all()):
            raise ValueError(f"alphas must be positive numbers, got {self.alphas!r}")
        if groups is not None and (np.shape(groups) != (len(X),) or len(np.unique(groups)) < 2):
            raise ValueError(f"groups needs one label for each of the {len(X)} rows, and two or more groups")
        targets = y.reshape(len(y), -1)
        device = {"auto": best_device(X, targets.shape[1]), "cpu": None}.get(self.device, self.device)
        self.fit_ = RidgeSolver(X, alphas, groups, device, careful=True).fit(targets)
        self.target_shape_ = y.shape[1:]
        self.alpha_ = self.fit_.alphas.reshape(self.target_shape_)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=FLOATS, reset=False)
        return self.fit_.predict(X).reshape(len(X), *self.target_shape_)

    @property
    def coef_(self) -> np.ndarray:
        return (self.fit_.basis @ self.fit_.weights).T.reshape(*self.target_shape_, -1)

    @property
    def intercept_(self) -> np.ndarray:
        return self.fit_.predict(np.zeros_like(self.fit_.x_mean)).reshape(self.target_shape_)
