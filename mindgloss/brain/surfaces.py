"""GIFTI and CIFTI files. CIFTI's brain-model axis describes the columns of both."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from nibabel.arrayproxy import ArrayProxy
from nibabel.cifti2 import BrainModelAxis, Cifti2Extension, Cifti2HeaderError, LabelAxis

from mindgloss.brain.volumes import FAULTS, Grid
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import downloaded

CORTEX = {"left": "CIFTI_STRUCTURE_CORTEX_LEFT", "right": "CIFTI_STRUCTURE_CORTEX_RIGHT"}
CIFTI = (".dtseries.nii", ".dscalar.nii", ".dlabel.nii")
SURFACE_FILES = (".gii", *CIFTI)
FSLR_VERTICES = 32_492  # in a hemisphere, as in a CIFTI file of 91,282 grayordinates
TEMPLATE_OF = {10_242: "fsaverage5", 40_962: "fsaverage6", FSLR_VERTICES: "fsLR"}
PLACE = ["structure", "vertex", "i", "j", "k"]  # what tells one column from all others

# One file's values (maps, columns), its columns, and the names of its labels.
Contents = tuple[np.ndarray, BrainModelAxis, dict[int, str]]


def hemisphere_of(path: Path) -> str:
    """`left` or `right`, from hemi-L, .L. or lh. in a GIFTI file's name."""
    for side, letter in {"left": "L", "right": "R"}.items():
        if re.search(rf"hemi-{letter}[_.]|(^|\.){letter}\.|(^|[._]){letter.lower()}h[._]", path.name):
            return side
    raise InputError(f"{path}: the name must say hemi-L or hemi-R")


def _read(path: Path) -> Contents:
    if not path.name.endswith(SURFACE_FILES):
        raise InputError(f"{path}: the scans are surfaces, so this must be GIFTI or CIFTI too")
    with blaming(f"{path}: not a whole GIFTI or CIFTI file", *FAULTS, Cifti2HeaderError):
        return (_read_gifti if path.suffix == ".gii" else read_cifti)(downloaded(path))


def _read_gifti(path: Path) -> Contents:
    image = nib.GiftiImage.from_filename(path)
    values = np.vstack([array.data.T for array in image.darrays], dtype=np.float32)
    count = values.shape[1]
    axis = BrainModelAxis.from_surface(np.arange(count), count, CORTEX[hemisphere_of(path)])
    return values, axis, image.labeltable.get_labels_as_dict()


def read_cifti(path: Path) -> Contents:
    """Not by `nibabel.load`, which refuses the voxel sizes of 0 in many of the HCP's files."""
    with path.open("rb") as file:
        header = nib.Nifti2Header.from_fileobj(file, check=False)
    found = [part.get_object() for part in header.extensions if isinstance(part, Cifti2Extension)]
    if not found:
        raise InputError(f"{path}: has no CIFTI header")
    maps, axis = found[0].get_axis(0), found[0].get_axis(1)
    if not isinstance(axis, BrainModelAxis):
        raise InputError(f"{path}: its columns are not vertices and voxels")
    labels = maps.label[0] if isinstance(maps, LabelAxis) else {}
    values = np.asarray(ArrayProxy(path, header).reshape((len(maps), len(axis))), np.float32)
    return values, axis, {number: name for number, (name, _) in labels.items()}


def _read_side_by_side(paths: Sequence[Path]) -> tuple[np.ndarray, BrainModelAxis]:
    """One CIFTI file, or a GIFTI file for each hemisphere."""
    values, axis, _ = _read(paths[0])
    for path in paths[1:]:
        more, more_axis, _ = _read(path)
        if len(more) != len(values):
            raise InputError(f"{path} has {len(more)} volumes, but {paths[0]} has {len(values)}")
        values, axis = np.hstack([values, more]), axis + more_axis
    return values, axis


def _places(axis: BrainModelAxis) -> pd.DataFrame:
    structure = pd.Series(axis.name, dtype=str)
    sides = {name: side for side, name in CORTEX.items()}
    return pd.DataFrame(
        {
            "structure": structure.str.removeprefix("CIFTI_STRUCTURE_").str.lower(),
            "hemisphere": structure.map(sides).fillna("").astype(str),
            "vertex": axis.vertex,
            **dict(zip("ijk", axis.voxel.T, strict=True)),
        }
    )


def _spans(numbers: np.ndarray) -> list[list[int]]:
    """[3, 4, 5, 9] as [[3, 6], [9, 10]], which keeps 91,282 columns small enough for notes."""
    stretches = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [[int(stretch[0]), int(stretch[-1]) + 1] for stretch in stretches]


@dataclass(frozen=True)
class Surface:
    """The vertices of two GIFTI files or the grayordinates of a CIFTI file.

    It serves where a `Grid` does. Values on it, and `inside`, have the shape (columns,).
    """

    axis: BrainModelAxis
    form: str  # gifti or cifti
    source: Path = Path()

    @classmethod
    def of(cls, paths: Sequence[Path]) -> Surface:
        """From one CIFTI file, or from a GIFTI file for each hemisphere."""
        form = "gifti" if paths[0].suffix == ".gii" else "cifti"
        return cls(_read_side_by_side(paths)[1], form, paths[0])

    @classmethod
    def from_notes(cls, notes: dict[str, Any]) -> Surface:
        """The inverse of `notes`."""
        stored, parts = notes["surface"], []
        for name, spans in stored["structures"]:
            numbers = np.concatenate([np.arange(*span) for span in spans])
            if name in stored["vertices"]:
                parts.append(BrainModelAxis.from_surface(numbers, stored["vertices"][name], name))
            else:
                shape, affine = tuple(stored["shape"]), np.array(stored["affine"])
                voxels = np.column_stack(np.unravel_index(numbers, shape, order="F"))
                parts.append(BrainModelAxis(name, voxels, affine=affine, volume_shape=shape))
        return cls(sum(parts[1:], parts[0]), stored["form"])

    @property
    def shape(self) -> tuple[int, ...]:
        """(columns,)"""
        return (len(self.axis),)

    def template(self) -> str:
        """The standard mesh that alone has this many vertices, or nothing."""
        return TEMPLATE_OF.get(max(self.axis.nvertices.values(), default=0), "")

    def cortex(self) -> np.ndarray:
        """Which columns are vertices of the cortex."""
        return np.isin(self.axis.name, list(CORTEX.values()))

    def columns_of(self, places: pd.DataFrame) -> np.ndarray:
        """The column of each row of a table of places, or -1."""
        own = pd.MultiIndex.from_frame(_places(self.axis)[PLACE])
        return own.get_indexer(pd.MultiIndex.from_frame(places[PLACE]))

    def _same_mesh(self, axis: BrainModelAxis) -> bool:
        counts = self.axis.nvertices
        if any(counts.get(name, count) != count for name, count in axis.nvertices.items()):
            return False
        if axis.affine is None or self.axis.affine is None:
            return True
        own = Grid(self.axis.volume_shape, self.axis.affine, self.source)
        return own.equals(Grid(axis.volume_shape, axis.affine, self.source))

    def _refuse(self, path: Path, axis: BrainModelAxis) -> InputError:
        theirs, ours = (
            f"{len(each)} columns on meshes of {listed(each.nvertices.values())} vertices" for each in (axis, self.axis)
        )
        return InputError(f"{path} and {self.source} are on different grids: {theirs} against {ours}")

    def values(self, path: Path) -> np.ndarray:
        """A mask's or an atlas's values at these columns; 0 where the file has none."""
        maps, axis, _ = _read(path)
        if len(maps) != 1:
            raise InputError(f"{path}: a mask holds one map, not {len(maps)}")
        if not self._same_mesh(axis):
            raise self._refuse(path, axis)
        columns = self.columns_of(_places(axis))
        values = np.zeros(self.shape)
        values[columns[columns >= 0]] = np.nan_to_num(maps[0, columns >= 0])
        return values

    def series(self, paths: Sequence[Path], inside: np.ndarray) -> np.ndarray:
        """(volumes, columns inside) of one run."""
        values, axis = _read_side_by_side(paths)
        if axis != self.axis:
            raise self._refuse(paths[0], axis)
        return values[:, inside]

    def places(self, inside: np.ndarray) -> pd.DataFrame:
        """structure, hemisphere, vertex, i, j and k of each column inside; -1 for what it lacks."""
        return _places(self.axis)[inside].reset_index(drop=True)

    def notes(self, space: str = "") -> dict[str, Any]:
        """Every column of the files, so that maps have them all, whatever the mask."""
        axis, structures = self.axis, []
        for name, _, part in axis.iter_structures():
            if name in axis.nvertices:
                numbers = part.vertex
            else:
                numbers = np.ravel_multi_index(tuple(part.voxel.T), axis.volume_shape, order="F")
            structures.append([str(name), _spans(numbers)])
        vertices = {str(name): int(count) for name, count in axis.nvertices.items()}
        stored = {"form": self.form, "vertices": vertices, "structures": structures}
        if axis.affine is not None:
            stored |= {"affine": axis.affine.tolist(), "shape": list(map(int, axis.volume_shape))}
        return {"surface": stored}


Geometry = Grid | Surface


def geometry_of(paths: Sequence[Path]) -> Geometry:
    """Where the values of one NIfTI file, one CIFTI file or two GIFTI files lie."""
    return Surface.of(paths) if paths[0].name.endswith(SURFACE_FILES) else Grid.of(paths[0])


def label_names(path: Path) -> dict[int, str]:
    """The names that a GIFTI or CIFTI atlas gives its numbers."""
    return _read(path)[2]
