"""The joint encoder against its best single feature space, on simulated data of several kinds."""

import numpy as np

from benchmarks.simulated import autocorrelated
from mindgloss import VoxelEncoder
from mindgloss.core.ranking import for_correlation
from mindgloss.core.scaling import zscored

VOXELS, TEST, RUNS = 300, 600, 6
# For each kind: the spaces' widths, how much they overlap, and which of them drive a voxel
KINDS = {
    "one space drives all": ([20, 100, 100, 400], 0.0, "first"),
    "one wide space drives all": ([400, 20, 100, 100], 0.0, "first"),
    "one of eight drives all": ([50] * 8, 0.0, "first"),
    "one of four similar layers": ([200] * 4, 0.8, "first"),
    "a space for each region": ([50] * 4, 0.3, "by region"),
    "a space for each voxel": ([50] * 4, 0.3, "by voxel"),
    "all spaces together": ([50] * 4, 0.3, "all"),
    "one space, in a tenth of the voxels": ([50] * 4, 0.0, "sparse"),
    "similar layers, shared tuning and noise": ([200] * 8, 0.8, "shared"),
    "slow noise, and a slow idle space": ([50] * 4, 0.0, "slow"),
}


def simulated(widths, overlap, drive, trials, signal, seed):
    """The feature spaces, the responses and each voxel's region."""
    rng = np.random.default_rng(seed)
    rows = trials + TEST
    common = rng.standard_normal((rows, max(widths)))
    spaces = []
    for width in widths:
        mixed = overlap**0.5 * common[:, :width] + (1 - overlap) ** 0.5 * rng.standard_normal((rows, width))
        spaces.append(mixed / np.arange(1, width + 1) ** 0.5 @ rng.standard_normal((width, width)))
    noise = rng.standard_normal((rows, VOXELS))
    if drive == "slow":
        noise, spaces[1] = autocorrelated(rng, 0.6, noise.shape), autocorrelated(rng, 0.9, spaces[1].shape)
    regions = np.arange(VOXELS) % len(widths)
    alone = np.eye(len(widths))
    shares = {
        "first": alone[np.zeros(VOXELS, int)],
        "shared": alone[np.zeros(VOXELS, int)],
        "slow": alone[np.zeros(VOXELS, int)],
        "sparse": alone[0] * (np.arange(VOXELS) < VOXELS // 10)[:, None],
        "by region": alone[regions],
        "by voxel": alone[rng.integers(len(widths), size=VOXELS)],
        "all": np.full((VOXELS, len(widths)), 1 / len(widths)),
    }[drive]
    driven = sum(
        zscored(space @ rng.standard_normal((space.shape[1], VOXELS))) * share**0.5
        for space, share in zip(spaces, shares.T, strict=True)
    )
    if drive == "shared":  # a few patterns carry most of each
        patterns = rng.standard_normal((2, 20, VOXELS)) / np.arange(1, 21)[:, None]
        driven = zscored(driven[:, :20] @ patterns[0])
        noise = (noise + zscored(rng.standard_normal((rows, 20)) @ patterns[1])) / 2**0.5
    return spaces, signal * driven + noise, regions


def held_out_r(spaces, responses, regions):
    """Fit on all rows but the last `TEST`, and give the voxels' mean r on those."""
    train, test = slice(-TEST), slice(-TEST, None)
    runs = np.arange(len(responses) - TEST) * RUNS // (len(responses) - TEST)
    model = VoxelEncoder().fit({n: x[train] for n, x in enumerate(spaces)}, responses[train], runs, regions)
    predicted = model.predict({n: x[test] for n, x in enumerate(spaces)})
    return (for_correlation(predicted.T) * for_correlation(responses[test].T)).sum(1).mean()


def main():
    print("Simulated: the joint model's mean r minus that of the best single space")
    for name, kind in KINDS.items():
        gains = []
        for trials, signal in [(72, 0.4), (72, 1.0), (300, 0.2), (300, 0.6)]:
            spaces, responses, regions = simulated(*kind, trials, signal, seed=trials)
            best = max(held_out_r([space], responses, regions) for space in spaces)
            gains.append(f"{held_out_r(spaces, responses, regions) - best:+.3f} (of {best:.2f})")
        print(f"{name:40}", *gains, flush=True)


if __name__ == "__main__":
    main()
