"""Voxel-wise ridge at the brain paper's size, against himalaya's KernelRidgeCV."""

import numpy as np

from benchmarks.timing import peak_gb, show, timed
from mindgloss import Ridge
from mindgloss.core.ranking import for_correlation

TRAIN, TEST, FEATURES, VOXELS, RUN = 4254, 500, 4096, 43_312, 37
ALPHAS = np.logspace(0, 7, 15)

rng = np.random.default_rng(0)
latent = rng.standard_normal((TRAIN + TEST, 256), np.float32) / np.arange(1, 257, dtype=np.float32) ** 0.5
x = (
    latent @ rng.standard_normal((256, FEATURES), np.float32) + rng.standard_normal((len(latent), FEATURES), np.float32)
).clip(0)
y = latent @ (rng.standard_normal((256, VOXELS), np.float32) * rng.uniform(0, 0.3, VOXELS).astype(np.float32))
for row in y:
    row += rng.standard_normal(VOXELS, np.float32)


def score(model, **options):
    seconds, predicted = timed(lambda: model.fit(x[:TRAIN], y[:TRAIN], **options).predict(x[TRAIN:]))
    return seconds, (for_correlation(np.asarray(predicted).T) * for_correlation(y[TRAIN:].T)).sum(1).mean()


def himalaya(backend):
    """Five folds of consecutive rows: runs held out, as near as makes no difference to the time."""
    from himalaya.backend import set_backend
    from himalaya.kernel_ridge import KernelRidgeCV

    set_backend(backend)
    batches = {"n_targets_batch": 8192, "n_alphas_batch": 5, "n_targets_batch_refit": 8192}
    return score(KernelRidgeCV(ALPHAS, cv=5, fit_intercept=True, solver_params=batches))


ours = {
    "Ridge": score(Ridge(ALPHAS)),
    "Ridge with runs as groups": score(Ridge(ALPHAS), groups=np.arange(TRAIN) // RUN),
}
memory = peak_gb()
peers = {backend: himalaya(backend) for backend in ("numpy", "torch")}
backend = min(peers, key=lambda name: peers[name][0])
for name, (seconds, r) in ours.items():
    note = f"held-out r {r:.4f} against {peers[backend][1]:.4f}; {memory:.1f} GB with the data"
    show(name, seconds, f"himalaya on {backend}", peers[backend][0], note)
