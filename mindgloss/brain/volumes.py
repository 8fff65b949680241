"""NIfTI files and masks."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from isal import igzip, isal_zlib
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded

TOLERANCE_MM = 1e-3
FAULTS: tuple[Any, ...] = (OSError, EOFError, ValueError, zlib.error, isal_zlib.error, ImageFileError, HeaderDataError)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with blaming(f"{path}: not a whole NIfTI file", *FAULTS):
        image = nib.load(downloaded(path))
        if not isinstance(image, nib.Nifti1Image):
            raise InputError(f"{path}: not a .nii or .nii.gz file; convert it")
        yield image


@dataclass(frozen=True)
class Mask:
    values: np.ndarray  # (x, y, z); above zero is inside
    affine: np.ndarray
    source: Path
    mni: bool = False

    @classmethod
    def load(cls, path: Path) -> "Mask":
        with _opened(path) as image:
            if np.prod(image.shape[3:]) != 1 or image.ndim < 3:
                raise InputError(f"{path}: a mask has three dimensions, not shape {image.shape}")
            values = np.nan_to_num(image.get_fdata().reshape(image.shape[:3]))
        if not (values > 0).any():
            raise InputError(f"{path}: the mask is empty")
        return cls(values, image.affine, path, int(image.header["sform_code"]) == 4)

    def check_grid(self, shape: tuple[int, ...], affine: np.ndarray | None, path: Path) -> None:
        same_place = affine is None or np.allclose(affine, self.affine, rtol=0, atol=TOLERANCE_MM)
        if shape[:3] != self.values.shape or not same_place:
            theirs = None if affine is None else affine[:3].round(3).tolist()
            raise InputError(
                f"{path} and the mask {self.source} are on different grids: shape {shape[:3]}, affine {theirs} "
                f"against shape {self.values.shape}, affine {self.affine[:3].round(3).tolist()}"
            )

    def series(self, path: Path, trust_affine: bool = True) -> np.ndarray:
        """(volumes, voxels) scaled values in nilearn's order. One volume is decompressed at a time."""
        places = np.ravel_multi_index(np.nonzero(self.values > 0), self.values.shape, order="F")
        with _opened(path) as image:
            if image.ndim != 4:
                raise InputError(f"{path}: expected four dimensions, got shape {image.shape}")
            self.check_grid(image.shape, image.affine if trust_affine else None, path)
            data = image.dataobj
            series = np.empty((image.shape[3], len(places)), np.float32)
            # ISA-L inflates several times faster than the zlib under nibabel.
            with igzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                file.read(data.offset)
                for row in series:
                    volume = file.read(self.values.size * data.dtype.itemsize)
                    row[:] = np.frombuffer(volume, data.dtype, self.values.size)[places] * data.slope + data.inter
                file.read(1)  # reaching the end checks the file's CRC
        return series

    def voxels(self, regions: Mapping[str, "Mask"]) -> pd.DataFrame:
        places = np.nonzero(self.values > 0)
        names = np.full(len(places[0]), "", object)
        for name, region in regions.items():
            self.check_grid(region.values.shape, region.affine, region.source)
            names[region.values[places] > 0] += f"|{name}"
        return pd.DataFrame({"roi": [name[1:] for name in names], **dict(zip("ijk", places, strict=True))})

    def grid(self, mni: bool = False) -> dict[str, Any]:
        return {"affine": self.affine.tolist(), "shape": list(self.values.shape), "mni": mni or self.mni}


def union(regions: Mapping[str, Mask]) -> Mask:
    if not regions:
        raise InputError("`mask: regions` needs a `regions` pattern that matches some files")
    first = next(iter(regions.values()))
    for region in regions.values():
        first.check_grid(region.values.shape, region.affine, region.source)
    return Mask(np.any([region.values > 0 for region in regions.values()], 0), first.affine, first.source, first.mni)


def header_tr(path: Path) -> float | None:
    """In seconds, if the header states a unit of time and something other than the placeholders 0 and 1."""
    with _opened(path) as image:
        step, unit = float(image.header["pixdim"][4]), image.header.get_xyzt_units()[1]
    seconds = {"sec": 1, "msec": 1e-3, "usec": 1e-6}.get(unit, 0) * step
    return round(seconds, 6) if step != 1 and 0 < seconds < 30 else None
