"""Single-trial betas with a table of trials: GLMsingle's files, or NIfTI, GIFTI or CIFTI images."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import nibabel as nib
import numpy as np
import pandas as pd

from mindgloss.brain.recording import Recording
from mindgloss.brain.surfaces import CIFTI, Geometry, geometry_of, hemisphere_of
from mindgloss.brain.volumes import FAULTS, Grid
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.progress import track
from mindgloss.datasets.glmsingle import ENDINGS, read_glmsingle
from mindgloss.datasets.regions import Masker, mask_files, matching, space_in_name
from mindgloss.datasets.study_folder import read_trials
from mindgloss.datasets.study_params import BetasStudy

USUAL_BETAS = ("**/TYPED_FITHRF_GLMDENOISE_RR.*", "*[bB]etas*")
USUAL_MASKS = ("mask.nii.gz", "mask.nii")
USUAL_TRIALS = ("trials.tsv", "trials.csv")
IMAGES = (".nii", ".nii.gz", ".gii")


def _numerical(path: Path) -> list[str]:
    """A key by which session 2 comes before session 10."""
    return [part.zfill(12) for part in re.split(r"(\d+)", path.as_posix())]


def usual_betas(folder: Path) -> list[Path]:
    """The files that are read if the settings name none."""
    for pattern in USUAL_BETAS:
        paths = [path for path in folder.glob(pattern) if not re.search(r"^\.|mask", path.name)]
        if found := [path for path in paths if path.name.endswith((*ENDINGS, *IMAGES))]:
            return found
    return []


def beta_files(params: BetasStudy) -> list[list[Path]]:
    """The parts in their order, each one file, or a GIFTI file for each hemisphere."""
    folder = params.path
    paths = matching(folder, params.betas, "betas") if params.betas else usual_betas(folder)
    if not paths:
        raise InputError(f"{folder}: holds no {' or '.join(USUAL_BETAS)}; name the files in `betas`")
    paths.sort(key=_numerical)
    if len({(path.suffix, path.name.endswith(CIFTI)) for path in paths}) > 1:
        names = listed(path.name for path in paths)
        raise InputError(f"{folder}: holds betas in several forms ({names}); choose with `betas`")
    if paths[0].suffix != ".gii":
        return [[path] for path in paths]
    left, right = ([path for path in paths if hemisphere_of(path) == s] for s in ("left", "right"))
    if left and right and len(left) != len(right):
        raise InputError(f"{folder}: {len(left)} files of the left hemisphere, {len(right)} of the right")
    return [list(pair) for pair in zip(*filter(None, (left, right)), strict=True)]


def _first_there(folder: Path, names: Iterable[str]) -> str | None:
    """A link that was not fetched counts, so that it is refused rather than passed over."""
    return next((name for name in names if os.path.lexists(folder / name)), None)


def trials_path(params: BetasStudy) -> Path:
    """The table with a row for each beta."""
    return params.path / (params.trials or _first_there(params.path, USUAL_TRIALS) or USUAL_TRIALS[0])


def planned_betas_trials(params: BetasStudy) -> pd.DataFrame:
    """The table of trials, after a check that there are betas."""
    beta_files(params)
    return read_trials(trials_path(params))


def _geometry_files(params: BetasStudy, mask: str | None) -> list[Path]:
    """GLMsingle does not store where its voxels lie, so the mask or the regions must tell."""
    if mask is None:
        if params.regions or params.atlas:
            raise InputError(f"{params.path}: regions in GLMsingle's betas need a `mask` file too")
        return []
    paths = mask_files(params, mask)
    if paths[0].suffix != ".gii":
        return paths[:1]
    return [path for _, path in sorted({hemisphere_of(path): path for path in paths}.items())]


def _glmsingle_rows(path: Path, geometry: Geometry | None, inside: np.ndarray | None) -> np.ndarray:
    """(trials, voxels inside) of one file."""
    betas = read_glmsingle(path)
    if geometry is None or inside is None:
        return betas.reshape(-1, betas.shape[-1]).T
    if betas.shape[:-1] == inside.shape:
        return betas[inside].T
    # A list of voxels is in the order of the language that made it: all, or those of the mask.
    order: Literal["C", "F"] = "F" if path.suffix == ".mat" else "C"
    row_of = np.ravel_multi_index(np.nonzero(inside), inside.shape, order=order)
    if betas.ndim == 2 and len(betas) == inside.size:
        return betas[row_of].T
    if betas.ndim == 2 and len(betas) == len(row_of):
        return betas[np.searchsorted(np.sort(row_of), row_of)].T
    raise InputError(
        f"{path}: betas of shape {betas.shape} fit neither the shape {inside.shape} of "
        f"{geometry.source} nor its {len(row_of)} voxels"
    )


def _measured(geometry: Geometry) -> np.ndarray:
    """Without a mask, the voxels that are 0 or NaN in the first trial are outside the brain."""
    if not isinstance(geometry, Grid):
        return np.ones(geometry.shape, bool)
    with blaming(f"{geometry.source}: not a whole NIfTI file", *FAULTS):
        image: Any = nib.load(geometry.source)
        if len(image.shape) != 4:
            raise InputError(f"{geometry.source}: expected four dimensions, got shape {image.shape}")
        # Whole-number betas are now and then 0 inside the brain, so several trials are asked.
        return np.nan_to_num(image.dataobj[..., :10]).any(-1)


def read_betas(params: BetasStudy) -> Recording:
    """The betas of all files, one after another, with a row of the table for each."""
    parts, table = beta_files(params), trials_path(params)
    trials = read_trials(table)
    mask = params.mask or _first_there(params.path, USUAL_MASKS)
    are_images = parts[0][0].name.endswith(IMAGES)
    placed_by = parts[0] if are_images else _geometry_files(params, mask)
    geometry = geometry_of(placed_by) if placed_by else None
    inside, voxels, notes, meshes = None, None, {}, {}
    if geometry is not None:
        by_mesh = "" if isinstance(geometry, Grid) else geometry.template()
        masker = Masker(geometry, params.space or space_in_name(placed_by[0]) or by_mesh, params)
        regions = masker.regions()
        inside = masker.chosen(mask, regions) if mask else _measured(geometry)
        voxels, notes, meshes = masker.voxels(inside, regions), masker.notes(), masker.meshes()

    responses = np.empty((0, 0), np.float32)
    counts: list[int] = []
    for paths in track(parts, "Reading betas"):
        if are_images and geometry is not None and inside is not None:
            rows = geometry.series(paths, inside)
        else:
            rows = _glmsingle_rows(paths[0], geometry, inside)
        if not counts:
            responses = np.empty((len(trials), rows.shape[1]), np.float32)
        if rows.shape[1] != responses.shape[1]:
            raise InputError(f"{paths[0]}: {rows.shape[1]} voxels; {parts[0][0]} has {responses.shape[1]}")
        start = sum(counts)
        counts.append(len(rows))
        if sum(counts) <= len(trials):
            responses[start : sum(counts)] = rows
    if sum(counts) != len(trials):
        names = listed(paths[0].relative_to(params.path) for paths in parts)
        raise InputError(f"{table}: {len(trials)} trials, but there are {sum(counts)} betas in {names}")
    if "run" not in trials and len(parts) > 1:
        # The betas of one file were estimated together, and so share their noise.
        trials["run"] = np.repeat([f"file-{n + 1}" for n in range(len(parts))], counts)
    if voxels is None:
        voxels = pd.DataFrame({"roi": [""] * responses.shape[1]})
    return Recording(responses, trials, voxels, notes, meshes)
