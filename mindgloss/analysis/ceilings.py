"""Noise ceilings from several people who were shown the same stimuli."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from mindgloss.brain.cleaning import columns_of_regions
from mindgloss.brain.design import Design
from mindgloss.brain.encoder import Voxels
from mindgloss.brain.encoding import encode_folds
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.similarity import ceiling_between_people
from mindgloss.core.arrays import evenly_spaced

LEAST_PAIRS = 10
MOSTLY = 0.9  # the share of each person's trials whose stimulus everyone saw
MOST_VOXELS = 2000  # of each other person


def similarity_ceilings(distances: Sequence[pd.DataFrame]) -> dict[str, tuple[float, float]]:
    """The lower and upper bound for each region, on the pairs of stimuli that everyone has."""
    tables = [table.set_index(["first", "second"]) for table in distances]
    pairs = reduce(pd.Index.intersection, [table.index for table in tables])
    regions = reduce(pd.Index.intersection, [table.columns for table in tables])
    if len(pairs) < LEAST_PAIRS:
        return {}
    shared = [table.loc[pairs] for table in tables]
    return {region: ceiling_between_people([table[region].to_numpy() for table in shared]) for region in regions}


def encoding_ceilings(designs: Sequence[Design], regions: Sequence[np.ndarray]) -> dict[str, float]:
    """For each region, the mean r with which the other people's responses predict a person's.

    It has the folds and the averaging of the features' model, and needs no common space. The
    others are noisy too, so it is a lower bound: a good model may pass it.
    """
    shown = [design.trials["stimulus"] for design in designs]
    common = reduce(np.intersect1d, shown)
    if min(stimuli.isin(common).mean() for stimuli in shown) < MOSTLY:
        return {}
    by_stimulus = [
        pd.DataFrame(evenly_spaced(design.responses, MOST_VOXELS)).groupby(stimuli.to_numpy()).mean()
        for design, stimuli in zip(designs, shown, strict=True)
    ]
    found = []
    for person, design in enumerate(designs):
        others = pd.concat(by_stimulus[:person] + by_stimulus[person + 1 :], axis=1)
        features = others.reindex(shown[person]).fillna(others.mean().mean()).to_numpy(np.float32)
        voxels = Voxels(len(regions[person]), regions[person], None, 0.0)
        r = encode_folds(design, [], {"others": features}, voxels, EncodingParams()).joint.r()
        found.append(
            {"all": r.mean()} | {name: r[own].mean() for name, own in columns_of_regions(regions[person]).items()}
        )
    return pd.DataFrame(found).mean().to_dict()
