"""Voxel scores as NIfTI volumes and as pictures."""

import warnings
from pathlib import Path
from typing import Any

import nibabel as nib
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from nilearn import datasets, plotting, surface

from mindgloss.brain.recording import Recording

VOLUMES = ("r", "scaled", "q", "significant", "ceiling")
STYLE = {"cmap": "inferno", "vmin": 0, "threshold": 1e-6}


def to_volume(values: np.ndarray, voxels: pd.DataFrame, notes: dict[str, Any], outside: float = 0) -> nib.Nifti1Image:
    volume = np.full(notes["shape"], outside, np.float32)
    volume[voxels["i"], voxels["j"], voxels["k"]] = values
    image = nib.Nifti1Image(volume, np.array(notes["affine"]))
    image.set_sform(image.affine, "mni" if notes["mni"] else "aligned")
    return image


def write_maps(voxels: pd.DataFrame, recording: Recording, folder: Path, pictures: bool = True) -> None:
    """Nothing is written for a study without a grid. The pictures show r where it is significant."""
    notes = recording.notes
    if "affine" not in notes:
        return
    for name in filter(voxels.__contains__, VOLUMES):
        to_volume(voxels[name].to_numpy(), voxels, notes, outside=name == "q").to_filename(folder / f"{name}.nii.gz")
    if not pictures:
        return
    plt.switch_backend("agg")
    shown = to_volume((voxels["r"].clip(0) * voxels["significant"]).to_numpy(), voxels, notes)
    style = STYLE | {"vmax": max(float(voxels["r"].max()), 0.1)}
    title = "Held-out r, significant voxels" + (" (simulated data)" if notes.get("simulated") else "")
    with warnings.catch_warnings(action="ignore"):  # nilearn's remarks on empty maps and data types
        figures = {"slices": _slices(shown, voxels, recording, style)}
        if notes["mni"]:
            figures["glass"] = plt.figure(figsize=(10, 3))
            plotting.plot_glass_brain(shown, figure=figures["glass"], display_mode="lyrz", **style)
        if meshes := _meshes(recording):
            figures["cortex"] = _cortex(shown, meshes, style)
    for name, figure in figures.items():
        figure.suptitle(title, y=1.12 if name == "slices" else 1.04, fontsize=11)
        figure.savefig(folder / f"{name}.png", dpi=110, bbox_inches="tight")
        plt.close(figure)


def _slices(shown: nib.Nifti1Image, voxels: pd.DataFrame, recording: Recording, style: dict[str, Any]) -> Any:
    background = recording.anatomy.get("anatomy.nii.gz") or to_volume(np.ones(len(voxels)), voxels, recording.notes)
    if recording.notes["mni"]:
        background = datasets.load_mni152_template(2)
    best = voxels[voxels["significant"]] if voxels["significant"].any() else voxels
    heights = nib.affines.apply_affine(shown.affine, best[["i", "j", "k"]])[:, 2]
    cuts = np.unique(np.quantile(heights, np.linspace(0.1, 0.9, 5), method="nearest")).tolist()
    figure = plt.figure(figsize=(10, 2.8))
    options = {"display_mode": "z", "black_bg": False, "resampling_interpolation": "nearest", "symmetric_cbar": False}
    plotting.plot_stat_map(shown, background, cuts, figure=figure, **options, **style)
    return figure


def _meshes(recording: Recording) -> dict[str, dict[str, Any]]:
    """The person's own surfaces, or for MNI data fsaverage5, which nilearn ships."""
    parts, sides = ("pial", "white", "infl"), ("left", "right")
    if "pial_left.gii" in recording.anatomy:
        return {side: {part: recording.anatomy[f"{part}_{side}.gii"] for part in parts} for side in sides}
    if not recording.notes["mni"]:
        return {}
    average = datasets.fetch_surf_fsaverage("fsaverage5")
    return {side: {part: average[f"{part}_{side}"] for part in (*parts, "sulc")} for side in sides}


def _cortex(shown: nib.Nifti1Image, meshes: dict[str, dict[str, Any]], style: dict[str, Any]) -> Any:
    figure, grid = plt.subplots(2, 2, figsize=(8, 5), subplot_kw={"projection": "3d"})
    for axes, (side, mesh) in zip(grid.T, meshes.items(), strict=True):
        values = np.nan_to_num(surface.vol_to_surf(shown, mesh["pial"], inner_mesh=mesh["white"]))
        options = style | {"threshold": 0.1 * style["vmax"], "bg_map": mesh.get("sulc"), "colorbar": False}
        for ax, view in zip(axes, ("lateral", "ventral"), strict=True):
            plotting.plot_surf(mesh["infl"], values, hemi=side, view=view, axes=ax, figure=figure, **options)
            ax.set_box_aspect(None, zoom=1.45)
            ax.set_title(f"{side}, {view}", fontsize=9, y=0.95)
    scale = plt.cm.ScalarMappable(plt.Normalize(0, style["vmax"]), style["cmap"])
    figure.colorbar(scale, ax=grid, shrink=0.6)
    return figure
