"""A simulated CIFTI study of 91,282 columns and 5,000 trials, and the memory that reading takes.

`python -m benchmarks.cifti DIR` keeps the study in DIR (3.8 GB), for `mindgloss init --brain DIR`.
Its stimuli are texts, and the first 500 vertices are tuned to their words.
"""

import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
from nibabel.cifti2 import BrainModelAxis, SeriesAxis

from benchmarks.timing import peak_gb
from mindgloss.core.files import write_json
from mindgloss.datasets.confounds import USUAL
from mindgloss.datasets.demo.simulator import haemodynamic, planted_responses
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import BidsStudy

RUNS, TRIALS_A_RUN, TR, SPACING, TUNED = 50, 100, 2.0, 4.0, 500
WORDS = [
    "red green blue black white small large old young wet dry shiny".split(),
    "dog cat horse bird fish car bus boat train chair apple guitar man woman child".split(),
    "beach forest kitchen street field mountain river garden office market station desert".split(),
]


def grayordinates() -> BrainModelAxis:
    """With the standard counts, though not at the standard places."""
    left = BrainModelAxis.from_surface(np.arange(29_696), 32_492, "cortex_left")
    right = BrainModelAxis.from_surface(np.arange(29_716), 32_492, "cortex_right")
    voxels = np.zeros((91, 109, 91), bool)
    voxels[30:62, 40:72, 20:52] = np.arange(32**3).reshape(32, 32, 32) < 31_870
    return left + right + BrainModelAxis.from_mask(voxels, "other", np.diag([2.0, 2, 2, 1]))


def write_study(root: Path) -> None:
    """One person's runs under the names that fMRIPrep gives them."""
    rng, axis = np.random.default_rng(0), grayordinates()
    chosen = [rng.integers(len(words), size=RUNS * TRIALS_A_RUN) for words in WORDS]
    parts = [np.take(words, own) for words, own in zip(WORDS, chosen, strict=True)]
    texts = [f"the {look} {thing} at the {place}" for look, thing, place in zip(*parts, strict=True)]
    content = np.hstack([np.eye(len(words))[own] for words, own in zip(WORDS, chosen, strict=True)])
    responses = planted_responses(content, TUNED, rng)
    onsets = 6 + SPACING * np.arange(TRIALS_A_RUN)
    times = np.arange(0, onsets[-1] + 14, TR)
    raw, derived = root / "sub-01/func", root / "derivatives/fmriprep/sub-01/func"
    for folder in (raw, derived):
        folder.mkdir(parents=True)
    write_json({"RepetitionTime": TR}, root / "task-texts_bold.json")
    write_json({"Name": "Simulated data", "BIDSVersion": "1.9.0"}, root / "dataset_description.json")
    for run, rows in enumerate(np.arange(len(texts)).reshape(RUNS, -1), 1):
        stem = f"sub-01_task-texts_run-{run:02d}"
        events = pd.DataFrame({"onset": onsets, "duration": 1, "text": np.take(texts, rows)})
        events.to_csv(raw / f"{stem}_events.tsv", sep="\t", index=False)
        confounds = pd.DataFrame(rng.standard_normal((len(times), len(USUAL))), columns=USUAL)
        confounds.to_csv(derived / f"{stem}_desc-confounds_timeseries.tsv", sep="\t", index=False)
        series = 100 + 2 * rng.standard_normal((len(times), len(axis)), np.float32)
        series[:, :TUNED] += haemodynamic(times[:, None] - onsets, 6) @ responses[rows]
        image = nib.Cifti2Image(series, (SeriesAxis(0, TR, len(times)), axis))
        image.nifti_header.set_intent("ConnDenseSeries")
        image.to_filename(derived / f"{stem}_space-fsLR_den-91k_bold.dtseries.nii")


def measure(root: Path) -> None:
    """Read all the columns; `mask: cortex` would leave out the voxels."""
    params = BidsStudy(form="bids", path=root, subject="01", task="texts", mask="brain", simulated=True)
    trials, columns = read_study(params).responses.shape
    costs = f"{time.process_time():.0f} s of CPU, and at most {peak_gb():.1f} GB"
    print(f"Reading {trials:,} trials of {columns:,} grayordinates: {costs}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else scratch)
        # In a process of its own, so that its memory and time are not counted.
        writer = multiprocessing.get_context("spawn").Process(target=write_study, args=(folder,))
        writer.start()
        writer.join()
        measure(folder)
