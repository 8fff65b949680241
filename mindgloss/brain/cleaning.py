"""The steps from what a reader gives to what models take. Responses are copied only once."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, listed
from mindgloss.core.scaling import zscored
from mindgloss.core.stimuli import same_stimuli, unmarked

BLOCK = 2**22  # values worked on at a time


def blocks(length: int, across: int) -> Iterator[slice]:
    """Slices of an axis of this `length`, each a small part of a matrix with `across` on the other."""
    step = max(1, BLOCK // max(1, across))
    for start in range(0, length, step):
        yield slice(start, start + step)


def completed_trials(trials: pd.DataFrame) -> pd.DataFrame:
    """The trials with all of `trial` (the row as read), `run`, `wnid`, `split` and `repeated`.

    If the reader gave a `repeated` column, names stay as they are, since only the pictures can
    tell whether `rep_01.jpg` is `01.jpg` again. Otherwise `rep_` is BOLD5000's mark, and goes.
    """
    trials = trials.reset_index(drop=True).reset_index(names="trial")
    for column in ("run", "wnid", "split"):
        if column not in trials:
            trials[column] = ""
    names = trials["stimulus"]
    stimuli = pd.Series(same_stimuli(names))
    marked = (names.map(unmarked) != names) | trials.get("repeated", False)
    if "repeated" not in trials:
        trials["stimulus"] = names.map(unmarked)
    trials["repeated"] = stimuli.duplicated(keep=False) | marked
    # ImageNet's file names begin with their class.
    from_name = names.map(unmarked).str.extract(r"(?:^|[/\\])(n\d{8})_", expand=False).fillna("")
    trials["wnid"] = trials["wnid"].where(trials["wnid"] != "", from_name)
    return trials


def matching(stimuli: pd.Series, only: re.Pattern[str] | None) -> np.ndarray:
    """Whether each trial's stimulus matches `only`, with or without its `rep_`: (trials,)."""
    if only is None:
        return np.ones(len(stimuli), bool)
    matches = np.array([bool(only.search(name) or only.search(unmarked(name))) for name in stimuli])
    if not matches.any():
        raise InputError(f"no stimulus matches `only: {only.pattern}`")
    return matches


def usable_parts(responses: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which trials, (trials,), and voxels, (voxels,), make a finite matrix with no constant column.

    A NaN in a `wanted` trial costs its voxel. In any other trial it costs only that trial.
    """
    trials, voxels = responses.shape
    finite_voxels = np.ones(voxels, bool)
    is_empty = np.zeros(trials, bool)
    for rows in blocks(trials, voxels):
        finite = np.isfinite(responses[rows])
        finite_voxels &= finite[wanted[rows]].all(0)
        is_empty[rows] = ~finite.any(1)
    if (is_empty & wanted).any() and not is_empty.all():
        raise InputError(
            f"the trials {listed(np.flatnonzero(is_empty & wanted))} (counted from 0) hold nothing "
            "but NaN; remove them, or leave their `split` empty"
        )
    whole_trials = wanted.copy()
    for row in np.flatnonzero(~wanted):
        whole_trials[row] = np.isfinite(responses[row, finite_voxels]).all()
    first = responses[whole_trials.argmax()]
    varies = np.zeros(voxels, bool)
    for rows in blocks(trials, voxels):
        varies |= (responses[rows] != first)[whole_trials[rows]].any(0)
    if not (finite_voxels & varies).any():
        raise InputError(f"all {voxels} voxels are constant or hold NaN")
    return whole_trials, finite_voxels & varies


def copied(responses: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The float32 responses at these row and column numbers: (rows, columns)."""
    copy = np.empty((len(rows), len(columns)), np.float32)
    for part in blocks(len(rows), responses.shape[1]):
        copy[part] = responses[rows[part]].take(columns, axis=1)
    return copy


def zscored_within_runs(
    responses: np.ndarray, runs: list[np.ndarray], rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Like `copied`, but each voxel is first z-scored within each run.

    `runs` holds the row numbers of each run, and all of them count towards its mean and deviation.
    `rows` is sorted.
    """
    copy = np.empty((len(rows), len(columns)), np.float32)
    for run in runs:
        is_kept = np.isin(run, rows)
        places = np.searchsorted(rows, run[is_kept])
        for part in blocks(len(columns), len(run)):
            block = responses[np.ix_(run, columns[part])]
            copy[places, part] = zscored(block)[is_kept]
    return copy


def columns_of_regions(regions: np.ndarray) -> dict[str, np.ndarray]:
    """The column numbers of each region."""
    names = pd.Series(regions).str.split("|").explode()
    return {str(name): part.index.to_numpy() for name, part in names.groupby(names) if name}
