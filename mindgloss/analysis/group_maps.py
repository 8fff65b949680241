"""The map of a group whose people share a standard space."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.analysis.people import ENOUGH_PEOPLE, sign_flip_p
from mindgloss.brain.inference import ENOUGH_REFITS
from mindgloss.brain.maps import write_maps
from mindgloss.brain.recording import Recording
from mindgloss.brain.spaces import shared_columns
from mindgloss.brain.voxel_scores import voxel_significance
from mindgloss.core.tables import write_table


def group_voxels(r: np.ndarray, null: np.ndarray, level: float) -> tuple[pd.DataFrame, str]:
    """Each voxel's scores, and the test that `significant` follows.

    r: (people, voxels). null: (people, orders, voxels).

    `p_corrected` takes people as the unit, and holds the chance of any false voxel at `level`.
    Few people cannot reach it, so `q` decides for them: it speaks of these people alone.
    """
    table = pd.DataFrame({"r": r.mean(0), "p_corrected": sign_flip_p(r - null.mean(1))})
    table["q"] = voxel_significance(r.mean(0), null.mean(0), level)[1]
    if len(r) >= ENOUGH_PEOPLE:
        return table.assign(significant=table["p_corrected"] <= level), "over people, family-wise error"
    return table.assign(significant=table["q"] <= level), "in these people only, false-discovery rate"


def write_group_map(
    recordings: Sequence[Recording], voxels: Sequence[pd.DataFrame], level: float, pictures: bool, folder: Path
) -> dict[str, Any]:
    """Write the map of each person's table of `voxels`. Gives the entry of `details` that tells of it."""
    columns = shared_columns(*recordings)
    if columns is None or not len(columns[0]):
        return {"measure": "map", "reason": "the people share no voxels in a standard space"}
    shared = [table.iloc[own] for table, own in zip(voxels, columns, strict=True)]
    nulls = [np.stack(table["null"]).T for table in shared]
    orders = min(map(len, nulls))
    if orders < ENOUGH_REFITS:
        return {"measure": "map", "reason": "a person's design is too small to test"}
    r = np.array([table["r"] for table in shared])
    scores, test = group_voxels(r, np.array([null[:orders] for null in nulls]), level)
    places = recordings[0].voxels.iloc[columns[0]].reset_index(drop=True)
    write_table(places.join(scores), folder / "voxels.parquet")
    common = replace(recordings[0], voxels=places, anatomy={})
    write_maps(scores, common, folder, pictures, f"Mean held-out r of {len(r)} people, significant {test}")
    significant = float(scores["significant"].mean())
    return {"measure": "map", "voxels": len(scores), "significant": significant, "test": test, "level": level}
