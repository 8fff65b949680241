"""A study as plain files: responses.npy, trials.tsv, and optionally voxels.tsv and a mask."""

from pathlib import Path

import pandas as pd

from mindgloss.brain.recording import OPTIONAL, Recording, read_matrix
from mindgloss.brain.volumes import Mask
from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded
from mindgloss.core.sheets import filled, read_sheet
from mindgloss.datasets.study_params import FolderStudy


def _find(folder: Path, *names: str) -> Path | None:
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise InputError(f"{folder}: holds both {listed(path.name for path in found)}; keep one")
    return found[0] if found else None


def read_trials(path: Path) -> pd.DataFrame:
    sheet = read_sheet(path, ["stimulus"])
    trials = sheet[[column for column in OPTIONAL if column in sheet]].assign(stimulus=filled(sheet, "stimulus", path))
    if "run" in trials and (trials["run"] != "").any():
        # 1, 01 and a spreadsheet's 1.0 are one run.
        trials["run"] = filled(sheet, "run", path).str.replace(r"^0*(\d+)(?:[.,]0+)?$", r"\1", regex=True).str.lower()
        if "session" in sheet:
            trials["run"] = filled(sheet, "session", path) + "/" + trials["run"]
    return trials.assign(**{column: trials[column].str.lower() for column in ("wnid", "split") if column in trials})


def read_folder(params: FolderStudy) -> Recording:
    folder = params.path
    responses = read_matrix(downloaded(folder / "responses.npy"))

    def check_count(path: Path, count: int, what: str, axis: int) -> None:
        if count != responses.shape[axis]:
            side = f"{responses.shape[axis]} {('rows', 'columns')[axis]}"
            raise InputError(f"{path}: {count} {what}, but responses.npy has {side}")

    path = _find(folder, "trials.tsv", "trials.csv") or folder / "trials.tsv"
    trials = read_trials(path)
    check_count(path, len(trials), "trials", 0)
    voxels, notes = pd.DataFrame({"roi": [""] * responses.shape[1]}), {}
    if mask_path := _find(folder, "mask.nii.gz", "mask.nii"):
        mask = Mask.load(mask_path)
        voxels, notes = mask.voxels({}), mask.grid(params.mni)
        check_count(mask_path, len(voxels), "voxels", 1)
    if regions_path := _find(folder, "voxels.tsv", "voxels.csv"):
        regions = read_sheet(regions_path, ["roi"])["roi"]
        check_count(regions_path, len(regions), "voxels", 1)
        voxels["roi"] = regions.to_numpy()
    return Recording(responses, trials, voxels, notes)
