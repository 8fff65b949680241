"""From each voxel's held-out r to significance, a noise ceiling and a table by region."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from mindgloss.brain.recording import Recording

LEAST_REPEATS = 10  # showings beyond each picture's first


def noise_ceiling(responses: np.ndarray, stimuli: pd.Series) -> np.ndarray | None:
    """The r that a perfect model would reach on single trials, from how a picture's repeats differ."""
    repeats = [rows for rows in stimuli.groupby(stimuli).indices.values() if len(rows) > 1]
    freedom = sum(len(rows) - 1 for rows in repeats)
    if freedom < LEAST_REPEATS:
        return None
    noise = sum(responses[rows].var(0) * len(rows) for rows in repeats) / freedom
    return np.sqrt((1 - noise / responses.var(0, ddof=1)).clip(0))


def score_voxels(
    table: pd.DataFrame, null: np.ndarray, recording: Recording, fdr: float
) -> tuple[dict[str, Any], pd.DataFrame]:
    r, pooled = table["r"].to_numpy(), np.sort(null, axis=None)
    layers = [column for column in table if column.startswith("r_")]
    p = (1 + len(pooled) - np.searchsorted(pooled, r)) / (1 + len(pooled))
    q = false_discovery_control(p)
    table = table.assign(scaled=(r - r.min()) / max(np.ptp(r), 1e-12), p=p, q=q, significant=q <= fdr)
    if (ceiling := noise_ceiling(recording.responses, recording.trials["stimulus"])) is not None:
        table["ceiling"] = ceiling

    def region(name: str, rows: np.ndarray) -> dict[str, Any]:
        part = table.iloc[rows]
        return {
            "measure": "region",
            "region": name,
            "voxels": len(part),
            "r_mean": float(part["r"].mean()),
            "r_mean_shuffled": float(null[:, rows].mean()),
            "significant": float(part["significant"].mean()),
            "ceiling": None if ceiling is None else float(part["ceiling"].mean()),
            "layer": part["layer"].mode()[0],
            "by_layer": {column.removeprefix("r_"): float(part[column].mean()) for column in layers},
        }

    details = [region(*item) for item in [("all", np.arange(len(r))), *recording.regions().items()]]
    return {key: details[0][key] for key in ("r_mean", "r_mean_shuffled", "significant")} | {"details": details}, table
