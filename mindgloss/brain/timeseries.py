"""From one run's time series to a response for each trial."""

import warnings

import numpy as np
import pandas as pd
from nilearn.signal import clean

from mindgloss.brain.timing import Timing, volume_at


def trial_responses(
    series: np.ndarray, events: pd.DataFrame, tr: float, start: float, timing: Timing, confounds: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The responses (trials inside the run, voxels), and which events those trials are."""
    onsets = events["onset"].to_numpy()
    begin, end = timing.window if timing.response == "window" else (timing.delay, timing.delay)
    first = volume_at(onsets + begin, tr, start)
    last = np.maximum(volume_at(onsets + end, tr, start), first + 1)
    inside = (first >= 0) & (last <= len(series))
    broken = ~np.isfinite(series).all(0) | (series == series[0]).all(0)
    series[:, broken] = 0
    if timing.response == "glm":
        responses = _betas(series, events[inside], start + tr * np.arange(len(series)), timing, confounds)
    else:
        # Centred first, as float32 loses the signal under a large baseline.
        series = clean(
            series - series.mean(0), detrend=timing.detrend, standardize=None, confounds=confounds, filter=False
        )
        spans = zip(first[inside], last[inside], strict=True)
        responses = np.array([series[a:b].mean(0) for a, b in spans], np.float32).reshape(-1, series.shape[1])
    responses[:, broken] = np.nan
    return responses, inside


def _betas(
    series: np.ndarray, events: pd.DataFrame, times: np.ndarray, timing: Timing, confounds: np.ndarray | None
) -> np.ndarray:
    """Least squares with a regressor for each trial, fitted together with the drift and the confounds."""
    from nilearn.glm.first_level import make_first_level_design_matrix

    names = [f"trial{number}" for number in range(len(events))]
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of events without a duration
        design = make_first_level_design_matrix(
            times,
            events[["onset", "duration"]].assign(trial_type=names),
            hrf_model="spm",
            drift_model="polynomial" if timing.detrend else None,
            add_regs=confounds,
        )
    betas = np.linalg.pinv(design.to_numpy())[design.columns.get_indexer(names)]
    return betas.astype(np.float32) @ (series - series.mean(0))
