"""fMRIPrep's table of confounds: the regressors, and the volumes that are not to be used."""

import re
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import read_json, write_json
from mindgloss.core.sheets import filled, number_rows, read_sheet, read_text

USUAL = ["trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z", "csf", "white_matter"]
USUAL_IN_2018 = ["X", "Y", "Z", "RotX", "RotY", "RotZ", "CSF", "WhiteMatter"]
NOT_STEADY = re.compile(r"non_?steady_?state\w*", re.IGNORECASE)
# These compare a volume with the one before, so the first volume has none.
DIFFERENCES = re.compile("derivative|displacement|dvars|rmsd", re.IGNORECASE)
SCRUBBED_BY = ["framewise_displacement", "std_dvars"]


def read_confounds(path: Path, choice: list[str] | str | None, volumes: int) -> tuple[np.ndarray, np.ndarray]:
    """The regressors (volumes, columns), and which volumes (volumes,) are usable.

    `choice` is a list of columns, the name of one of nilearn's strategies, or None for the motion
    and the signals of CSF and white matter. The bright first volumes are never usable.
    """
    if choice is None and path.name.endswith("_confounds.tsv"):
        choice = USUAL_IN_2018  # nilearn does not read these tables
    flags = list(dict.fromkeys(NOT_STEADY.findall(read_text(path))))
    if choice == [] and not flags:
        return np.empty((volumes, 0)), np.ones(volumes, bool)
    required = choice if isinstance(choice, list) else USUAL if choice is None else USUAL[:6]
    sheet = read_sheet(path, [*required, *flags])
    if len(sheet) != volumes:
        raise InputError(f"{path}: {len(sheet)} rows, but the run has {volumes} volumes")
    steady = np.count_nonzero(_values(sheet, flags, path), axis=1) == 0
    if isinstance(choice, list):
        return _values(sheet, choice, path), steady
    confounds, kept = _by_nilearn(sheet, choice, path)
    # nilearn passes over cells that are no numbers, so those that it used are checked here.
    _values(sheet, [*confounds, *(SCRUBBED_BY if choice == "scrubbing" else [])], path)
    usable = steady if kept is None else steady & np.isin(np.arange(volumes), kept)
    return confounds.to_numpy(float), usable


def _values(sheet: pd.DataFrame, columns: list[str], path: Path) -> np.ndarray:
    """(volumes, columns). Only the first volume of a difference may be n/a, and counts as 0."""
    sheet = sheet[list(dict.fromkeys(map(str.lower, columns)))].copy()
    for column in filter(DIFFERENCES.search, sheet.columns):
        sheet.loc[sheet.index[0], column] = sheet[column].iloc[0] or "0"
    cells = {column: filled(sheet, column, path) for column in columns}
    rows = zip(sheet.index, pd.DataFrame(cells, sheet.index).to_numpy().tolist(), strict=True)
    return number_rows(rows, list(cells), path)


def _by_nilearn(sheet: pd.DataFrame, strategy: str | None, path: Path) -> tuple[pd.DataFrame, np.ndarray | None]:
    """nilearn's regressors, and the numbers of the volumes that it keeps if it drops any.

    It reads a plain copy, since it knows neither what spreadsheets save nor every scan's name.
    """
    from nilearn.interfaces.fmriprep import load_confounds, load_confounds_strategy

    cells = pd.Series(sheet.to_numpy().ravel(), dtype=str)
    plain = cells.str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-")
    values = pd.to_numeric(plain, errors="coerce").to_numpy(float).reshape(sheet.shape)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "sub-1_desc-confounds_timeseries.tsv")
        pd.DataFrame(values, columns=sheet.columns).to_csv(copy, sep="\t", index=False, na_rep="n/a")
        if strategy == "compcor":  # the sidecar tells which tissue each component is of
            write_json(read_json(path.with_suffix(".json")), copy.with_suffix(".json"))
        scan = str(Path(folder, "sub-1_desc-preproc_bold.nii.gz"))
        where = f"{path}: `confounds: {strategy}`" if strategy else path
        with blaming(where, ValueError, LookupError), warnings.catch_warnings(action="ignore"):
            if strategy:
                return load_confounds_strategy(scan, strategy)
            return load_confounds(scan, ("motion", "wm_csf"), motion="basic", wm_csf="basic")
