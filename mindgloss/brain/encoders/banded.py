"""Banded ridge: each voxel has a penalty, and a weight for each feature space.

Its kernel is sum_s weight_s K_s. The weights come from a short list of candidates, so that a few
decompositions serve all voxels, and every refit of the null too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist

from mindgloss.brain.arguments import Spaces
from mindgloss.brain.encoders.inputs import Space, fit_space, weighted
from mindgloss.brain.encoders.pooling import posterior
from mindgloss.brain.runs import inner_groups, remove_run_means
from mindgloss.core.arrays import batches, best_device, evenly_spaced, on_device, to_numpy
from mindgloss.core.ridge import RidgeSolver
from mindgloss.core.scaling import Scaler
from mindgloss.core.stored import Arrays

MOST_SPACES_FOR_PAIRS = 5


def candidate_weights(spaces: int, among: Sequence[int]) -> np.ndarray:
    """(candidates, spaces), with rows that sum to 1 over the spaces `among`.

    The first is equal weights. Then come each space alone, each halfway to that, and the pairs.
    Halfway ones are left out of a subset, since they would need decompositions of their own.
    """
    alone = np.eye(spaces)[list(among)]
    equal = alone.mean(0)
    rows = [equal, *alone]
    if len(among) == spaces:
        rows += list((alone + equal) / 2)
    if spaces <= MOST_SPACES_FOR_PAIRS:
        rows += [(first + second) / 2 for first, second in combinations(alone, 2)]
    return np.array(list(dict.fromkeys(tuple(row) for row in rows)))


@dataclass(frozen=True)
class BandedFit:
    """A fitted model in its dual form: prediction = mean + (sum_s weight_s K_s) @ dual."""

    spaces: list[Space]
    candidates: np.ndarray  # (candidates, spaces)
    chosen: np.ndarray  # (voxels,) rows of `candidates`
    alphas: np.ndarray  # (voxels,)
    dual: np.ndarray  # (voxels, trials)
    mean: np.ndarray  # (voxels,)
    explained: np.ndarray  # (voxels,) the share of variance, on held-out training runs

    @property
    def weights(self) -> np.ndarray:
        """(voxels, spaces)."""
        return self.candidates[self.chosen]

    def predict(self, features: Spaces) -> np.ndarray:
        """(stimuli, voxels)."""
        pairs = zip(self.spaces, features.values(), strict=True)
        kernels = np.stack([space.kernel(values) for space, values in pairs])
        predicted = np.empty((len(self.mean), kernels.shape[1]), np.float32)
        for candidate in np.unique(self.chosen):
            kernel = np.tensordot(self.candidates[candidate].astype(np.float32), kernels, 1)
            voxels = np.flatnonzero(self.chosen == candidate)
            for batch in batches(len(voxels)):
                predicted[voxels[batch]] = self.dual[voxels[batch]] @ kernel.T
        return predicted.T + self.mean

    def coefficients(self, space: int) -> np.ndarray:
        """The weights on one space's scaled features: (voxels, width)."""
        return self.dual @ self.spaces[space].training * self.weights[:, [space]].astype(np.float32)

    def of_voxels(self, columns: np.ndarray) -> "BandedFit":
        """The same model, for some voxels only."""
        return replace(self, **{name: getattr(self, name)[columns] for name in _BY_VOXEL})

    def stored(self) -> Arrays:
        """The arrays from which `restored` makes it again."""
        arrays = {name: getattr(self, name) for name in ("candidates", *_BY_VOXEL)}
        for number, space in enumerate(self.spaces):
            parts = {"rooted": np.array([space.rooted]), "training": space.training, **space.scaler._asdict()}
            arrays |= {f"space{number}/{name}": values for name, values in parts.items()}
        return arrays

    @classmethod
    def restored(cls, arrays: Arrays) -> "BandedFit":
        """The inverse of `stored`."""
        spaces = []
        for number in range(arrays["candidates"].shape[1]):
            rooted, mean, scale, training = (
                arrays[f"space{number}/{name}"] for name in ("rooted", "mean", "scale", "training")
            )
            spaces.append(Space(bool(rooted[0]), Scaler(mean, scale), training))
        return cls(spaces, arrays["candidates"], **{name: arrays[name] for name in _BY_VOXEL})


_BY_VOXEL = ("chosen", "alphas", "dual", "mean", "explained")


class BandedRidge:
    """All that follows from the training trials' features, ready for any responses."""

    def __init__(self, features: Spaces, runs: np.ndarray, stimuli: np.ndarray, penalties: int, voxels: int) -> None:
        self.runs = runs
        self.groups = inner_groups(runs, stimuli)
        self.alphas = np.logspace(-3, 4, penalties) if penalties > 1 else np.ones(1)
        self._voxels = voxels
        self._spaces = {False: [fit_space(values, runs, False) for values in features.values()]}
        if any(values.min() >= 0 for values in features.values()):
            self._spaces[True] = [fit_space(values, runs, True) for values in features.values()]
        self._solvers: dict[tuple[bool, tuple[float, ...]], RidgeSolver] = {}

    def _solver(self, root: bool, weights: np.ndarray) -> RidgeSolver:
        key = root, tuple(weights)
        if key not in self._solvers:
            x = weighted(self._spaces[root], weights)
            self._solvers[key] = RidgeSolver(x, self.alphas, self.groups, best_device(x, self._voxels))
            self._solvers[key].x.forget_rows()
        return self._solvers[key]

    def fit(self, responses: np.ndarray, pools: np.ndarray, among: Sequence[int] | None = None) -> BandedFit:
        """Fit (trials, voxels) responses from all spaces, or from those numbered `among`.

        Held-out runs choose, in turn: square roots or none, each voxel's weights, and its penalty.
        """
        count = len(self._spaces[False])
        candidates = candidate_weights(count, range(count) if among is None else among)
        root = self._roots_help(responses, candidates[0])
        solvers = [self._solver(root, weights) for weights in candidates]
        chosen = self._choose_weights(responses, pools, solvers, candidates)

        errors = np.empty((len(self.alphas), len(chosen)), np.float32)
        variance = np.empty(len(chosen), np.float32)
        for solver, voxels, y in self._by_candidate(responses, solvers, chosen):
            errors[:, voxels], variance[voxels] = solver.errors(y), y.var(0)
        penalty = self._choose_penalty(errors, pools)

        dual = np.empty(responses.shape[::-1], np.float32)
        for solver, voxels, y in self._by_candidate(responses, solvers, chosen):
            weights = solver.weights(y, self.alphas[penalty[voxels]])
            dual[voxels] = to_numpy(on_device(weights.T, solver.device) @ on_device(solver.x.u, solver.device).T)
        error = errors[penalty, np.arange(len(penalty))]
        explained = 1 - np.divide(error, variance, out=np.full_like(error, 2), where=variance > 0)
        mean = responses.mean(0, dtype=np.float64).astype(np.float32)
        return BandedFit(self._spaces[root], candidates, chosen, self.alphas[penalty], dual, mean, explained)

    def noise(self, fit: BandedFit, responses: np.ndarray) -> np.ndarray:
        """What `fit` leaves unexplained in held-out training runs: (trials, voxels)."""
        root = any(space.rooted for space in fit.spaces)
        solvers = [self._solver(root, weights) for weights in fit.candidates]
        penalty = np.searchsorted(self.alphas, fit.alphas)
        noise = np.empty(responses.shape, np.float32)
        for solver, voxels, y in self._by_candidate(responses, solvers, fit.chosen):
            noise[:, voxels] = solver.residuals(y, penalty[voxels])
        return noise

    def _centred(self, responses: np.ndarray, voxels: np.ndarray | slice) -> np.ndarray:
        return remove_run_means(np.array(responses[:, voxels], order="C"), self.runs)

    def _by_candidate(
        self, responses: np.ndarray, solvers: list[RidgeSolver], chosen: np.ndarray
    ) -> Iterator[tuple[RidgeSolver, np.ndarray, np.ndarray]]:
        """Batches of voxels that share their weights: the solver, the voxels and their responses."""
        for candidate in np.unique(chosen):
            voxels = np.flatnonzero(chosen == candidate)
            for batch in batches(len(voxels)):
                yield solvers[candidate], voxels[batch], self._centred(responses, voxels[batch])

    def _roots_help(self, responses: np.ndarray, weights: np.ndarray) -> bool:
        if True not in self._spaces:
            return False
        y = self._centred(evenly_spaced(responses, at_most=1024), slice(None))
        plain, rooted = (self._solver(root, weights).errors(y).min(0) for root in (False, True))
        return bool(np.log(rooted + 1e-30).sum() < np.log(plain + 1e-30).sum())

    def _choose_penalty(self, errors: np.ndarray, pools: np.ndarray) -> np.ndarray:
        """The posterior mean on the logarithmic grid, which is steadier than the least error."""
        steps = posterior(errors, len(self.runs), pools) @ np.arange(len(errors))
        return np.rint(steps).astype(int)

    def _choose_weights(
        self, responses: np.ndarray, pools: np.ndarray, solvers: list[RidgeSolver], candidates: np.ndarray
    ) -> np.ndarray:
        """The candidate nearest to each voxel's posterior mean weights.

        To compare candidates, each gets the penalty at which it is as flexible as equal weights
        are at their best.
        """
        voxels = responses.shape[1]
        if len(candidates) == 1:
            return np.zeros(voxels, int)
        by_penalty = np.hstack([solvers[0].errors(self._centred(responses, b)) for b in batches(voxels)])
        penalty = self._choose_penalty(by_penalty, pools)
        freedom = np.log([solver.degrees_of_freedom + 1e-12 for solver in solvers])  # (candidates, alphas)
        errors = np.empty((len(candidates), voxels), np.float32)
        for step in np.unique(penalty):
            matched = np.abs(freedom - freedom[0, step]).argmin(1)
            sharing = np.flatnonzero(penalty == step)
            for batch in batches(len(sharing)):
                y = self._centred(responses, sharing[batch])
                errors[:, sharing[batch]] = [s.errors(y, [m])[0] for s, m in zip(solvers, matched, strict=True)]
        wanted = posterior(errors, len(self.runs), pools) @ candidates
        return cdist(wanted, candidates).argmin(1)
