"""Banded ridge on four feature spaces, against himalaya's MultipleKernelRidgeCV. usage: [iterations]

Both hold out the same runs in turn and try 15 penalties. himalaya tries `iterations` sets of
weights: 20 by default, as its tutorials do, where its own default is 100.
"""

import sys

import numpy as np

from benchmarks.timing import peak_gb, show, timed
from mindgloss import VoxelEncoder
from mindgloss.core.ranking import for_correlation
from mindgloss.core.scaling import zscored

TRAIN, TEST, VOXELS, RUNS = 3000, 500, 20_000, 5
WIDTHS = [256, 512, 1024, 2048]

rng = np.random.default_rng(0)
runs = np.arange(TRAIN) * RUNS // TRAIN
shares = rng.dirichlet(np.full(len(WIDTHS), 0.5), VOXELS).T * rng.uniform(0, 0.5, VOXELS)
spaces, y = [], rng.standard_normal((TRAIN + TEST, VOXELS), np.float32)
for width, share in zip(WIDTHS, shares.astype(np.float32), strict=True):
    latent = rng.standard_normal((len(y), width), np.float32) / np.arange(1, width + 1, dtype=np.float32) ** 0.5
    spaces.append(zscored(latent @ rng.standard_normal((width, width), np.float32)) / width**0.5)
    y += spaces[-1] @ rng.standard_normal((width, VOXELS), np.float32) * share**0.5


def ours():
    model = VoxelEncoder().fit({n: x[:TRAIN] for n, x in enumerate(spaces)}, y[:TRAIN], runs)
    return model.predict({n: x[TRAIN:] for n, x in enumerate(spaces)})


def himalaya(iterations):
    from himalaya.backend import set_backend
    from himalaya.kernel_ridge import MultipleKernelRidgeCV
    from sklearn.model_selection import PredefinedSplit

    set_backend("numpy")
    batches = {"n_targets_batch": 4096, "n_alphas_batch": 5, "n_targets_batch_refit": 4096}
    solver = {"n_iter": iterations, "alphas": np.logspace(-3, 4, 15), "progress_bar": False, **batches}
    model = MultipleKernelRidgeCV("precomputed", solver_params=solver, cv=PredefinedSplit(runs), random_state=0)
    kernels = np.stack([x @ x[:TRAIN].T for x in spaces])
    return model.fit(kernels[:, :TRAIN], y[:TRAIN]).predict(kernels[:, TRAIN:])


def score(work):
    seconds, predicted = timed(work)
    return seconds, (for_correlation(predicted.T) * for_correlation(y[TRAIN:].T)).sum(1).mean()


iterations = int(sys.argv[1]) if len(sys.argv) > 1 else 20
seconds, r = score(ours)
memory = peak_gb()
print(f"Ours: {seconds:.0f} s, r {r:.4f}, {memory:.1f} GB", file=sys.stderr, flush=True)
theirs, their_r = score(lambda: himalaya(iterations))
note = f"held-out r {r:.4f} against {their_r:.4f}; {memory:.1f} GB with the data"
show("Banded ridge", seconds, f"himalaya with {iterations} iterations", theirs, note)
