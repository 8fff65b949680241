"""A simulated person who looks at the scenes, written as BIDS with fMRIPrep's derivatives."""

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
    rng = np.random.default_rng(params.seed)
    brain = load_mni152_brain_mask(params.voxel_mm)
    inside = np.asarray(brain.dataobj) > 0
    millimetres = nib.affines.apply_affine(brain.affine, np.argwhere(inside))
    # The first pictures of run 1 come again in the last run, for a noise ceiling.
    names = list(scenes)
    shown = [*names, *names[: params.runs * params.trials_a_run - len(names)]]
    parts = zip(*(scenes[name] for name in shown), strict=True)
    things, extras, places = map(_one_hot, parts, (list(THINGS), list(EXTRAS), list(PLACES)))
    content = {"LeftObjects": np.c_[things, extras], "RightPlaces": places}
    responses = np.zeros((len(shown), inside.sum()), np.float32)
    for name, centre in REGIONS.items():
        region = np.linalg.norm(millimetres - centre, axis=1) < RADIUS
        responses[:, region] = planted_responses(content[name], region.sum(), rng)
        _save(as_image(region[None], inside, brain.affine).slicer[..., 0], folder / f"masks/mask-{name}.nii.gz")

    onsets = 6 + SPACING * np.arange(params.trials_a_run)
    times = np.arange(0, onsets[-1] + 16, TR)
    for run, rows in enumerate(np.arange(len(shown)).reshape(params.runs, -1), 1):
        stem = f"sub-01/func/sub-01_task-scenes_run-{run:02d}"
        derived = f"{folder}/derivatives/fmriprep/{stem}_space-MNI152NLin2009aSym"
        series = time_series(responses[rows], onsets, times, params.noise, rng)
        _save(as_image(series, inside, brain.affine, TR), Path(f"{derived}_desc-preproc_bold.nii.gz"))
        _save(brain, Path(f"{derived}_desc-brain_mask.nii.gz"))
        files = [shown[row] for row in rows]
        events = {"onset": onsets, "duration": 1.0, "stim_file": files, "wnid": [wnids[scenes[f].thing] for f in files]}
        (folder / stem).parent.mkdir(parents=True, exist_ok=True)
        pd.DataFrame(events).to_csv(folder / f"{stem}_events.tsv", sep="\t", index=False, lineterminator="\n")
    write_json({"TaskName": "scenes", "RepetitionTime": TR}, folder / "task-scenes_bold.json")
    write_json(
        {"Name": "Simulated data for a demonstration", "BIDSVersion": "1.9.0"}, folder / "dataset_description.json"
    )


def _one_hot(values: Sequence[str], names: list[str]) -> np.ndarray:
    return np.eye(len(names))[[names.index(value) for value in values]]


def _save(image: nib.Nifti1Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.to_filename(path)
