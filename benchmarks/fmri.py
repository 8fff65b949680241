"""Reading a run of BOLD5000's size into trial responses, against nilearn's masker."""

import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from nilearn.maskers import NiftiMasker

from benchmarks.timing import show, timed
from mindgloss.brain.timeseries import trial_responses
from mindgloss.brain.timing import Timing
from mindgloss.brain.volumes import Mask

SHAPE, VOLUMES, VOXELS = (71, 89, 72), 194, 43_312
rng = np.random.default_rng(0)
confounds, events = (
    rng.standard_normal((VOLUMES, 8)),
    pd.DataFrame({"onset": 6.0 + 10 * np.arange(37)}),
)

with tempfile.TemporaryDirectory() as scratch:
    run, mask = Path(scratch, "run.nii.gz"), Path(scratch, "mask.nii.gz")
    distance = np.linalg.norm(np.indices(SHAPE).T - np.array(SHAPE) / 2, axis=-1).T
    volumes = np.zeros((*SHAPE, VOLUMES), np.float32)
    volumes[distance < 36] = rng.normal(500, 10, ((distance < 36).sum(), VOLUMES))
    nib.Nifti1Image(volumes, np.eye(4)).to_filename(run)
    inside = (distance < 36) & (rng.random(SHAPE) < VOXELS / (distance < 36).sum())
    nib.Nifti1Image(inside.astype(np.uint8), np.eye(4)).to_filename(mask)

    def read() -> np.ndarray:
        own = Mask.load(mask)
        series = own.on.series([run], own.inside)
        return trial_responses(series, events, 2.0 * np.arange(VOLUMES), Timing(), confounds)[0]

    ours, responses = timed(read, 2)
    masker = NiftiMasker(mask, detrend=True, standardize=None, reports=False).fit()
    theirs, series = timed(lambda: masker.transform(run, confounds), 2)
    gap = np.abs(series[6::5][:37] - responses).max()
    show(
        "Reading an fMRI run",
        ours,
        "nilearn's NiftiMasker",
        theirs,
        f"largest difference {gap:.0e}",
    )
