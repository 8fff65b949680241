"""A recording as plain files: responses.npy, trials.tsv, and optionally voxels.tsv and a mask."""

from pathlib import Path

import pandas as pd

from mindgloss.brain.recording import Recording, read_matrix
from mindgloss.brain.volumes import Mask
from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded
from mindgloss.core.sheets import filled, numbers, read_sheet, without_errors
from mindgloss.datasets.study_params import FolderStudy

OPTIONAL = ["session", "run", "onset", "wnid", "split"]


def read_folder(params: FolderStudy) -> Recording:
    """The folder's responses, (trials, voxels), with tables of as many trials and voxels."""
    folder = params.path
    responses = read_matrix(downloaded(folder / "responses.npy"))
    rows, columns = responses.shape
    trials_path = _find(folder, "trials.tsv", "trials.csv") or folder / "trials.tsv"
    trials = read_trials(trials_path)
    if len(trials) != rows:
        raise InputError(f"{trials_path}: {len(trials)} trials, but responses.npy has {rows} rows")
    voxels, notes = pd.DataFrame({"roi": [""] * columns}), {}
    if mask_path := _find(folder, "mask.nii.gz", "mask.nii"):
        mask = Mask.load(mask_path, columns)
        voxels, notes = mask.voxels({}), mask.grid(params.mni)
        if len(voxels) != columns:
            raise InputError(f"{mask_path}: {len(voxels)} voxels, but responses.npy has {columns} columns")
    if regions_path := _find(folder, "voxels.tsv", "voxels.csv"):
        regions = read_voxel_regions(regions_path)
        if len(regions) != columns:
            raise InputError(
                f"{regions_path}: {len(regions)} voxels, but responses.npy has {columns} columns; "
                "a blank line is no voxel, so write n/a for one in no region"
            )
        voxels["roi"] = regions
    return Recording(responses, trials, voxels, notes)


def _find(folder: Path, *names: str) -> Path | None:
    """The folder's one file with any of these names, in any letter case."""
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise InputError(f"{folder}: holds both {listed(path.name for path in found)}; keep one")
    return found[0] if found else None


def read_trials(path: Path) -> pd.DataFrame:
    """A row for each trial, in the file's order, which is taken for the order of acquisition.

    The columns are `stimulus`, `repeated`, and those of `session`, `run`, `onset`, `text`, `wnid`
    and `split` that the file fills. Without a `stimulus`, the text is the stimulus. `run` is unique
    across sessions; without one, each session is a run.
    """
    sheet = read_sheet(path, [], optional=OPTIONAL, one_of=["stimulus", "text"])
    given = [column for column in sheet.columns if (sheet[column] != "").any()]
    is_text = "stimulus" not in sheet or ("text" in given and "stimulus" not in given)
    trials = pd.DataFrame({"stimulus": filled(sheet, "text" if is_text else "stimulus", path)})
    trials["repeated"] = trials["stimulus"].duplicated(keep=False)
    if "run" in given:
        trials["run"] = _labels(sheet, "run", path)
    if "session" in given:
        trials["session"] = _labels(sheet, "session", path)
        trials["run"] = trials["session"] + "/" + trials["run"] if "run" in given else trials["session"]
    if "onset" in given:
        trials["onset"] = numbers(sheet, "onset", path)
    if "text" in given:
        trials["text"] = without_errors(sheet, "text", path)
    for column in ("wnid", "split"):
        if column in given:
            trials[column] = without_errors(sheet, column, path).str.lower()
    return trials


def _labels(sheet: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """The names of runs or sessions, such that 1, 01 and a spreadsheet's 1.0 are one name."""
    labels = filled(sheet, column, path).str.normalize("NFKC").str.lower()
    return labels.str.replace(r"^0*(\d+)(?:[.,]0+)?$", r"\1", regex=True)


def read_voxel_regions(path: Path) -> list[str]:
    """For each voxel, the names of its regions, joined by | without spaces."""
    regions = []
    cells = without_errors(read_sheet(path, ["roi"]), "roi", path)
    for cell in cells.str.normalize("NFC"):
        names = [" ".join(name.split()) for name in cell.split("|") if name.strip()]
        regions.append("|".join(dict.fromkeys(names)))
    return regions
