"""Which of a scan's places become a recording's columns, and in which regions they lie."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd

from mindgloss.brain.surfaces import CORTEX, Geometry, Surface, hemisphere_of, label_names
from mindgloss.brain.volumes import FAULTS, Grid, are_labels, inside_mask, region_names
from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded
from mindgloss.core.sheets import filled, numbers, read_sheet
from mindgloss.datasets.study_params import ImageStudy

MISNAMED = {"LHLO": "LHLOC", "RHLO": "RHLOC", "RHRRSC": "RHRSC"}  # in BOLD5000
SIDECARS = (".json", ".tsv", ".csv")


def space_in_name(path: Path) -> str:
    """The label after space- or tpl- in a file's name, or nothing."""
    found = re.findall(r"(?:^|_)(?:space|tpl)-([A-Za-z0-9]+)", path.name)
    return found[-1] if found else ""


def matching(folder: Path, pattern: str, setting: str) -> list[Path]:
    """The images that a setting names, by their name or by a pattern."""
    paths = [folder / pattern] if (folder / pattern).is_file() else sorted(folder.glob(pattern))
    images = [path for path in paths if path.name[0] != "." and path.suffix not in SIDECARS]
    if not images:
        raise InputError(f"{folder}: no file matches `{setting}: {pattern}`")
    return images


def mask_files(params: ImageStudy, mask: str) -> list[Path]:
    """The files behind the setting `mask`, which is `regions` or names files."""
    if mask != "regions":
        return matching(params.path, mask, "mask")
    if params.regions:
        return matching(params.path, params.regions, "regions")
    if params.atlas:
        return matching(params.path, params.atlas, "atlas")
    raise InputError("`mask: regions` needs the setting `regions` or `atlas`")


@dataclass
class Masker:
    """Brings masks, regions and atlases onto the scans' geometry, and notes what it did."""

    geometry: Geometry
    space: str  # of the scans; empty where it is unknown, or the scanner's own
    params: ImageStudy
    remarks: list[str] = field(default_factory=list)
    mni: bool = False  # a mask's header says so

    def values(self, path: Path, space: str | None = None) -> np.ndarray:
        """A file's values at the scans' places. Only a file of the scans' space is resampled."""
        if space is None:
            space = self.params.mask_space or space_in_name(path)
        if space and self.space and space != self.space:
            raise InputError(f"{path} is in the space {space}, but the scans are in {self.space}")
        if isinstance(self.geometry, Grid):
            own = Grid.of(path)
            self.mni |= own.mni and not self.space
            if not self.geometry.equals(own):
                self._allow_resampling(self.geometry, own, space)
        return self.geometry.values(path)

    def _allow_resampling(self, grid: Grid, own: Grid, space: str) -> None:
        if not space and own.source.parent.name == "anat":
            space = "T1w"  # which BIDS leaves out of the name there
        if not space or space != (self.space or self.params.mask_space):
            name = self.space or "<its name>"
            advice = f". If both are in one space, `mask_space: {name}` has the first resampled"
            raise grid.refuse(own, advice)
        self.remarks.append(
            f"{own.source.name} was resampled from {own.shape} to the scans' {grid.shape} voxels, by nearest neighbour."
        )

    def mask(self, path: Path, space: str | None = None) -> np.ndarray:
        """Where a mask file is above zero, but for dust."""
        values = self.values(path, space)
        inside = inside_mask(values, path)
        if dust := int((values > 0).sum() - inside.sum()):
            self.remarks.append(
                f"{dust} faint values of {path.name}, at most {values[~inside].max():.2g}, "
                "are taken for the dust of interpolation, and lie outside."
            )
        return inside

    def regions(self) -> dict[str, np.ndarray]:
        """Each region of the settings `regions` and `atlas`. Two hemispheres' files join."""
        folder, parts = self.params.path, []
        if pattern := self.params.regions:
            paths = matching(folder, pattern, "regions")
            names = [(_region_name(path), _side(path)) for path in paths]
            if len(set(names)) < len(names):
                raise InputError(f"{folder}: `regions: {pattern}` matches several files for one region")
            parts += [(_region_name(path), self.mask(path)) for path in paths]
        if self.params.atlas:
            for path in matching(folder, self.params.atlas, "atlas"):
                parts += self._atlas(path)
        regions: dict[str, np.ndarray] = {}
        for name, region in parts:
            name = name.replace("|", "/")  # a bar would make two regions of it
            regions[name] = regions.get(name, False) | region
        return regions

    def _atlas(self, path: Path) -> list[tuple[str, np.ndarray]]:
        values = self.values(path)
        if not are_labels(values):
            raise InputError(f"{path}: an atlas holds whole numbers; was it resampled smoothly?")
        labels = values.round().astype(int)
        present = np.unique(labels[inside_mask(labels, path)])
        names = label_names(path) if isinstance(self.geometry, Surface) else {}
        names |= _listed_names(path, self.params.path)
        return [(names.get(label) or str(label), labels == label) for label in present]

    def chosen(self, mask: str, regions: dict[str, np.ndarray]) -> np.ndarray:
        """The places inside `mask`, which is `regions` or names files."""
        paths = mask_files(self.params, mask)
        parts = regions.values() if mask == "regions" else map(self.mask, paths)
        return np.any(list(parts), 0)

    def voxels(self, inside: np.ndarray, regions: dict[str, np.ndarray]) -> pd.DataFrame:
        """A recording's table of voxels."""
        return self.geometry.places(inside).assign(roi=region_names(regions, inside))

    def notes(self) -> dict[str, Any]:
        """A recording's notes on its space and its masks."""
        notes = self.geometry.notes("MNI" if self.mni else self.space)
        return notes | {"space": self.space, "remarks": list(dict.fromkeys(self.remarks))}

    def meshes(self) -> dict[str, Path]:
        """The files of the setting `meshes`, under the names that a recording keeps them by."""
        if not self.params.meshes or not isinstance(self.geometry, Surface):
            return {}
        paths = matching(self.params.path, self.params.meshes, "meshes")
        if sorted(map(hemisphere_of, paths)) != ["left", "right"]:
            raise InputError(f"`meshes: {self.params.meshes}` must match one file for each hemisphere")
        for path in paths:
            with blaming(f"{path}: not a whole GIFTI mesh", *FAULTS):
                points = nib.GiftiImage.from_filename(downloaded(path)).agg_data("pointset")
            wanted = self.geometry.axis.nvertices.get(CORTEX[hemisphere_of(path)], len(points))
            if len(points) != wanted:
                raise InputError(f"{path}: a mesh of {len(points)} vertices; the scans have {wanted}")
        return {f"infl_{hemisphere_of(path)}.gii": path for path in paths}


def _side(path: Path) -> str:
    return hemisphere_of(path) if path.suffix == ".gii" else ""


def _region_name(path: Path) -> str:
    """sub-CSI1_mask-LHPPA.nii.gz is the region LHPPA, and lh.V1.label.gii part of V1."""
    name = re.sub(r"^([lr]h|[LR])\.(?=.*\.gii$)", "", path.name)
    name = name.partition(".")[0].rpartition("mask-")[2]
    if path.suffix == ".gii":
        name = re.sub(r"hemi-[LR]_|_hemi-[LR]$", "", name)
    return MISNAMED.get(name, name)


def _listed_names(atlas: Path, root: Path) -> dict[int, str]:
    """From the BIDS table of `index` and `name` that lies beside an atlas, or above it."""
    *entities, suffix = atlas.name.partition(".")[0].split("_")
    for folder in atlas.parents:
        tables = folder.glob("*.tsv") if folder.is_relative_to(root) else []
        for table in sorted(tables, key=lambda path: (-len(path.name), path.name)):
            *own_entities, own_suffix = table.stem.split("_")
            if own_suffix == suffix and set(own_entities) <= set(entities):
                sheet = read_sheet(table, ["index", "name"])
                labels = numbers(sheet, "index", table).astype(int).tolist()
                return dict(zip(labels, filled(sheet, "name", table), strict=True))
    return {}
