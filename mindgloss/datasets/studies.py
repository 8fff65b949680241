"""Any form of recording, read into one."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.recording import Recording
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import downloaded
from mindgloss.core.plugins import load_plugin
from mindgloss.datasets import betas, bids, bold5000
from mindgloss.datasets.study_folder import read_folder
from mindgloss.datasets.study_params import BetasStudy, BidsStudy, PluginStudy, StudyParams

READERS: dict[str, Callable[[Any], Recording]] = {
    "folder": read_folder,
    "bids": bids.read_bids,
    "betas": betas.read_betas,
    "glmsingle": betas.read_betas,
    "bold5000_rois": bold5000.read_rois,
    "bold5000_betas": bold5000.read_betas,
}


def read_study(params: StudyParams) -> Recording:
    """One person's responses (trials, voxels), without the voxels that are constant or NaN."""
    downloaded(params.path)
    read = READERS.get(params.form, _read_by_plugin)
    recording = read(params).tidied(params.scale, params.only)
    notes = recording.notes | {"simulated": params.simulated, "scaled": params.scale}
    return replace(recording, notes=notes)


def planned_trials(params: StudyParams) -> pd.DataFrame | None:
    """The trials that `read_study` will give, or None if that takes decoding a scan.

    Trials that lie outside their run are still among them, as only the scan tells its length.
    """
    downloaded(params.path)
    if isinstance(params, BidsStudy):
        trials = bids.planned_bids_trials(params)
    elif isinstance(params, BetasStudy):
        trials = betas.planned_betas_trials(params)
    elif isinstance(params, PluginStudy):
        _plugin(params)
        return None
    else:
        return None if params.form == "bold5000_betas" else read_study(params).trials
    # Any responses will do, as only the names and the choice of trials are wanted.
    stand_in = Recording(np.arange(len(trials))[:, None], trials, pd.DataFrame({"roi": [""]}))
    return stand_in.tidied(False, params.only).trials


def _plugin(params: PluginStudy) -> Callable[..., Any]:
    """The plugin's function, which must take the entry's further keys."""
    try:
        read = load_plugin(params.form, "read")
    except InputError as fault:
        raise InputError(f"{fault}; the built-in forms are {listed(READERS)}") from None
    with blaming(f"plugins/{params.form}.py: `read` does not fit its settings", TypeError):
        inspect.signature(read).bind(params.path, **params.model_extra or {})
    return read


def _read_by_plugin(params: PluginStudy) -> Recording:
    recording = _plugin(params)(params.path, **params.model_extra or {})
    where = f"plugins/{params.form}.py"
    if not isinstance(recording, Recording):
        raise InputError(f"{where}: `read` returned a {type(recording).__name__}, not a Recording")
    trials, voxels = recording.trials, recording.voxels
    if np.shape(recording.responses) != (len(trials), len(voxels)):
        raise InputError(
            f"{where}: responses of shape {np.shape(recording.responses)}, "
            f"but {len(trials)} trials and {len(voxels)} voxels"
        )
    if "stimulus" not in trials or trials["stimulus"].isna().any():
        raise InputError(f"{where}: every trial needs a `stimulus`")
    # Elsewhere these are text, but a plugin may well number its runs.
    names = [name for name in ("stimulus", "run", "session", "text", "wnid", "split") if name in trials]
    trials = trials.assign(**{name: trials[name].astype(str).fillna("") for name in names})
    regions = voxels["roi"].astype(str).fillna("") if "roi" in voxels else ""
    return replace(recording, trials=trials, voxels=voxels.assign(roi=regions))
