"""Real layouts, with small generated scans under their names."""

import csv
import json
import re
import tarfile

import numpy as np
import pytest

from mindgloss.core.errors import InputError
from mindgloss.datasets.discovery import discover
from tests.datasets.scans import (
    AFFINE,
    EVENTS,
    SHAPE,
    VOLUMES,
    confounds_table,
    gifti,
    made,
    nifti,
    read,
    sidecar,
    table,
)

MNI = "MNI152NLin2009cAsym"
NUMBERED = [f"run-{number}" for number in range(1, 13)]
# A task of each data set, its TR, and its runs in the order of acquisition.
EXAMPLES = {
    "ds000117": ("facerecognition", 2, [f"ses-mri_{run}" for run in NUMBERED[:9]]),
    "ds002": ("deterministicclassification", 2, NUMBERED[:2]),
    "ds003": ("rhymejudgment", 2, [""]),
    "ds005": ("mixedgamblestask", 2, NUMBERED[:3]),
    "ds006": (
        "livingnonlivingdecisionwithplainormirrorreversedtext",
        2,
        [f"ses-{session}_{run}" for session in ("pre", "post") for run in NUMBERED[:6]],
    ),
    "ds007": ("stopsignalwithmanualresponse", 2, NUMBERED[:2]),
    "ds009": ("emotionalregulation", 2, NUMBERED[:2]),
    "ds011": ("Dualtaskweatherprediction", 2, NUMBERED[:2]),
    "ds051": ("abstractconcretejudgment", 2, NUMBERED[:8]),
    "ds101": ("Simontask", 2, NUMBERED[:2]),
    "ds105": ("objectviewing", 2.5, NUMBERED),
    "ds108": ("Emotionregulation", 2, NUMBERED[:6]),
    "synthetic": (
        "nback",
        2.5,
        [f"ses-{session}_{run}" for session in "12" for run in NUMBERED[:2]],
    ),
}


@pytest.fixture(scope="module")
def examples(shared, tmp_path_factory):
    """In each scan, a voxel's value is the number of its volume."""
    folder = tmp_path_factory.mktemp("examples")
    with tarfile.open(shared / "bids_layouts/bids_examples.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    for path in folder.glob("**/func/*.nii*"):
        nifti(
            path,
            np.zeros((2, 1, 1, 1)) + np.arange(500) if "_bold." in path.name else np.ones((2, 1, 1)),
        )
    return folder


def stated_onsets(root, task, run, column):
    def unpadded(path):
        return re.sub(r"-0+(?=\d)", "-", path.name)

    paths = [
        path
        for path in root.glob(f"sub-*/**/*task-{task}_*events.tsv")
        if all(f"_{part}_" in unpadded(path) for part in run.split("_") if part)
    ]
    [path] = paths or [root / f"task-{task}_events.tsv"]
    rows = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
    return sorted(float(row["onset"]) for row in rows if row[column] != "n/a")


@pytest.mark.parametrize("name", EXAMPLES)
def test_runs_order_tr_and_trials(examples, name):
    task, tr, runs = EXAMPLES[name]
    column = "stim_file" if name == "ds000117" else "trial_type"
    scans = (
        {"entities": {"space": "T1w"}, "mask": "brain"} if name == "synthetic" else {"derivatives": None, "mask": "all"}
    )
    recording = read(examples / name, task=task, stimulus_column=column, scale=False, detrend=False, **scans)
    onsets = np.concatenate([stated_onsets(examples / name, task, run, column) for run in runs])
    assert recording.trials["run"].unique().tolist() == runs
    np.testing.assert_array_equal(recording.trials["onset"], onsets)
    np.testing.assert_allclose((recording.responses[:, 0] + 249.5) * tr, onsets + 6, atol=0.56 * tr)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("ds000001-fmriprep", "preprocessed scans, but no events"),
        ("eyetracking_fmri", "no task .rest. has events that name"),
    ],
)
def test_data_sets_without_trials_are_refused_for_that(examples, tmp_path, name, reason):
    with pytest.raises(InputError, match=reason):
        discover(examples / name)


def write_listing(listing, folder, rng):
    """fMRIPrep's output beside a raw data set. Each space has a grid of its own."""
    for name in listing.read_text().split():
        path = made(folder / "fmriprep" / name)
        shape = (3, 3, 2) if MNI in name else SHAPE if "T1w" in name or "anat/" in name else (2, 2, 2)
        if name.endswith("_bold.nii.gz"):
            nifti(path, np.zeros((*shape, 1)) + np.arange(VOLUMES))
        elif name.endswith(".nii.gz") and "anat/" in name:
            nifti(
                path,
                np.full(np.multiply(shape, 3), 1011 if "aparc" in name else 1),
                AFFINE * [1 / 3, 1 / 3, 1 / 3, 1],
            )
        elif name.endswith(".nii.gz"):
            nifti(path, np.ones(shape))
        elif name.endswith(".func.gii"):
            gifti(path, np.zeros(7 if "fsnative" in name else 5) + np.arange(VOLUMES)[:, None])
        elif name.endswith(".label.gii"):
            gifti(path, [np.arange(7) > 0])
        elif name.endswith("_timeseries.tsv"):
            table(path, confounds_table(rng))
            table(folder / "raw" / name.replace("desc-confounds_timeseries", "events"), EVENTS)
        elif name.endswith("_bold.json"):
            sidecar(path, RepetitionTime=2, SliceTimingCorrected=True, StartTime=1.5)
        else:
            path.write_text(json.dumps({}))


@pytest.mark.parametrize(
    ("listing", "entities", "mask", "runs", "columns"),
    [
        ("ds005", {"space": "fsaverage5"}, "cortex", 2, 10),
        ("ds005", {"space": "fsnative"}, "cortex", 2, 12),
        ("ds054", {"space": MNI}, "cortex", 2, 18),
        ("ds054", {"space": "T1w"}, "cortex", 2, 24),
        ("ds054", {"space": ""}, "brain", 2, 8),
        ("ds210", {}, "cortex", 1, 18),
        ("ds210", {"echo": 2}, "brain", 1, 8),
    ],
)
def test_fmripreps_listings(shared, tmp_path, rng, listing, entities, mask, runs, columns):
    write_listing(shared / f"bids_layouts/fmriprep_{listing}.txt", tmp_path, rng)
    [found] = discover(tmp_path / "raw")
    assert found.read["raw"] == "raw" and found.trials["run"].unique().tolist() == NUMBERED[:runs]
    plain = {"entities": entities, "mask": mask, "confounds": [], "scale": False, "detrend": False}
    recording = read(**found.read | plain)
    assert recording.responses.shape == (6 * runs, columns)
    assert (recording.responses[:6, 0] + 29.5).tolist() == [7, 15, 23, 31, 39, 47]
