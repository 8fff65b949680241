"""Finding a person's runs in a BIDS folder, with fMRIPrep's old names or its new ones."""

import re
from pathlib import Path
from typing import Any

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import read_json
from mindgloss.datasets.study_params import BidsStudy

Key = tuple[str, str]  # session and run
BOLD = r"_(bold|preproc)\.nii(\.gz)?$"
CONFOUNDS = r"[_-]confounds(_timeseries|_regressors)?\.tsv$"
MASKS = {"cortex": r"aparcaseg_(roi|dseg)\.nii(\.gz)?$", "brain": r"_(brainmask|desc-brain_mask)\.nii(\.gz)?$"}


def _label(value: str) -> str:
    return str(int(value)) if value.isdigit() else value


def entities(path: Path) -> dict[str, str]:
    return {key: _label(value) for key, value in re.findall(r"(?:^|_)([a-z]+)-([A-Za-z0-9]+)", path.name)}


def run_name(key: Key) -> str:
    return "_".join(f"{name}-{value}" for name, value in zip(("ses", "run"), key, strict=True) if value)


def subject_folder(root: Path, subject: str) -> Path:
    wanted = _label(subject.removeprefix("sub-"))
    folders = sorted(path for path in root.glob("sub-*") if path.is_dir())
    for folder in folders:
        if entities(folder).get("sub") == wanted:
            return folder
    raise InputError(f"{root}: no subject {subject} among {listed(path.name for path in folders) or 'no sub-* folder'}")


def find_runs(root: Path, params: BidsStudy, ending: str) -> dict[Key, Path]:
    """Each run's one file with that ending, in the order of session and run numbers."""
    folder = subject_folder(root, params.subject)
    wanted = {key: _label(value) for key, value in params.entities.items() if key != "desc" or ending == BOLD}
    found: dict[Key, Path] = {}
    for path in sorted([*folder.glob("func/sub-*"), *folder.glob("ses-*/func/sub-*")]):
        own = entities(path)
        if not re.search(ending, path.name) or own.get("task") != params.task:
            continue
        if all(own.get(key, "" if ending == BOLD else value) == value for key, value in wanted.items()):
            key = (own.get("ses", ""), own.get("run", ""))
            if key in found:
                raise InputError(f"{path.parent}: both {found[key].name} and {path.name} fit; choose with `entities`")
            found[key] = path
    return dict(sorted(found.items(), key=lambda item: [label.zfill(8) for label in item[0]]))


def sidecar(bold: Path, events: Path, params: BidsStudy) -> dict[str, Any]:
    """The run's JSON fields by BIDS inheritance, the nearest file winning."""
    own = entities(bold)
    fields: dict[str, Any] = {}
    for path in (events, bold):
        for folder in reversed([folder for folder in path.parents if folder.is_relative_to(params.path)]):
            for file in sorted(folder.glob("*bold.json"), key=lambda file: len(entities(file))):
                if entities(file).items() <= own.items() and not file.name.startswith("."):
                    fields |= read_json(file)
    return fields


def anatomy(root: Path, subject: str) -> dict[str, Path]:
    """fMRIPrep's T1 picture and surfaces in the person's own space, if they are all there."""
    files = sorted((subject_folder(root, subject) / "anat").glob("sub-*"))

    def find(patterns: dict[str, str]) -> dict[str, Path]:
        own_space = [file for file in files if "space-" not in file.name and file.exists()]
        found = {name: file for name, p in patterns.items() for file in own_space if re.search(p, file.name)}
        return found if len(found) == len(patterns) else {}

    surfaces = {
        f"{part}_{side}.gii": rf"(_({name})\.{letter}|hemi-{letter}_({name}))\.surf\.gii$"
        for part, name in {"pial": "pial", "white": "smoothwm|white", "infl": "inflated"}.items()
        for side, letter in {"left": "L", "right": "R"}.items()
    }
    return find({"anatomy.nii.gz": r"(T1w_preproc|desc-preproc_T1w)\.nii\.gz$"}) | find(surfaces)
