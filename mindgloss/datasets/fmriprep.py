"""The masks and the anatomy that fMRIPrep writes, with FreeSurfer and without."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mindgloss.brain.surfaces import Surface
from mindgloss.core.errors import InputError
from mindgloss.datasets.bids_index import BidsFile, PersonIndex
from mindgloss.datasets.bids_layout import VOLUMES, Run, of_run, require_fetched
from mindgloss.datasets.regions import Masker

FMRIPREP_MASKS = ("cortex", "brain", "common_brain")
FIRST_CORTEX_LABEL = 1000  # in FreeSurfer's aparc+aseg
SIDES = {"left": "L", "right": "R"}
# The name under which a recording keeps a mesh, and fMRIPrep's suffixes for it, the best first.
MESHES = {"pial": ["pial"], "white": ["white", "smoothwm"], "infl": ["inflated", "midthickness"]}


def _run_files(index: PersonIndex, runs: list[Run], suffix: str, desc: str) -> list[Path]:
    """The runs' own files, on the grid of their scans."""
    grid = {entity: runs[0].scan.get(entity) for entity in ("space", "cohort", "res")}
    files = [file for file in index.find("func", suffix, desc=desc, **grid) if file.extension in VOLUMES]
    return [own[0].path for run in runs if (own := of_run(files, run.scan))]


def _anatomical(index: PersonIndex, scan: BidsFile, suffix: str, **entities: str) -> list[Path]:
    """Files made from the T1 in the scan's space; those of its resolution and session first."""
    space = scan.get("space")
    if not space:
        return []  # the scanner's space, to which the T1 is not aligned
    files = [
        file
        for file in index.find("anat", suffix, cohort=scan.get("cohort"), **entities)
        if file.extension in VOLUMES and (file.get("space") or "T1w") == space.replace("anat", "T1w")
    ]
    files.sort(key=lambda file: [file.get(key) != scan.get(key) for key in ("res", "ses")])
    return [file.path for file in files]


@dataclass(frozen=True)
class MaskFiles:
    """The files behind a mask of volumes. A voxel must lie inside all of them."""

    brains: list[Path]
    labels: list[Path]  # FreeSurfer's aparc+aseg, or nothing
    grey: list[Path]  # the probability of grey matter, or nothing


def mask_files_of(kind: str, index: PersonIndex, runs: list[Run]) -> MaskFiles | None:
    """Those that one of `FMRIPREP_MASKS` needs, or None. Unfetched ones are refused."""
    scan = runs[0].scan
    brains = _run_files(index, runs, "mask", "brain")
    brains = brains or _anatomical(index, scan, "mask", desc="brain")[:1]
    if kind != "cortex":
        files = MaskFiles(brains[:1] if kind == "brain" else brains, [], [])
    elif own_labels := _run_files(index, runs, "dseg", "aparcaseg"):
        files = MaskFiles([], own_labels[:1], [])  # older versions wrote them on the run's grid
    elif labels := _anatomical(index, scan, "dseg", desc="aparcaseg"):
        # The T1 covers more than the runs do, and the runs' own masks differ.
        files = MaskFiles(brains, labels[:1], [])
    else:
        grey = _anatomical(index, scan, "probseg", label="GM")
        files = MaskFiles(brains if grey else [], [], grey[:1])
    paths = files.brains + files.labels + files.grey
    require_fetched(paths, [index])
    return files if paths else None


def required_mask_files(kind: str, index: PersonIndex, runs: list[Run]) -> MaskFiles:
    """Like `mask_files_of`, but a mask that is not there is refused."""
    if files := mask_files_of(kind, index, runs):
        return files
    space = runs[0].scan.get("space")
    where = f"the space {space}" if space else "the scans' own space"
    other = "brain" if mask_files_of("brain", index, runs) else "all"
    raise InputError(
        f"{index.folder}: has no file for `mask: {kind}` in {where}; use `mask: {other}`, or name a mask file"
    )


def fmriprep_mask(kind: str, masker: Masker, index: PersonIndex, runs: list[Run]) -> np.ndarray:
    """The places inside one of `FMRIPREP_MASKS`, as bool in the shape of the scans' geometry."""
    if isinstance(masker.geometry, Surface):
        return _surface_mask(kind, masker, masker.geometry, index)
    files, space = required_mask_files(kind, index, runs), masker.space
    inside = np.ones(masker.geometry.shape, bool)
    for path in files.brains:
        inside &= masker.mask(path, space)
    for path in files.labels:
        inside &= masker.values(path, space) >= FIRST_CORTEX_LABEL
    for path in files.grey:
        inside &= masker.values(path, space) >= 0.5
        masker.remarks.append(
            f"FreeSurfer's labels are not there in the space {space}, so `mask: cortex` is all "
            f"grey matter: the voxels of {path.name} at 0.5 or above."
        )
    if not inside.any():
        raise InputError(f"{index.folder}: no voxel is inside `mask: {kind}` in every run")
    return inside


def _surface_mask(kind: str, masker: Masker, surface: Surface, index: PersonIndex) -> np.ndarray:
    if kind != "cortex":
        return np.ones(surface.shape, bool)
    # These leave out the medial wall, which a CIFTI file lacks anyway.
    files = index.find("anat", "mask", desc="cortex", space="", extension=".label.gii")
    if masker.space == "fsnative" and len(files) == 2:
        require_fetched([file.path for file in files], [index])
        return np.any([masker.values(file.path, "fsnative") > 0 for file in files], 0)
    return surface.cortex()


def _meshes(index: PersonIndex, parts: list[str], **entities: str) -> dict[str, Path]:
    """Those meshes of both hemispheres, or none unless all are there."""
    found = {}
    for part in parts:
        for side, hemi in SIDES.items():
            files = [
                file.path
                for suffix in MESHES[part]
                for file in index.find("anat", suffix, hemi=hemi, extension=".surf.gii", **entities)
                if file.path.exists()
            ]
            if not files:
                return {}
            found[f"{part}_{side}.gii"] = files[0]
    return found


def anatomy(index: PersonIndex, scan: BidsFile) -> dict[str, Path]:
    """The person's T1 and meshes that fit a scan, as far as they are there, to draw maps on."""
    space = scan.get("space")
    if space == "fsnative":
        return _meshes(index, ["infl"], space="")
    if space == "fsLR":
        density = {"91k": "32k", "170k": "59k"}.get(scan.get("den"), scan.get("den"))
        return _meshes(index, ["infl"], space=space, den=density)
    if space not in ("T1w", "anat"):
        return {}
    pictures = _anatomical(index, scan, "T1w", desc="preproc")
    fetched = [path for path in pictures if path.exists() and path.suffix == ".gz"]
    found = {"anatomy.nii.gz": fetched[0]} if fetched else {}
    return found | _meshes(index, list(MESHES), space="")
