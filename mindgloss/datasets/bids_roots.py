"""Where a raw BIDS data set and fMRIPrep's output lie, given either one or their parent."""

import os
from collections.abc import Iterable
from pathlib import Path

from mindgloss.core.errors import InputError, listed
from mindgloss.datasets.bids_index import subject_folders

PREPROCESSED = ("*_space-*_bold.*", "*preproc*.nii*")  # of fMRIPrep today, and before 2019


def data_sets(folder: Path) -> tuple[Path, list[Path]] | None:
    """The raw data set, and the preprocessed ones that may belong to it, the likeliest first."""
    if _is_raw(folder):
        raw = folder
    elif _is_preprocessed(folder):
        owners = [parent.parent for parent in folder.parents if parent.name == "derivatives"]
        holders = [folder / "sourcedata", folder.parent, *owners]
        nearby = [path for path in _children(holders) if _share_a_task(path, folder)]
        raws = list(filter(_is_raw, owners[:1])) or list(filter(_is_raw, nearby))
        if not raws:
            raise InputError(
                f"{folder}: holds preprocessed scans, but no events. Put the raw data set, which has them, beside it"
            )
        return _only(raws, folder), [folder]
    elif raws := list(filter(_is_raw, _children([folder, folder / "sourcedata"]))):
        raw = _only(raws, folder)
    elif subject_folders(folder):
        raise InputError(f"{folder}: has no events.tsv for any run, so it tells of no stimulus")
    else:
        return None
    within = _preprocessed_in([raw / "derivatives"])
    top = raw.parent if folder == raw else folder
    if within:
        return raw, within
    beside = [path for path in _preprocessed_in([top, top / "derivatives"]) if _share_a_task(raw, path)]
    if any(path != raw and _is_raw(path) and _share_a_task(raw, path) for path in _children([top])):
        # Among data sets that look alike, only its name tells whose output a folder is.
        beside = [path for path in beside if raw.name in path.relative_to(top).as_posix()]
    return raw, beside


def _only(raws: list[Path], folder: Path) -> Path:
    named = [raw for raw in raws if raw.name in folder.name]
    if len(raws) > 1 and len(named) != 1:
        raise InputError(f"{folder}: could belong to the data sets {listed(raws)}; name one of them")
    return (named or raws)[0]


def _children(folders: Iterable[Path]) -> list[Path]:
    """The folders in these, but for hidden ones and those of other users that cannot be listed."""
    paths = (path for folder in folders for path in sorted(folder.glob("[!.]*")))
    readable = (path for path in paths if os.access(path, os.R_OK | os.X_OK) and path.is_dir())
    return list(dict.fromkeys(readable))


def _has_run_file(root: Path, pattern: str) -> bool:
    return any(root.glob(f"sub-*/func/{pattern}")) or any(root.glob(f"sub-*/ses-*/func/{pattern}"))


def _share_a_task(one: Path, other: Path) -> bool:
    """Whether one person did a task of one name in both."""

    def tasks(person: Path) -> set[str]:
        files = [*person.glob("func/*"), *person.glob("ses-*/func/*")]
        return {part for file in files for part in file.name.split("_") if part.startswith("task-")}

    return any(tasks(person) & tasks(other / person.name) for person in subject_folders(one))


def _is_raw(root: Path) -> bool:
    above = any(any(root.glob(f"{level}*_events.tsv")) for level in ("", "sub-*/", "sub-*/ses-*/"))
    return bool(subject_folders(root)) and (above or _has_run_file(root, "*_events.tsv"))


def _is_preprocessed(root: Path) -> bool:
    return any(_has_run_file(root, pattern) for pattern in PREPROCESSED)


def _preprocessed_in(folders: list[Path]) -> list[Path]:
    """Before version 21, fMRIPrep wrote its data set one level further down."""
    places = [place for child in _children(folders) for place in (child, child / "fmriprep")]
    found = [place for place in dict.fromkeys(places) if _is_preprocessed(place)]
    others = [place for place in found if not _is_raw(place) or "fmriprep" in place.name.lower()]
    return sorted(others, key=lambda place: "fmriprep" not in place.name.lower())
