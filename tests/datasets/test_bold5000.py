import shutil
import tarfile
import zlib

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from mindgloss import evaluate_decoder
from mindgloss.brain.recording import Recording
from mindgloss.brain.splits import SplitParams, make_folds
from mindgloss.brain.volumes import Grid
from mindgloss.core.errors import InputError
from mindgloss.core.schema import validated
from mindgloss.datasets.bids import planned_bids_trials
from mindgloss.datasets.bold5000 import read_stimulus_list
from mindgloss.datasets.regions import Masker
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import BidsStudy, StudyParams
from tests.datasets.planted import plant

BIDS = {"form": "bids", "task": "5000scenes", "regions": "derivatives/spm/sub-CSI1/*"}


def content_of(names):
    return np.stack([np.random.default_rng(zlib.crc32(name.encode())).standard_normal(8, np.float32) for name in names])


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    with tarfile.open(shared / "bold5000/bids_metadata.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "ds001499"


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("planted"), np.random.default_rng(0)
    (root / "task-5000scenes_bold.json").write_text('{"RepetitionTime": 2}')
    for session, run in np.ndindex(2, 3):
        (folder := root / f"sub-CSI1/ses-0{session + 1}/func").mkdir(parents=True, exist_ok=True)
        names = [f"n01440764_{n}.JPEG" for n in rng.choice(2000, 37, replace=False)]
        events = pd.DataFrame(
            {
                "onset": 6 + 10 * np.arange(37) + rng.uniform(-0.005, 0.04, 37),
                "duration": 1,
                "stim_file": names,
            }
        )
        events.to_csv(
            folder / f"sub-CSI1_ses-0{session + 1}_task-5000scenes_run-0{run + 1}_events.tsv",
            sep="\t",
            index=False,
        )
    places = np.arange(60).reshape(5, 4, 3)
    regions = {
        name: nib.Nifti1Image((places % 3 == n).astype(np.uint8), np.diag([2, 2, 2, 1]))
        for n, name in enumerate(["LHLO", "RHPPA"])
    }
    plant(root, content_of, regions, noise=1.5)
    return root


def read(root, **settings):
    return read_study(validated(StudyParams, {"path": root, "subject": "CSI1", **settings}, ""))


def pairwise(recording):
    stimuli, runs = recording.trials["stimulus"], recording.trials["run"]
    found = evaluate_decoder(recording.responses, content_of(stimuli), stimuli, runs, kind="ridge", refits=0)
    return found.metrics["pairwise"]


def test_bids_is_best_at_the_planted_delay(planted):
    scores = {delay: pairwise(read(planted, **BIDS, delay=delay)) for delay in (2, 4, 6, 8)}
    assert max(scores, key=scores.get) == 6 and scores[6] > 0.9 and scores[2] < 0.65
    assert all(pairwise(read(planted, **BIDS, response=response)) > 0.9 for response in ("window", "glm"))
    recording = read(planted, **BIDS)
    assert len(recording.voxels) == 40 and list(recording.regions()) == ["LHLOC", "RHPPA"]
    assert set(recording.trials["wnid"]) == {"n01440764"}


def test_region_files_are_best_at_the_planted_delay(planted, tmp_path):
    scores = {n: pairwise(read(planted, form="bold5000_rois", volumes=f"TR{n}")) for n in (2, 3, 4, 5)}
    assert max(scores, key=scores.get) == 4 and scores[4] > 0.9
    shutil.copytree(planted / "ROIs", tmp_path / "ROIs", ignore=shutil.ignore_patterns("h5"))
    from_mat, from_h5 = (read(root, form="bold5000_rois", regions="LH*") for root in (tmp_path, planted))
    np.testing.assert_array_equal(from_mat.responses, from_h5.responses)
    assert from_mat.trials["stimulus"].equals(read(planted, **BIDS).trials["stimulus"]) and len(from_mat.voxels) == 20


def test_betas(planted, tmp_path):
    assert pairwise(read(planted, form="bold5000_betas")) > 0.9
    folder = shutil.copytree(planted / "release2", tmp_path / "release2")
    (folder / "CSI1_imgnames.txt").write_text("a.jpg\n" * 221)
    with pytest.raises(InputError, match="221 stimuli, but the responses have 222"):
        read(folder, form="bold5000_betas")
    next(folder.glob("*ses-01*")).unlink()
    with pytest.raises(InputError, match="no betas for session 1"):
        read(folder, form="bold5000_betas")


@pytest.mark.parametrize(("subject", "runs"), [("CSI1", 142), ("CSI2", 142), ("CSI3", 142), ("CSI4", 84)])
def test_real_events_give_the_real_lists_and_no_picture_is_in_two_splits(real, shared, subject, runs):
    for path in real.glob(f"sub-{subject}/*/func/*events.tsv"):
        path.with_name(path.name.replace("events.tsv", "bold.nii.gz")).touch()
    params = BidsStudy(form="bids", path=real, subject=subject, task="5000scenes", derivatives=None, mask="all")
    events = planned_bids_trials(params)
    listed = read_stimulus_list(shared / f"bold5000/stim_lists/{subject}_stim_lists.txt", 37 * runs)
    assert events["run"].nunique() == runs
    assert events["stimulus"].tolist() == listed["stimulus"].str.removeprefix("rep_").tolist()
    trials = Recording(np.arange(len(events))[:, None], events, pd.DataFrame({"roi": [""]})).tidied(False).trials
    for method in ("runs", "paper", "repeated"):
        [fold] = make_folds(trials, SplitParams(method=method))[1]
        pictures = [set(trials["stimulus"][rows]) for rows in fold]
        assert sum(map(len, pictures)) == len(set().union(*pictures))
        if method == "runs":
            assert not set(trials["run"][fold.train]) & set(trials["run"][fold.test])
        elif subject != "CSI4":
            assert list(map(len, fold)) == [4254, 500, 500] if method == "paper" else len(pictures[2]) == 113


@pytest.mark.parametrize(("subject", "voxels"), [("CSI1", 1685), ("CSI2", 2270), ("CSI3", 3104)])
def test_real_masks(shared, subject, voxels):
    folder = shared / "bold5000/roi_masks"
    params = BidsStudy(form="bids", path=folder, subject=subject, task="x", regions=f"sub-{subject}_*")
    regions = Masker(Grid.of(next(folder.glob(params.regions))), "T1w", params).regions()
    assert set(regions) == {side + area for side in ("LH", "RH") for area in ("EarlyVis", "LOC", "OPA", "PPA", "RSC")}
    assert sum(mask.sum() for mask in regions.values()) == voxels
