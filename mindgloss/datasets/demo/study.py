"""Simulated people who look at the scenes, written as BIDS with fMRIPrep's derivatives."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from nilearn.datasets import load_mni152_brain_mask

from mindgloss.core.files import write_json
from mindgloss.datasets.demo.params import DemoParams
from mindgloss.datasets.demo.scenes import EXTRAS, PLACES, THINGS, Scene
from mindgloss.datasets.demo.simulator import as_image, planted_responses, time_series

TR, SPACING = 2.0, 10.0  # seconds
# Each region is on one side only, so that a mirrored map shows. MNI centres, in mm.
REGIONS = {"LeftObjects": (-42, -70, -6), "RightPlaces": (28, -46, -10)}
RADIUS = 20


def write_study(scenes: Mapping[str, Scene], wnids: Mapping[str, str], params: DemoParams, folder: Path) -> None:
    """Write sub-01 and onward. `scenes` are by file name, and `wnids` by a scene's thing."""
    brain = load_mni152_brain_mask(params.voxel_mm)
    inside = np.asarray(brain.dataobj) > 0
    millimetres = nib.affines.apply_affine(brain.affine, np.argwhere(inside))
    regions = {}
    for name, centre in REGIONS.items():
        regions[name] = np.linalg.norm(millimetres - centre, axis=1) < RADIUS
        image = as_image(regions[name][None], inside, brain.affine).slicer[..., 0]
        _save(image, folder / f"masks/mask-{name}.nii.gz")
    # The first pictures of run 1 come again in the last run, for a noise ceiling.
    names = list(scenes)
    shown = [*names, *names[: params.runs * params.trials_a_run - len(names)]]
    trials = pd.DataFrame({"stim_file": shown, "wnid": [wnids[scenes[name].thing] for name in shown]})
    parts = zip(*(scenes[name] for name in shown), strict=True)
    things, extras, places = map(_one_hot, parts, (list(THINGS), list(EXTRAS), list(PLACES)), strict=True)
    content = {"LeftObjects": np.c_[things, extras], "RightPlaces": places}

    rng = np.random.default_rng(params.seed)
    for person in range(1, params.people + 1):
        responses = np.zeros((len(shown), inside.sum()), np.float32)
        for name, region in regions.items():
            responses[:, region] = planted_responses(content[name], region.sum(), rng)
        _write_runs(f"sub-{person:02d}", responses, trials, brain, params, rng, folder)
    write_json({"TaskName": "scenes", "RepetitionTime": TR}, folder / "task-scenes_bold.json")
    description = {"Name": "Simulated data for a demonstration", "BIDSVersion": "1.9.0"}
    write_json(description, folder / "dataset_description.json")


def _write_runs(
    person: str,
    responses: np.ndarray,
    trials: pd.DataFrame,
    brain: nib.Nifti1Image,
    params: DemoParams,
    rng: np.random.Generator,
    folder: Path,
) -> None:
    """One person's events, scans and masks, from their responses (trials, voxels in the brain)."""
    inside = np.asarray(brain.dataobj) > 0
    onsets = 6 + SPACING * np.arange(params.trials_a_run)
    times = np.arange(0, onsets[-1] + 16, TR)
    for run, rows in enumerate(np.arange(len(trials)).reshape(params.runs, -1), 1):
        stem = f"{person}/func/{person}_task-scenes_run-{run:02d}"
        derived = f"{folder}/derivatives/fmriprep/{stem}_space-MNI152NLin2009aSym"
        series = time_series(responses[rows], onsets, times, params.noise, rng)
        _save(as_image(series, inside, brain.affine, TR), Path(f"{derived}_desc-preproc_bold.nii.gz"))
        _save(brain, Path(f"{derived}_desc-brain_mask.nii.gz"))
        events = pd.DataFrame({"onset": onsets, "duration": 1.0}, rows).join(trials)
        (folder / stem).parent.mkdir(parents=True, exist_ok=True)
        events.to_csv(folder / f"{stem}_events.tsv", sep="\t", index=False, lineterminator="\n")


def _one_hot(values: Sequence[str], names: list[str]) -> np.ndarray:
    return np.eye(len(names))[[names.index(value) for value in values]]


def _save(image: nib.Nifti1Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.to_filename(path)
