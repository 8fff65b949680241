"""An encoder's scores on a design."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import Spaces, rows_of
from mindgloss.brain.design import Design
from mindgloss.brain.encoder import VoxelEncoder, Voxels
from mindgloss.brain.encoding import encode_folds
from mindgloss.brain.encoding_params import EncoderParams, EncodingParams
from mindgloss.brain.inference import ENOUGH_REFITS, why_untested
from mindgloss.brain.voxel_scores import encoding_metrics, trial_shares, voxel_table


@dataclass(frozen=True, repr=False)
class EncoderEvaluation:
    """What `evaluate_encoder` gives."""

    metrics: dict[str, Any]  # as in the metrics file
    items: pd.DataFrame  # a row for each voxel
    model: VoxelEncoder  # for new stimuli
    null: np.ndarray  # (orders, voxels): r in each order of the null
    trials: pd.DataFrame  # a row for each test trial, with its share of each mean r
    predictions: np.ndarray  # (test trials, voxels)

    def __repr__(self) -> str:
        return f"EncoderEvaluation({ {key: value for key, value in self.metrics.items() if key != 'details'} })"


def score_encoder(
    design: Design, spaces: Spaces, params: EncodingParams, regions: np.ndarray, places: np.ndarray | None
) -> EncoderEvaluation:
    """Cross-validate the voxels' models beside their null. regions and places: each voxel's."""
    refits = max(params.permutations, ENOUGH_REFITS)
    nulls = design.nulls(refits)
    reason = why_untested(len(nulls), refits)
    found = encode_folds(design, nulls, spaces, Voxels(len(regions), regions, places, params.neighbours), params)
    table = voxel_table(found, design, list(spaces), params.fdr, reason)
    trials = trial_shares(found, design, list(spaces), regions)
    metrics = encoding_metrics(found, table, trials["r_mean"].to_numpy(), design, list(spaces), regions, reason)

    rows = design.final_rows
    model = VoxelEncoder(**params.model_dump(include=set(EncoderParams.model_fields)))
    model.fit(
        rows_of(spaces, rows), design.responses_of(rows), design.runs[rows], regions, design.stimuli[rows], places
    )
    return EncoderEvaluation(metrics, table, model, found.null, trials, found.predicted)
