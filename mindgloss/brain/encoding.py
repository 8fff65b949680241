"""A model for each voxel, from picture features."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array
from scipy.spatial import KDTree

from mindgloss.brain.design import Design
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.splits import Fold, inner_groups
from mindgloss.core.errors import InputError
from mindgloss.core.progress import track
from mindgloss.core.ridge import RidgeSolver, best_device, feature_scale, relative_alphas


def neighbourhood(voxels: pd.DataFrame, share: float) -> csr_array:
    """(voxels, voxels): mixes each voxel with the mean of the up to 26 that touch it."""
    if "i" not in voxels:
        raise InputError("`neighbours` needs the voxels' places, and this study has no mask")
    a, b = KDTree(voxels[["i", "j", "k"]]).query_pairs(1, p=np.inf, output_type="ndarray").T
    touching = csr_array((np.ones(2 * len(a)), (np.r_[a, b], np.r_[b, a])), shape=(len(voxels),) * 2)
    count = touching.sum(1)[:, None]
    mix = touching * (share / np.maximum(count, 1)) + eye_array(len(voxels)) * np.where(count, 1 - share, 1)
    return csr_array(mix.T, dtype=np.float32)


class _FoldModels:
    """Each layer's decomposition, which serves the true responses and every shuffle of them."""

    def __init__(self, design: Design, layers: Mapping[str, np.ndarray], fold: Fold, penalties: int) -> None:
        self.fold, self.train = fold, np.r_[fold.train, fold.val]
        groups, tested = inner_groups(design.trials.iloc[self.train]), design.tested(fold)[0]
        self.solvers, self.tests = [], []
        for features in layers.values():
            scale = feature_scale(features[self.train])
            x = features[self.train] * scale
            device = best_device(x, design.responses.shape[1])
            self.solvers.append(RidgeSolver(x, relative_alphas(x, penalties), groups, device))
            self.tests.append(features[tested] * scale)

    def predict(self, design: Design, mix: csr_array | None) -> tuple[np.ndarray, np.ndarray]:
        """Each layer's test predictions (layers, trials, voxels), and each voxel's best layer in training."""
        y = design.responses[self.train]
        if mix is not None:
            y = (y - y.mean(0)) @ mix + y.mean(0)
        predictions, errors = [], []
        for solver, test in zip(self.solvers, self.tests, strict=True):
            fit = solver.fit(y)
            predictions.append(fit.predict(test))
            errors.append(fit.errors)
        return np.stack(predictions), np.argmin(errors, 0)


class _Pooled:
    """Correlation over all folds' predictions, from running sums, so that no shuffle's predictions are kept."""

    def __init__(self, origin: np.ndarray) -> None:
        self.origin, self.count = origin, 0
        self.sums: Any = 0

    def add(self, predicted: np.ndarray, measured: np.ndarray) -> None:
        p, m = np.broadcast_arrays(predicted - self.origin, measured - self.origin)
        self.sums += np.array([part.sum(-2, dtype=np.float64) for part in (p, m, p * p, m * m, p * m)])
        self.count += len(measured)

    def r(self) -> np.ndarray:
        p, m, pp, mm, pm = self.sums / self.count
        spread = np.sqrt(((pp - p * p) * (mm - m * m)).clip(0))
        return np.divide(pm - p * m, spread, out=np.zeros_like(spread), where=spread > 0).clip(-1, 1)


def encode(
    design: Design, layers: Mapping[str, np.ndarray], voxels: pd.DataFrame, params: EncodingParams
) -> tuple[pd.DataFrame, np.ndarray]:
    """Each voxel's held-out r, best layer and r by layer; and the null's r (permutations, voxels)."""
    mix = neighbourhood(voxels, params.neighbours) if params.neighbours else None
    origin = design.responses.mean(0)
    pooled, by_layer = [_Pooled(origin) for _ in range(params.permutations + 1)], _Pooled(origin)
    votes = np.zeros((len(layers), len(voxels)), int)
    for fold in track(design.folds, "Folds"):
        models = _FoldModels(design, layers, fold, params.penalties)
        for seed, sums in enumerate(track(pooled, "Fits and shuffled refits")):
            variant = design.shuffled(seed) if seed else design
            predictions, best = models.predict(variant, mix)
            measured = variant.tested(fold)[1]
            sums.add(np.take_along_axis(predictions, best[None, None], 0)[0], measured)
            if not seed:
                by_layer.add(predictions, measured)
                votes[best, np.arange(len(best))] += 1
    table = voxels.assign(r=pooled[0].r(), layer=np.array(list(layers))[votes.argmax(0)])
    table = table.assign(**{f"r_{name}": r for name, r in zip(layers, by_layer.r(), strict=True)})
    return table, np.stack([sums.r() for sums in pooled[1:]])
