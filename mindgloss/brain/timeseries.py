"""From one run's time series to a response for each trial."""

import numpy as np
import pandas as pd

from mindgloss.brain.timing import JITTER, Timing, volume_at
from mindgloss.core.errors import InputError

REACH = 2.0  # seconds; how far a volume may stand in for a time within a pause of the scanner
OVERSAMPLING = 50  # steps a volume, on which an event is convolved


def trial_responses(
    series: np.ndarray,
    events: pd.DataFrame,
    times: np.ndarray,
    timing: Timing,
    confounds: np.ndarray | None = None,
    usable: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The responses (trials that were measured, voxels), and which events those trials are.

    `series` is (volumes, voxels), `times` (volumes,) in seconds on the events' clock, and
    `confounds` (volumes, confounds). Volumes that are not `usable` take no part in any step.
    """
    from nilearn.signal import clean

    usable = np.ones(len(series), bool) if usable is None else usable
    taken, within_run = _volumes_of_trials(events["onset"].to_numpy(), times, timing)
    taken = taken[:, usable]
    measured = within_run & taken.any(1)
    nuisance = _nuisance(times, timing, confounds)[usable]
    if len(nuisance) <= nuisance.shape[1] + 1:
        raise InputError(f"{len(nuisance)} usable volumes are too few for {nuisance.shape[1]} confounds")
    series = series[usable]
    broken = ~np.isfinite(series).all(0) | (series == series[0]).all(0)
    series[:, broken] = 0
    series -= series.mean(0)  # first, as float32 loses the signal under a large baseline
    if timing.response == "glm":
        # A trial that is left out for its unusable volumes still has a response to account for.
        regressors = _trial_regressors(events[within_run], times)[usable]
        design = np.column_stack([regressors, nuisance, np.ones(len(series))])
        weights = np.linalg.pinv(design)[np.flatnonzero(measured[within_run])]
    else:
        if nuisance.size:
            series = clean(series, detrend=False, standardize=None, confounds=nuisance, filter=False)
        weights = taken[measured] / taken[measured].sum(1, keepdims=True)
    responses = weights.astype(np.float32) @ series.astype(np.float32, copy=False)
    responses[:, broken] = np.nan
    return responses, measured


def _volumes_of_trials(onsets: np.ndarray, times: np.ndarray, timing: Timing) -> tuple[np.ndarray, np.ndarray]:
    """(trials, volumes) of bool: each trial's volumes. And which trials lie within the run."""
    begin, end = timing.window if timing.response == "window" else (timing.delay, timing.delay)
    step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
    first = volume_at(onsets + begin, times, step)
    last = np.maximum(volume_at(onsets + end, times, step), first + 1)
    numbers = np.arange(len(times))
    taken = (numbers >= first[:, None]) & (numbers < last[:, None])
    if timing.response != "glm":
        lags, reach = times - onsets[:, None], max(REACH, (0.5 + 2 * JITTER) * step)
        taken &= (lags >= begin - reach) & (lags <= end + reach)
    return taken, (first >= 0) & (last <= len(times))


def _nuisance(times: np.ndarray, timing: Timing, confounds: np.ndarray | None) -> np.ndarray:
    """(volumes, regressors): the linear drift and the confounds, each centred."""
    columns = [np.empty((len(times), 0))]
    if timing.detrend:
        columns.append(times[:, None] / len(times))
    if confounds is not None:
        columns.append(confounds)
    nuisance = np.hstack(columns)
    return nuisance - nuisance.mean(0)


def _trial_regressors(events: pd.DataFrame, times: np.ndarray) -> np.ndarray:
    """(volumes, trials): each trial convolved with SPM's haemodynamic response."""
    from nilearn.glm.first_level import compute_regressor

    # nilearn takes volumes to be evenly spaced, so uneven ones are read off a finer even clock.
    gaps = np.diff(times)
    clock = times if np.ptp(gaps) < 1e-6 else np.arange(times[0], times[-1] + 0.5, 0.5)
    tick = (clock[1] - clock[0]) / OVERSAMPLING
    regressors = np.empty((len(times), len(events)))
    for trial, (onset, duration) in enumerate(events[["onset", "duration"]].to_numpy()):
        # An impulse lasts one tick. As in SPM it gets the area of an event of one second, which
        # keeps its beta on the scale of the others.
        height = 1.0 if duration > 0 else 1 / tick
        event = np.array([[onset], [duration], [height]])
        regressor, _ = compute_regressor(event, "spm", clock, oversampling=OVERSAMPLING)
        regressors[:, trial] = np.interp(times, clock, regressor[:, 0])
    return regressors
