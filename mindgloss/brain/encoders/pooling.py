"""Voxels share strength: each one's choice of a setting leans on the choices of its neighbours."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array
from scipy.spatial import KDTree
from scipy.special import softmax

from mindgloss.brain.runs import remove_run_means, rows_of_each
from mindgloss.core.arrays import evenly_spaced
from mindgloss.core.ranking import unit

PATCH = 4  # voxels along each side of a neighbourhood
PRIOR_VOXELS = 10  # a pool's prior leans on that of all voxels as if on this many more of its own
ROUNDS = 10  # of expectation maximisation
DOUBT = 0.01  # the share of the first prior that is spread over all settings


def pools_of(regions: np.ndarray, places: np.ndarray | None) -> np.ndarray:
    """Each voxel's pool, counted from 0: its region, else its patch of the grid, else the rest."""
    if places is None:
        return pd.factorize(regions)[0]
    patch = np.unique(places // PATCH, axis=0, return_inverse=True)[1].ravel()
    return pd.factorize(np.where(regions != "", regions, patch.astype(object)))[0]


def redundancy(responses: np.ndarray, pools: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """For each voxel, how many voxels of its pool tell as much as one independent one: (voxels,).

    It is 1 + (size - 1) * their mean squared correlation, beyond what chance gives.
    """
    dimensions = max(len(runs) - len(np.unique(runs)), 2)
    found = np.ones(len(pools))
    for members in rows_of_each(pools):
        sample = evenly_spaced(members[None], at_most=64)[0]
        if len(sample) > 1:
            y = unit(remove_run_means(responses[:, sample], runs).T)
            squared = ((y @ y.T)[np.triu_indices(len(sample), 1)] ** 2).mean()
            found[members] += (len(members) - 1) * max(squared - 1 / dimensions, 0)
    return found


def posterior(
    log_likelihood: np.ndarray, pools: np.ndarray, redundant: np.ndarray, favour_first: float = 0.0
) -> np.ndarray:
    """How probable it is that each setting is the best for each voxel: (voxels, settings).

    log_likelihood: (voxels, settings). pools, redundant: (voxels,).
    favour_first: the first setting counts as if this many independent voxels had chosen it.

    The prior of each pool is learned from its voxels (empirical Bayes). It starts from the setting
    that suits the whole pool, and a voxel leaves that only as far as its own data call for it.
    """
    members = csr_array((1 / redundant, (pools, np.arange(len(pools)))))
    in_common = members @ log_likelihood
    in_common += PRIOR_VOXELS * in_common.sum(0) / max(members.sum(), PRIOR_VOXELS)
    in_common[:, 0] += np.log1p(favour_first)
    prior = softmax(in_common, axis=1) + DOUBT / log_likelihood.shape[1]
    likelihood = softmax(log_likelihood, axis=1)
    for _ in range(ROUNDS):
        found = likelihood * prior[pools]
        found /= found.sum(1, keepdims=True)
        votes = members @ found
        overall = votes.sum(0)
        overall[0] += favour_first
        prior = votes + PRIOR_VOXELS * overall / overall.sum()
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
