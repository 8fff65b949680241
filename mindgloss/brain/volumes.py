"""NIfTI files: their grids, their masks and their series of volumes."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import nibabel as nib
import numpy as np
import pandas as pd
from isal import igzip, isal_zlib
from nibabel.filebasedimages import ImageFileError
from nibabel.spatialimages import HeaderDataError
from nibabel.wrapstruct import WrapStructError

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded

TOLERANCE_MM = 1e-3
# As a share of a fractional mask's largest value. Cubic interpolation ripples by 3% outside an
# edge, and the faintest voxel of BOLD5000's regions holds 6%.
DUST = 0.05
MNI_CODE = 4  # of a header's sform
FAULTS: tuple[Any, ...] = (
    *(OSError, EOFError, ValueError, zlib.error, isal_zlib.error),
    *(ImageFileError, HeaderDataError, WrapStructError, ExpatError),
)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    with blaming(f"{path}: not a whole NIfTI file", *FAULTS):
        image = nib.load(downloaded(path))
        if not isinstance(image, nib.Nifti1Image):
            raise InputError(f"{path}: not a NIfTI volume (.nii or .nii.gz)")
        yield image


def are_labels(values: np.ndarray) -> bool:
    """Whether all values are whole numbers, give or take the rounding of a scaled file."""
    return bool(np.allclose(values, values.round(), rtol=0, atol=0.02))


def inside_mask(values: np.ndarray, path: Path) -> np.ndarray:
    """Where a mask is above zero, without the dust that interpolation and rounding leave."""
    labelled = are_labels(values) and values.max() > 0.5
    inside = values > (0.5 if labelled else DUST * max(values.max(), 0))
    if not inside.any():
        raise InputError(f"{path}: the mask is empty")
    return inside


def region_names(regions: Mapping[str, np.ndarray], inside: np.ndarray) -> list[str]:
    """For each place that is inside, its regions joined by |. All arrays have one shape."""
    names = np.full(inside.sum(), "", object)
    for name, region in regions.items():
        names[region[inside]] += f"|{name}"
    return [name[1:] for name in names]


@dataclass(frozen=True)
class Grid:
    """The voxels of a NIfTI file. Values on it, and `inside`, are arrays of its shape."""

    shape: tuple[int, ...]  # (x, y, z)
    affine: np.ndarray
    source: Path
    mni: bool = False

    @classmethod
    def of(cls, path: Path) -> Grid:
        """Read from the header alone."""
        with _opened(path) as image:
            mni = int(image.header["sform_code"]) == MNI_CODE
            return cls(image.shape[:3], image.affine, path, mni)

    def __str__(self) -> str:
        return f"shape {self.shape}, affine {self.affine[:3].round(3).tolist()}"

    def equals(self, other: Grid) -> bool:
        """Whether each voxel lies at the same place in both."""
        same_place = np.allclose(self.affine, other.affine, rtol=0, atol=TOLERANCE_MM)
        return self.shape == other.shape and same_place

    def refuse(self, other: Grid, advice: str = "") -> InputError:
        """The error that shows both grids."""
        files = f"{other.source} and {self.source}"
        return InputError(f"{files} are on different grids: {other} against {self}{advice}")

    def values(self, path: Path) -> np.ndarray:
        """A 3-D file's values at this grid's voxels, each from the file's nearest voxel."""
        from nibabel.processing import resample_from_to

        with _opened(path) as image:
            if image.ndim < 3 or np.prod(image.shape[3:]) != 1:
                raise InputError(f"{path}: a mask has three dimensions, not shape {image.shape}")
            values = np.nan_to_num(image.get_fdata().reshape(image.shape[:3]))
        if self.equals(Grid.of(path)):
            return values
        whole = nib.Nifti1Image(values, image.affine)
        return resample_from_to(whole, (self.shape, self.affine), 0, "grid-constant").get_fdata()

    def series(self, paths: Sequence[Path], inside: np.ndarray, trust_affine: bool = True) -> np.ndarray:
        """(volumes, voxels inside) of one 4-D file, scaled, and in nilearn's order of voxels."""
        [path] = paths
        own = Grid.of(path)
        if own.shape != self.shape or (trust_affine and not self.equals(own)):
            raise self.refuse(own)
        places = np.ravel_multi_index(np.nonzero(inside), self.shape, order="F")
        with _opened(path) as image:
            if image.ndim != 4:
                raise InputError(f"{path}: expected four dimensions, got shape {image.shape}")
            data = image.dataobj
            series = np.empty((image.shape[3], len(places)), np.float32)
            # One volume at a time, with ISA-L, which is several times faster than nibabel's zlib.
            with igzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                file.read(data.offset)
                for row in series:
                    stored = file.read(inside.size * data.dtype.itemsize)
                    volume = np.frombuffer(stored, data.dtype, inside.size)
                    row[:] = volume[places] * data.slope + data.inter
                file.read(1)  # reaching the end checks the file's CRC
        return series

    def places(self, inside: np.ndarray) -> pd.DataFrame:
        """i, j and k of each voxel that is inside."""
        return pd.DataFrame(np.argwhere(inside), columns=["i", "j", "k"])

    def notes(self, space: str = "") -> dict[str, Any]:
        """What a recording must keep for its maps."""
        mni = self.mni or space.startswith("MNI")
        return {"affine": self.affine.tolist(), "shape": list(self.shape), "mni": mni}


@dataclass(frozen=True)
class Mask:
    """A mask file on its own grid, for responses that come as a matrix."""

    inside: np.ndarray  # (x, y, z) of bool
    on: Grid

    @classmethod
    def load(cls, path: Path, columns: int | None = None) -> Mask:
        """Faint values are outside, unless the matrix has a column for each of them too."""
        grid = Grid.of(path)
        values = grid.values(path)
        return cls(values > 0 if (values > 0).sum() == columns else inside_mask(values, path), grid)

    def voxels(self, regions: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """A recording's table of voxels. Each region is (x, y, z) of bool."""
        return self.on.places(self.inside).assign(roi=region_names(regions, self.inside))

    def grid(self, mni: bool = False) -> dict[str, Any]:
        """A recording's notes."""
        return self.on.notes("MNI" if mni else "")


def header_tr(path: Path) -> float | None:
    """In seconds, if the header states a unit of time and neither placeholder, 0 or 1."""
    with _opened(path) as image:
        step, unit = float(image.header["pixdim"][4]), image.header.get_xyzt_units()[1]
    seconds = {"sec": 1, "msec": 1e-3, "usec": 1e-6}.get(unit, 0) * step
    return round(seconds, 6) if step != 1 and 0 < seconds < 30 else None
