"""The pipeline's protocol on a notebook's arrays: decoding, encoding and similarity."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import (
    Spaces,
    as_labels,
    as_matrix,
    as_regions,
    as_spaces,
    check_trials,
    stimulus_numbers,
)
from mindgloss.brain.decoder_scores import DecoderEvaluation, score_decoder
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design import Design
from mindgloss.brain.encoder_scores import EncoderEvaluation, score_encoder
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.similarity import SimilarityEvaluation, score_similarity
from mindgloss.brain.splits import SplitParams
from mindgloss.core.schema import validated
from mindgloss.core.stimuli import same_stimuli


def evaluate_decoder(
    responses: Any,
    features: Any,
    stimuli: Any = None,
    runs: Any = None,
    regions: Any = None,
    split: Any = None,
    kind: str = "encoder",
    **settings: Any,
) -> DecoderEvaluation:
    """Cross-validate a decoder, and test it against shifted refits.

    responses: (trials, voxels), in the order of acquisition.
    features: (trials, width), or a dict of such arrays, one for each feature space.
    stimuli: a label for each trial, the same for repeats. By default, equal features are repeats.
    runs: a label for each trial. Whole runs are held out; without any, stretches of trials.
    regions: a label for each voxel. Each region is also decoded alone.
    split: a method's name, a dict like `split` in params.yaml, or "train", "val" or "test" for
        each trial.
    kind, settings: as for `BrainDecoder`, and `refits`, `shuffle` and `by_region`.

    The result has `metrics`, a dict with `pairwise`, `pairwise_low`, `pairwise_high`, `top_1`,
    `top_1_chance` and `p`; `items`, a DataFrame of the test trials; and `model`, a `BrainDecoder`.

    >>> evaluate_decoder(responses, features, stimuli=names, runs=runs).metrics["pairwise"]
    """
    params = validated(DecoderParams, {"kind": kind, **settings}, "", "evaluate_decoder")
    design, spaces = design_and_spaces(responses, features, stimuli, runs, split)
    return score_decoder(design, spaces, params, as_regions(regions, design.responses.shape[1]))


def evaluate_encoder(
    responses: Any,
    features: Any,
    stimuli: Any = None,
    runs: Any = None,
    regions: Any = None,
    split: Any = None,
    places: Any = None,
    **settings: Any,
) -> EncoderEvaluation:
    """Cross-validate a model for each voxel, and test it against shifted refits.

    The first six arguments are those of `evaluate_decoder`.
    places: (voxels, 3), each voxel's indices on its grid.
    settings: as for `VoxelEncoder`, and `permutations`, `fdr` and `partition`.

    The result has `metrics`, a dict with `r_mean`, `r_mean_shuffled`, `significant` and `p`;
    `items`, a DataFrame of the voxels; and `model`, a `VoxelEncoder`.

    >>> evaluate_encoder(responses, layers, stimuli=names, runs=runs).items["r"]
    """
    params = validated(EncodingParams, settings, "", "evaluate_encoder")
    design, spaces = design_and_spaces(responses, features, stimuli, runs, split)
    return score_encoder(design, spaces, params, as_regions(regions, design.responses.shape[1]), places)


def evaluate_similarity(
    responses: Any, features: Any, stimuli: Any = None, runs: Any = None, regions: Any = None
) -> SimilarityEvaluation:
    """Representational similarity by region and feature space, tested against shifted responses.

    The arguments are those of `evaluate_decoder`.

    The result has `metrics`, a dict with `rho`, `rho_low`, `rho_high` and `p`, and each region and
    space under `details`; and `distances`, a DataFrame with a row for each pair of stimuli.

    >>> evaluate_similarity(responses, layers, stimuli=names, runs=runs).metrics["rho"]
    """
    design, spaces = design_and_spaces(responses, features, stimuli, runs, None)
    return score_similarity(design, spaces, as_regions(regions, design.responses.shape[1]))


def design_and_spaces(responses: Any, features: Any, stimuli: Any, runs: Any, split: Any) -> tuple[Design, Spaces]:
    """The arguments of `evaluate_decoder`, checked and dealt into folds."""
    matrix, spaces = as_matrix(responses, "responses"), as_spaces(features)
    check_trials(matrix, spaces)
    count = len(matrix)
    roles = None
    if isinstance(split, str):
        split = {"method": split}
    elif split is not None and not isinstance(split, Mapping):
        roles, split = split, None
    if stimuli is None:
        stimuli = stimulus_numbers(spaces)
    names = pd.Series(same_stimuli(as_labels(stimuli, count, "stimuli", "trials")))
    trials = {
        "trial": np.arange(count),
        "stimulus": names,
        "run": as_labels(runs, count, "runs", "trials"),
        "split": as_labels(roles, count, "split", "trials", may_lack=True),
        "repeated": names.duplicated(keep=False),
    }
    params = validated(SplitParams, split or {}, "", "split")
    return Design.of(matrix, pd.DataFrame(trials), params), spaces
