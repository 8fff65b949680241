"""Cross-validation of the voxels' models, in the true order of the trials and under the null."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mindgloss.brain.arguments import Spaces, rows_of
from mindgloss.brain.design import Design
from mindgloss.brain.encoder import Voxels
from mindgloss.brain.encoders.banded import BandedRidge
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.splits import Fold
from mindgloss.core.parallel import SMALL, fit_each
from mindgloss.core.progress import track
from mindgloss.core.scaling import fit_scaler


class Agreement:
    """Of predicted and measured responses over all folds. Running sums keep no predictions."""

    def __init__(self, origin: np.ndarray) -> None:
        self._origin = origin  # near the mean, so that the sums lose no precision
        self._sums = np.zeros((5, len(origin)))
        self._count = 0

    def add(self, predicted: np.ndarray, measured: np.ndarray) -> None:
        """Count one fold's (trials, voxels)."""
        p, m = predicted - self._origin, measured - self._origin
        self._sums[:2] += [p.sum(0), m.sum(0)]
        self._sums[2:] += [np.einsum("ij,ij->j", a, b) for a, b in ((p, p), (m, m), (p, m))]
        self._count += len(measured)

    def r(self) -> np.ndarray:
        """Pearson's correlation for each voxel; 0 where either side is constant."""
        p, m, pp, mm, pm = self._sums / self._count
        spread = np.sqrt(((pp - p * p) * (mm - m * m)).clip(0))
        return np.divide(pm - p * m, spread, out=np.zeros_like(spread), where=spread > 0).clip(-1, 1)

    def r2(self) -> np.ndarray:
        """The share of each voxel's variance that is explained; below 0 if the mean does better."""
        _, m, pp, mm, pm = self._sums / self._count
        variance = mm - m * m
        return 1 - np.divide(pp - 2 * pm + mm, variance, out=np.ones_like(variance), where=variance > 0)


class Encoded(NamedTuple):
    """What cross-validation found. The lists have an entry for each feature space."""

    rows: np.ndarray  # the test trials
    predicted: np.ndarray  # (test trials, voxels)
    measured: np.ndarray
    joint: Agreement
    alone: list[Agreement]
    predicted_alone: list[np.ndarray]  # rescaled, in float16; empty for a single space
    without: list[Agreement]  # empty unless the variance is partitioned
    weights: np.ndarray  # (voxels, spaces), the mean over folds
    null: np.ndarray  # (orders, voxels), r under the null


class _FoldModel:
    def __init__(self, design: Design, fold: Fold, spaces: Spaces, voxels: Voxels, params: EncodingParams) -> None:
        self._train, self._voxels = fold.fitted, voxels
        self._is_one_of_several, self._common_mean = len(design.folds) > 1, design.responses.mean(0)
        self._shown = rows_of(spaces, design.tested(fold)[0])
        runs, stimuli = design.runs[self._train], design.stimuli[self._train]
        self._model = BandedRidge(rows_of(spaces, self._train), runs, stimuli, params.penalties, len(voxels.pools))

    def predict(self, order: Design, among: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Fit the spaces `among`. Gives the test trials' predictions, and each voxel's weights."""
        responses = self._voxels.smoothed(order.responses_of(self._train))
        fit = self._model.fit(responses, self._voxels.pools, among)
        if self._is_one_of_several:
            # The training mean is low where the test trials' is high, which would bias the pooled r.
            # One mean for all folds tells nothing about any trial.
            fit = replace(fit, mean=self._common_mean)
        return fit.predict(self._shown), fit.weights

    def refit(self, order: Design) -> np.ndarray:
        """The test trials' predictions from all spaces, in an order of the null."""
        return self.predict(order, tuple(range(len(self._shown))))[0]


def encode_folds(
    design: Design, nulls: Sequence[Design], spaces: Spaces, voxels: Voxels, params: EncodingParams
) -> Encoded:
    """Each fold's decompositions serve the joint model, its parts, and every order of the null."""
    origin, scale = design.responses.mean(0), fit_scaler(design.responses[design.folds[0].train[:500]]).scale
    every = tuple(range(len(spaces)))
    alone = [(space,) for space in every]
    without = [every[:space] + every[space + 1 :] for space in every] if params.partition and every[1:] else []
    agreements = {among: Agreement(origin) for among in [*alone, *without, every]}
    under_null = [Agreement(origin) for _ in nulls]
    weights = np.zeros((len(origin), len(spaces)))
    tested = []
    by_space: dict[tuple[int, ...], list[np.ndarray]] = {among: [] for among in alone if among != every}
    for fold in track(design.folds, "Folds"):
        model = _FoldModel(design, fold, spaces, voxels, params)
        rows, measured = design.tested(fold)
        for among, agreement in agreements.items():
            predicted, chosen = model.predict(design, among)
            agreement.add(predicted, measured)
            if among in by_space:
                by_space[among].append(((predicted - origin) * scale).clip(-1e4, 1e4).astype(np.float16))
            if among == every:
                weights += chosen / len(design.folds)
                tested.append((rows, predicted, measured))
        refitted: Iterable[np.ndarray] = [tested[-1][1]] * len(nulls)
        if design.needs_refits:
            refitted = fit_each(model.refit, nulls, "Refits", at_once=design.responses.size <= SMALL)
        for order, predicted, agreement in zip(nulls, refitted, under_null, strict=True):
            agreement.add(predicted, order.tested(fold)[1])
    rows, predicted, measured = (np.concatenate(parts) for parts in zip(*tested, strict=True))
    null = np.array([agreement.r() for agreement in under_null], np.float32).reshape(len(nulls), len(origin))
    return Encoded(
        rows,
        predicted,
        measured,
        agreements[every],
        [agreements[among] for among in alone],
        [np.concatenate(parts) for parts in by_space.values()],
        [agreements[among] for among in without],
        weights,
        null,
    )
