"""Region masks, named after their files."""

from pathlib import Path

from mindgloss.brain.volumes import Mask
from mindgloss.core.errors import InputError

MISNAMED = {"LHLO": "LHLOC", "RHLO": "RHLOC", "RHRRSC": "RHRSC"}  # in BOLD5000


def read_regions(folder: Path, pattern: str | None) -> dict[str, Mask]:
    """`sub-CSI1_mask-LHPPA.nii.gz` is the region LHPPA."""
    paths = sorted(path for path in folder.glob(pattern) if not path.name.startswith(".")) if pattern else []
    if pattern and not paths:
        raise InputError(f"{folder}: no file matches `regions: {pattern}`")
    names = [path.name.partition(".")[0].rpartition("mask-")[2] for path in paths]
    if len(set(names)) < len(names):
        raise InputError(f"{folder}: `regions: {pattern}` matches several files for one region")
    return {MISNAMED.get(name, name): Mask.load(path) for name, path in zip(names, paths, strict=True)}
