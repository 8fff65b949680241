"""A BIDS study whose events name the stimulus. One run's scan is in memory at a time."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.recording import Recording
from mindgloss.brain.surfaces import geometry_of
from mindgloss.brain.timeseries import trial_responses
from mindgloss.brain.volumes import header_tr
from mindgloss.core.errors import InputError, listed
from mindgloss.core.progress import track
from mindgloss.core.sheets import filled, numbers, read_sheet, without_errors
from mindgloss.datasets.bids_index import PersonIndex
from mindgloss.datasets.bids_layout import VOLUMES, Run, find_runs, index_person
from mindgloss.datasets.confounds import read_confounds
from mindgloss.datasets.fmriprep import FMRIPREP_MASKS, anatomy, fmriprep_mask, required_mask_files
from mindgloss.datasets.regions import Masker
from mindgloss.datasets.study_params import BidsStudy

LONGEST_TR = 30  # seconds; a larger number is in another unit


def read_events(
    path: Path, column: str | None = None, text_column: str = "text", durations: bool = False
) -> pd.DataFrame:
    """A run's trials by their onset. Events that name no stimulus, such as presses, are no trials.

    Without a `column`, the stimulus is `stim_file`, or failing that the text.
    """
    text_column = text_column.lower()
    candidates = [column.lower()] if column else ["stim_file", text_column]
    used = [*candidates, text_column, "duration", "wnid", "split"]
    sheet = read_sheet(path, ["onset"], optional=used)
    named = [name for name in candidates if name in sheet and (sheet[name] != "").any()]
    if not named:
        raise InputError(
            f"{path}: no event has a {' or '.join(candidates)}; "
            f"set `stimulus_column` or `text_column` to one of {listed(sheet.columns, 20)}"
        )
    sheet = sheet[sheet[named[0]] != ""]
    events = pd.DataFrame({"stimulus": filled(sheet, named[0], path)})
    events["onset"] = numbers(sheet, "onset", path)
    if durations:
        events["duration"] = _durations(sheet, path)
    if text_column in sheet:
        events["text"] = without_errors(sheet, text_column, path)
    blank = pd.Series("", sheet.index, str)
    events["repeated"] = sheet.get("imgtype", blank).str.startswith("rep_")  # BOLD5000's mark
    for name in ("wnid", "split"):
        events[name] = without_errors(sheet, name, path).str.lower() if name in sheet else blank
    return events.sort_values("onset", kind="stable")


def _durations(sheet: pd.DataFrame, path: Path) -> np.ndarray:
    """Trials without any durations are impulses; a duration that only some lack is not guessed."""
    if "duration" not in sheet or (sheet["duration"] == "").all():
        return np.zeros(len(sheet))
    durations = numbers(sheet, "duration", path)
    if (durations < 0).any():
        raise InputError(f"{path}, line {sheet.index[durations < 0][0]}: duration is negative")
    return durations


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and bool(np.isfinite(value))


def volume_times(run: Run, params: BidsStudy, volumes: int | None = None) -> np.ndarray:
    """When each volume was taken, on the events' clock. Without `volumes`, only a check."""
    path, fields, dropped = run.scan.path, run.sidecar, params.dropped_volumes
    tr: Any
    if (stated := fields.get("VolumeTiming")) is not None:
        valid = isinstance(stated, list) and len(stated) > 1 and all(map(_is_number, stated))
        if not valid or (np.diff(stated) <= 0).any():
            raise InputError(f"{path}: its sidecar's VolumeTiming is not a rising list of seconds")
        if volumes is not None and len(stated) != volumes + dropped:
            counts = f"{volumes} volumes" + (f" and {dropped} dropped ones" if dropped else "")
            raise InputError(f"{path}: {counts}, but its VolumeTiming lists {len(stated)}")
        starts, tr = np.array(stated[dropped:], float), float(np.diff(stated).min())
    else:
        tr = fields.get("RepetitionTime") or params.tr
        if not tr and run.scan.extension in VOLUMES:
            tr = header_tr(path)
        if not _is_number(tr) or not 0 < tr < LONGEST_TR:
            raise InputError(
                f"{path}: its TR is {tr or 'stated nowhere'}; give RepetitionTime, in seconds, in a sidecar"
            )
        starts = tr * (dropped + np.arange(volumes or 0, dtype=float))
    if params.slice_time_ref is not None:
        return starts + params.slice_time_ref * tr
    if not _is_number(reference := fields.get("StartTime", 0)):
        raise InputError(f"{path}: its sidecar's StartTime is {reference!r}, not seconds")
    return starts + reference


def planned_events(runs: list[Run], params: BidsStudy) -> list[pd.DataFrame]:
    """Each run's trials, from the small files alone, so that a fault in them shows at once."""
    tables = []
    for run in runs:
        volume_times(run, params)
        glm = params.response == "glm"
        events = read_events(run.events, params.stimulus_column, params.text_column, glm)
        session = {"session": run.scan.get("ses")} if run.scan.get("ses") else {}
        tables.append(events.assign(run=run.name, **session))
    return tables


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    trials = pd.concat(tables, ignore_index=True)
    return trials.fillna({"text": "", "session": ""})


def planned_bids_trials(params: BidsStudy) -> pd.DataFrame:
    """Every run's trials, including any that turn out to lie outside their run.

    All that the names and the small files can show to be wrong is refused.
    """
    raw, derived = index_person(params)
    runs = find_runs(raw, derived, params)
    trials = _joined(planned_events(runs, params))
    if params.mask in FMRIPREP_MASKS and runs[0].scan.extension in VOLUMES:
        required_mask_files(params.mask, derived, runs)
    return trials


def _inside(
    masker: Masker, regions: dict[str, np.ndarray], derived: PersonIndex, runs: list[Run], mask: str
) -> np.ndarray:
    """The places that the setting `mask` means."""
    if mask == "all":
        return np.ones(masker.geometry.shape, bool)
    if mask in FMRIPREP_MASKS:
        return fmriprep_mask(mask, masker, derived, runs)
    return masker.chosen(mask, regions)


def read_bids(params: BidsStudy) -> Recording:
    """One person's responses to the trials of one task."""
    raw, derived = index_person(params)
    runs = find_runs(raw, derived, params)
    plans = planned_events(runs, params)
    masker = Masker(geometry_of(runs[0].paths), runs[0].scan.get("space"), params)
    regions = masker.regions()
    inside = _inside(masker, regions, derived, runs, params.mask)
    to_draw_on = masker.meshes() or anatomy(derived, runs[0].scan)

    # Filled in place, as joining the runs at the end would need twice the memory.
    responses = np.empty((sum(map(len, plans)), inside.sum()), np.float32)
    trials, count, unusable = [], 0, 0
    for run, events in zip(track(runs, "Reading runs"), plans, strict=True):
        series = masker.geometry.series(run.paths, inside)
        times = volume_times(run, params, len(series))
        confounds, usable = None, np.ones(len(series), bool)
        if run.confounds:
            confounds, usable = read_confounds(run.confounds, params.confounds, len(series))
        try:
            rows, measured = trial_responses(series, events, times, params, confounds, usable)
        except InputError as fault:
            raise InputError(f"{run.scan.path}: {fault}") from None
        if not measured.any():
            raise InputError(
                f"{run.scan.path}: none of its {len(events)} trials lies within the run; are the onsets in seconds?"
            )
        responses[count : count + len(rows)] = rows
        trials.append(events[measured])
        count += len(rows)
        unusable += int((~usable).sum())
    left_out = {"trials_left_out": len(responses) - count, "volumes_left_out": unusable}
    voxels = masker.voxels(inside, regions)
    return Recording(responses[:count], _joined(trials), voxels, masker.notes() | left_out, to_draw_on)
