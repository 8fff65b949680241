"""Values in a recording's own space: as files, and beside another person's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from nibabel.cifti2 import ScalarAxis
from nibabel.gifti import GiftiDataArray, GiftiMetaData

from mindgloss.brain.recording import Recording
from mindgloss.brain.surfaces import CORTEX, PLACE, Surface
from mindgloss.brain.volumes import Grid
from mindgloss.core.errors import InputError

# How the names of TemplateFlow's and FreeSurfer's templates begin.
TEMPLATES = ("MNI", "fsaverage", "fsLR", "Talairach", "OASIS", "NKI", "UNC", "ICBM", "dhcp")


def has_places(recording: Recording) -> bool:
    """Whether the recording says where its columns lie, as a map needs."""
    return "affine" in recording.notes or "surface" in recording.notes


def to_volume(values: np.ndarray, recording: Recording, outside: float = 0) -> nib.Nifti1Image:
    """(voxels,) as a 3-D image, or (maps, voxels) as a 4-D one."""
    notes, voxels = recording.notes, recording.voxels
    volume = np.full((*notes["shape"], *values.shape[:-1]), outside, np.float32)
    volume[voxels["i"], voxels["j"], voxels["k"]] = values.T
    image = nib.Nifti1Image(volume, np.array(notes["affine"]))
    image.set_sform(image.affine, "mni" if notes["mni"] else "aligned")
    return image


def to_hemispheres(values: np.ndarray, recording: Recording, outside: float = 0) -> dict[str, np.ndarray]:
    """(..., columns) of a surface recording as (..., vertices) for `left` and for `right`."""
    counts, voxels = recording.notes["surface"]["vertices"], recording.voxels
    hemispheres = {}
    for side, structure in CORTEX.items():
        if structure in counts:
            own = (voxels["hemisphere"] == side).to_numpy()
            hemispheres[side] = np.full((*values.shape[:-1], counts[structure]), outside, np.float32)
            hemispheres[side][..., voxels["vertex"][own]] = values[..., own]
    return hemispheres


def write_values(
    values: np.ndarray,
    recording: Recording,
    stem: Path,
    names: Sequence[str] | None = None,
    outside: float = 0,
) -> list[Path]:
    """Write one map (voxels,) or many (maps, voxels) in the form that the scans had.

    The files, which are returned, are `stem` with `.nii.gz`, with `.dscalar.nii`, or with
    `_hemi-L.func.gii` and `_hemi-R.func.gii`. GIFTI and CIFTI store the maps' `names`. Places that
    the recording lacks hold `outside`. A recording that has no places gives no file.
    """
    values = np.asarray(values, np.float32)
    if values.ndim not in (1, 2) or values.shape[-1] != len(recording.voxels):
        raise InputError(f"{stem}: expected {len(recording.voxels)} values a map, got {values.shape}")
    maps = np.atleast_2d(values)
    if names is None:
        names = [stem.name] if values.ndim == 1 else [f"{stem.name}_{n}" for n in range(len(maps))]
    images: dict[str, Any] = {}
    if "affine" in recording.notes:
        images[".nii.gz"] = to_volume(values, recording, outside)
    elif "surface" in recording.notes and recording.notes["surface"]["form"] == "cifti":
        images[".dscalar.nii"] = _cifti(maps, recording, names, outside)
    elif "surface" in recording.notes:
        for side, part in to_hemispheres(maps, recording, outside).items():
            images[f"_hemi-{side[0].upper()}.func.gii"] = _gifti(part, side, names)
    files = {stem.with_name(stem.name + ending): image for ending, image in images.items()}
    for path, image in files.items():
        image.to_filename(path)
    return list(files)


def _cifti(maps: np.ndarray, recording: Recording, names: Sequence[str], outside: float) -> Any:
    surface = Surface.from_notes(recording.notes)
    whole = np.full((len(maps), *surface.shape), outside, np.float32)
    whole[:, surface.columns_of(recording.voxels)] = maps
    image = nib.Cifti2Image(whole, (ScalarAxis(list(names)), surface.axis))
    image.nifti_header.set_intent("ConnDenseScalar")
    return image


def _gifti(maps: np.ndarray, side: str, names: Sequence[str]) -> nib.GiftiImage:
    named = zip(names, maps, strict=True)
    arrays = [GiftiDataArray(values, meta=GiftiMetaData(Name=name)) for name, values in named]
    structure = GiftiMetaData(AnatomicalStructurePrimary=f"Cortex{side.title()}")
    return nib.GiftiImage(darrays=arrays, meta=structure)


def standard_space(recording: Recording) -> str | None:
    """The template that the recording lies on, or None for a person's own or an unknown space."""
    space = recording.notes.get("space", "")
    if space:
        return space if space.startswith(TEMPLATES) else None
    return "MNI" if recording.notes.get("mni") else None


def _same_grid(first: dict[str, Any], second: dict[str, Any]) -> bool:
    if "affine" not in first or "affine" not in second:
        return True  # a surface with no voxels beneath it
    one, other = (Grid(tuple(n["shape"]), np.array(n["affine"]), Path()) for n in (first, second))
    return one.equals(other)


def share_space(first: Recording, second: Recording) -> bool:
    """Whether two people's recordings lie on one grid or mesh of one template."""
    spaces = {standard_space(first), standard_space(second)}
    # A header says `MNI` without saying which, so there the grid alone decides.
    if None in spaces or len(spaces - {"MNI"}) > 1:
        return False
    if "affine" in first.notes and "affine" in second.notes:
        return _same_grid(first.notes, second.notes)
    if "surface" in first.notes and "surface" in second.notes:
        one, other = first.notes["surface"], second.notes["surface"]
        return one["vertices"] == other["vertices"] and _same_grid(one, other)
    return False


def shared_columns(*recordings: Recording) -> list[np.ndarray] | None:
    """Each recording's columns at the places that all of them have, in one order of places.

    None if they do not all share a standard space.
    """
    if not all(share_space(one, other) for one in recordings for other in recordings):
        return None
    keys = PLACE if "surface" in recordings[0].notes else ["i", "j", "k"]
    places = [pd.MultiIndex.from_frame(recording.voxels[keys]) for recording in recordings]
    common = places[0]
    for own in places[1:]:
        common = common[common.isin(own)]
    return [own.get_indexer(common) for own in places]
