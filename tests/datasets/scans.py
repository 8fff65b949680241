"""Small scans, masks and tables under the names that BIDS and fMRIPrep give them."""

import json

import nibabel as nib
import numpy as np
import pandas as pd
from nibabel import cifti2
from nibabel.gifti import GiftiDataArray, GiftiImage

from mindgloss.core.schema import validated
from mindgloss.datasets.confounds import USUAL
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import StudyParams

SHAPE, AFFINE = (4, 3, 2), np.diag([3.0, 3, 3, 1])
EVENTS = pd.DataFrame({"onset": 10 + 16.0 * np.arange(6), "duration": 1, "stim_file": [f"p{n}.jpg" for n in range(6)]})
VOLUMES = 60


def read(path, form="bids", **settings):
    person = {"subject": "01", "task": "t"} if form == "bids" else {}
    return read_study(validated(StudyParams, {"form": form, "path": path} | person | settings, "read"))


def made(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def nifti(path, values, affine=AFFINE):
    nib.Nifti1Image(np.float32(values), affine).to_filename(made(path))


def gifti(path, rows):
    GiftiImage(darrays=[GiftiDataArray(np.float32(row)) for row in rows]).to_filename(made(path))


def cifti(path, rows, axis):
    image = nib.Cifti2Image(np.float32(rows), (cifti2.SeriesAxis(0, 2, len(rows)), axis))
    image.nifti_header.set_intent("ConnDenseSeries")
    image.to_filename(made(path))


def grayordinates(vertices, wall=2):
    """Two hemispheres without their first `wall` vertices, and then four voxels of the thalamus."""
    kept, voxels = np.arange(wall, vertices), np.zeros(SHAPE, bool)
    voxels[1:3, :2, 0] = True
    left = cifti2.BrainModelAxis.from_surface(kept, vertices, "cortex_left")
    right = cifti2.BrainModelAxis.from_surface(kept, vertices, "cortex_right")
    return left + right + cifti2.BrainModelAxis.from_mask(voxels, "thalamus_left", AFFINE)


def table(path, frame):
    frame.to_csv(made(path), sep="\t", index=False, na_rep="n/a")


def sidecar(path, **fields):
    made(path).write_text(json.dumps(fields))


def confounds_table(rng, volumes=VOLUMES):
    """With the columns that nilearn's strategies need, and n/a where fMRIPrep writes it."""
    frame = pd.DataFrame(rng.normal(size=(volumes, 8)), columns=USUAL)
    frame = frame.join(frame.diff().add_suffix("_derivative1"))
    frame = frame.join((frame**2).add_suffix("_power2"))
    small = np.r_[np.nan, np.full(volumes - 1, 0.1)]
    return frame.assign(framewise_displacement=small, std_dvars=small, cosine00=np.cos(np.arange(volumes) / 20))


def add_run(raw, derived, rng, run="run-1", space="T1w", person="01", events=EVENTS, series=None):
    """The events, a preprocessed scan of noise or of `series` (x, y, z, volumes), and its mask."""
    session = "".join(f"{part}_" for part in run.split("_") if part.startswith("ses-"))
    name = f"sub-{person}_{session}task-t_{run.removeprefix(session)}"
    stem = f"sub-{person}/{session[:-1]}/func/{name}"
    table(raw / f"{stem}_events.tsv", events)
    sidecar(raw / "task-t_bold.json", RepetitionTime=2)
    series = rng.normal(1000, 5, (*SHAPE, VOLUMES)) if series is None else series
    nifti(derived / f"{stem}_space-{space}_desc-preproc_bold.nii.gz", series)
    nifti(derived / f"{stem}_space-{space}_desc-brain_mask.nii.gz", np.ones(series.shape[:3]))
    return derived / stem
