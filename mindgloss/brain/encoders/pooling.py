"""Voxels share strength: each one's choice of a setting leans on the choices of its neighbours."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array
from scipy.spatial import KDTree

PATCH = 4  # voxels along each side of a neighbourhood
PRIOR_VOXELS = 10  # a pool's prior leans on that of all voxels as if on this many more of its own
ROUNDS = 10  # of expectation maximisation
TEMPER = 0.5  # held-out errors of one trial depend on the others, so each counts as half


def pools_of(regions: np.ndarray, places: np.ndarray | None) -> np.ndarray:
    """Each voxel's pool, counted from 0: its region, else its patch of the grid, else the rest."""
    if places is None:
        return pd.factorize(regions)[0]
    patch = np.unique(places // PATCH, axis=0, return_inverse=True)[1].ravel()
    return pd.factorize(np.where(regions != "", regions, patch.astype(object)))[0]


def posterior(errors: np.ndarray, trials: int, pools: np.ndarray) -> np.ndarray:
    """How probable it is that each setting is the best for each voxel: (voxels, settings).

    errors: (settings, voxels), held-out mean squared errors over this many `trials`.

    The likelihood is Gaussian, error ** (-trials / 2). The prior of each pool is learned from its
    voxels (empirical Bayes), so it is sharp where they agree and flat where they do not.
    """
    log_errors = np.log(np.maximum(errors.T, 1e-30), dtype=np.float64)
    likelihood = np.exp(-TEMPER * trials / 2 * (log_errors - log_errors.min(1, keepdims=True)))
    members = csr_array((np.ones(len(pools)), (pools, np.arange(len(pools)))))
    found = likelihood / likelihood.sum(1, keepdims=True)
    for _ in range(ROUNDS):
        prior = members @ found + PRIOR_VOXELS * found.mean(0)
        found = likelihood * prior[pools]
        found /= found.sum(1, keepdims=True)
    return found


def smoothing(places: np.ndarray, share: float) -> csr_array:
    """(voxels, voxels): `responses @ smoothing` mixes each voxel with the up to 26 that touch it."""
    first, second = KDTree(places).query_pairs(1, p=np.inf, output_type="ndarray").T
    pairs = np.r_[first, second], np.r_[second, first]
    touching = csr_array((np.ones(2 * len(first)), pairs), shape=(len(places), len(places)))
    count = touching.sum(1)[:, None]
    own_share = np.where(count, 1 - share, 1)
    mix = touching * (share / np.maximum(count, 1)) + eye_array(len(places)) * own_share
    return csr_array(mix.T, dtype=np.float32)
