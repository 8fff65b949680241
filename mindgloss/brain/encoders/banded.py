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
from mindgloss.brain.encoders.evidence import MEMORIES, log_determinant, log_evidence, without_memory
from mindgloss.brain.encoders.inputs import Space, fit_space, weighted
from mindgloss.brain.encoders.pooling import posterior, redundancy
from mindgloss.brain.runs import inner_groups, remove_run_means
from mindgloss.core.arrays import batches, best_device, evenly_spaced, on_device, to_numpy
from mindgloss.core.decomposition import narrowed
from mindgloss.core.ridge import RidgeSolver
from mindgloss.core.scaling import Scaler
from mindgloss.core.stored import Arrays

MOST_SPACES_FOR_PAIRS = 5
FAVOUR_EQUAL_WEIGHTS = 3  # they are hard to beat where spaces are alike and trials are few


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

    def of_voxels(self, columns: np.ndarray) -> BandedFit:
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
    def restored(cls, arrays: Arrays) -> BandedFit:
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
        self._rows = {root: [narrowed(space.training) for space in own] for root, own in self._spaces.items()}
        self._solvers: dict[tuple[bool, tuple[float, ...], float], RidgeSolver] = {}

    def _solver(self, root: bool, weights: np.ndarray, memory: float = 0.0) -> RidgeSolver:
        key = root, tuple(weights), memory
        if key not in self._solvers:
            x = without_memory(weighted(self._rows[root], weights), self.runs, memory)
            solver = RidgeSolver(x, self.alphas, self.groups, best_device(x, self._voxels))
            solver.x.forget_rows()
            self._solvers[key] = solver  # last, as other refits may be running
        return self._solvers[key]

    def fit(self, responses: np.ndarray, pools: np.ndarray, among: Sequence[int] | None = None) -> BandedFit:
        """Fit (trials, voxels) responses from all spaces, or from those numbered `among`.

        1. The evidence of all voxels together chooses square roots or none, and the noise's memory.
        2. Each voxel takes the candidate that is nearest to its posterior mean weights.
        3. Held-out runs choose its penalty.
        """
        count = len(self._spaces[False])
        candidates = candidate_weights(count, range(count) if among is None else among)
        root, memory = self._choose_form(responses, candidates[0])
        redundant = redundancy(responses, pools, self.runs)
        chosen = np.zeros(responses.shape[1], int)
        if len(candidates) > 1:
            evidence = self._evidence(responses, root, candidates, memory)
            probabilities = posterior(evidence, pools, redundant, FAVOUR_EQUAL_WEIGHTS)
            chosen = cdist(probabilities @ candidates, candidates).argmin(1)
        solvers = {number: self._solver(root, candidates[number]) for number in np.unique(chosen)}

        errors = np.empty((len(self.alphas), len(chosen)), np.float32)
        variance = np.empty(len(chosen), np.float32)
        for solver, voxels, y in self._by_candidate(responses, solvers, chosen):
            errors[:, voxels], variance[voxels] = solver.errors(y), y.var(0)
        penalty = self._choose_penalty(errors, pools, redundant)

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
        solvers = {number: self._solver(root, fit.candidates[number]) for number in np.unique(fit.chosen)}
        penalty = np.searchsorted(self.alphas, fit.alphas)
        noise = np.empty(responses.shape, np.float32)
        for solver, voxels, y in self._by_candidate(responses, solvers, fit.chosen):
            noise[:, voxels] = solver.residuals(y, penalty[voxels])
        return noise

    def _centred(self, responses: np.ndarray, voxels: np.ndarray | slice) -> np.ndarray:
        return remove_run_means(np.array(responses[:, voxels], order="C"), self.runs)

    def _by_candidate(
        self, responses: np.ndarray, solvers: dict[int, RidgeSolver], chosen: np.ndarray
    ) -> Iterator[tuple[RidgeSolver, np.ndarray, np.ndarray]]:
        """Batches of voxels that share their weights: the solver, the voxels and their responses."""
        for candidate, solver in solvers.items():
            voxels = np.flatnonzero(chosen == candidate)
            for batch in batches(len(voxels)):
                yield solver, voxels[batch], self._centred(responses, voxels[batch])

    def _evidence(self, responses: np.ndarray, root: bool, candidates: np.ndarray, memory: float) -> np.ndarray:
        """The log evidence of each of the `candidates` weights: (voxels, candidates)."""
        solvers = [self._solver(root, weights, memory) for weights in candidates]
        dimensions = len(self.runs) - len(np.unique(self.runs))
        evidence = np.empty((responses.shape[1], len(candidates)))
        for batch in batches(len(evidence)):
            y = without_memory(self._centred(responses, batch), self.runs, memory)
            evidence[batch] = np.column_stack([log_evidence(solver, y, dimensions) for solver in solvers])
        return evidence + log_determinant(self.runs, memory)

    def _choose_form(self, responses: np.ndarray, weights: np.ndarray) -> tuple[bool, float]:
        """Whether square roots help, and the noise's memory, by the evidence of all voxels together."""
        sample = evenly_spaced(responses, at_most=512)

        def evidence(root: bool, memory: float) -> float:
            return float(self._evidence(sample, root, weights[None], memory).sum())

        by_root = {root: evidence(root, 0.0) for root in self._spaces}
        root = max(by_root, key=by_root.__getitem__)
        memory, best = 0.0, by_root[root]
        for longer in MEMORIES[1:] if np.count_nonzero(weights) > 1 else []:
            if (found := evidence(root, longer)) <= best:
                break
            memory, best = longer, found
        return root, memory

    def _choose_penalty(self, errors: np.ndarray, pools: np.ndarray, redundant: np.ndarray) -> np.ndarray:
        """The posterior mean on the logarithmic grid, which is steadier than the least error."""
        # A Gaussian likelihood, at half weight because a trial's held-out error depends on the others.
        log_likelihood = -len(self.runs) / 4 * np.log(np.maximum(errors.T, 1e-30), dtype=np.float64)
        return np.rint(posterior(log_likelihood, pools, redundant) @ np.arange(len(errors))).astype(int)
