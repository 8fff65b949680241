"""A BIDS study whose events name the stimulus. One run is in memory at a time."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.brain.recording import Recording
from mindgloss.brain.timeseries import trial_responses
from mindgloss.brain.volumes import Mask, header_tr, union
from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded
from mindgloss.core.progress import track
from mindgloss.core.sheets import numbers, read_sheet
from mindgloss.datasets.bids_layout import BOLD, CONFOUNDS, MASKS, Key, anatomy, entities, find_runs, run_name, sidecar
from mindgloss.datasets.regions import read_regions
from mindgloss.datasets.study_params import BidsStudy

USUAL_CONFOUNDS = (  # in fMRIPrep's new names and in its old ones
    ["trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z", "csf", "white_matter"],
    ["X", "Y", "Z", "RotX", "RotY", "RotZ", "CSF", "WhiteMatter"],
)
FIRST_CORTEX_LABEL = 1000  # in FreeSurfer's aparc+aseg


def read_events(path: Path, column: str) -> pd.DataFrame:
    """Events that name no stimulus, such as button presses, are no trials."""
    sheet = read_sheet(path, ["onset", column])
    sheet = sheet[sheet[column.lower()] != ""]
    names, blank = sheet[column.lower()], pd.Series("", sheet.index, str)
    events = {
        "onset": numbers(sheet, "onset", path),
        "duration": numbers(sheet, "duration", path, missing=0) if "duration" in sheet else 0.0,
        "stimulus": names,
        "repeated": sheet.get("imgtype", blank).str.startswith("rep_"),
        **{name: sheet.get(name, blank).str.lower() for name in ("wnid", "split")},
    }
    return pd.DataFrame(events).sort_values("onset", kind="stable")


def read_confounds(path: Path, columns: list[str] | None, volumes: int) -> np.ndarray:
    if columns is None:
        columns = USUAL_CONFOUNDS[path.name.endswith("_confounds.tsv")]
    sheet = read_sheet(path, columns)
    if len(sheet) != volumes:
        raise InputError(f"{path}: {len(sheet)} rows, but the run has {volumes} volumes")
    return np.column_stack([numbers(sheet, column, path, missing=0) for column in columns])


def paired_runs(params: BidsStudy) -> dict[Key, tuple[Path, Path, Path | None]]:
    """Each run's events, volumes and confounds."""
    root = params.path / (params.derivatives or "")
    if not root.is_dir():
        raise InputError(f"{root}: no such folder; `derivatives: null` reads the runs beside the events")
    files = {"events": find_runs(params.path, params, r"_events\.tsv$"), "volumes": find_runs(root, params, BOLD)}
    confounds = {} if params.confounds == [] else find_runs(root, params, CONFOUNDS)
    if confounds or params.confounds:
        files["confounds"] = confounds
    runs = {key: None for found in files.values() for key in found}
    if not runs:
        raise InputError(f"{params.path}: subject {params.subject} has no run of task {params.task}")
    for what, found in files.items():
        if gaps := [run_name(key) for key in runs if key not in found]:
            raise InputError(f"{params.path}: subject {params.subject} has no {what} for {listed(gaps)}")
    return {key: (files["events"][key], files["volumes"][key], confounds.get(key)) for key in runs}


def _mask(params: BidsStudy, regions: dict[str, Mask]) -> Mask:
    if params.mask == "regions":
        return union(regions)
    if params.mask not in MASKS:
        return Mask.load(params.path / params.mask)
    found = find_runs(params.path / (params.derivatives or ""), params, MASKS[params.mask])
    if not found:
        raise InputError(f"{params.path}: fMRIPrep's file for `mask: {params.mask}` is missing; name a mask file")
    mask = Mask.load(next(iter(found.values())))
    return replace(mask, values=mask.values >= FIRST_CORTEX_LABEL) if params.mask == "cortex" else mask


def run_clock(bold: Path, events: Path, params: BidsStudy) -> tuple[float, float]:
    """The TR, and the time on the events' clock at which the file's first volume was taken."""
    fields = sidecar(bold, events, params)
    tr = fields.get("RepetitionTime") or params.tr or header_tr(bold)
    if not isinstance(tr, int | float) or not 0 < tr < 30:
        raise InputError(f"{bold}: its TR is {tr or 'stated nowhere'}; give RepetitionTime, in seconds, in a sidecar")
    reference = fields.get("StartTime", 0) if params.slice_time_ref is None else params.slice_time_ref * tr
    return tr, reference + params.dropped_volumes * tr


def planned_bids_trials(params: BidsStudy) -> pd.DataFrame:
    """Every run's events, after a check of its files and its clock."""
    trials = []
    for key, (events, bold, _) in paired_runs(params).items():
        run_clock(downloaded(bold), events, params)
        trials.append(read_events(events, params.stimulus_column).assign(run=run_name(key)))
    return pd.concat(trials)


def read_bids(params: BidsStudy) -> Recording:
    runs = paired_runs(params)
    regions = read_regions(params.path, params.regions)
    mask = _mask(params, regions)
    # The small files first, so that a fault in the last one does not wait for every run to be read.
    plans = [
        (read_events(events, params.stimulus_column), run_clock(bold, events, params))
        for events, bold, _ in runs.values()
    ]
    responses, trials, late = [], [], 0
    for (key, (_, bold, table)), (events, clock) in zip(track(runs.items(), "Reading runs"), plans, strict=True):
        series = mask.series(bold)
        confounds = read_confounds(table, params.confounds, len(series)) if table else None
        rows, inside = trial_responses(series, events, *clock, params, confounds)
        if not inside.any():
            raise InputError(
                f"{bold}: none of its {len(events)} trials lies within the run; are the onsets in seconds?"
            )
        responses.append(rows)
        trials.append(events[inside].assign(run=run_name(key)))
        late += int((~inside).sum())
    space = entities(bold).get("space", "")
    own = anatomy(params.path / params.derivatives, params.subject) if params.derivatives and space == "T1w" else {}
    notes = mask.grid(space.startswith("MNI")) | {"trials_left_out": late}
    return Recording(np.concatenate(responses), pd.concat(trials), mask.voxels(regions), notes, own)
