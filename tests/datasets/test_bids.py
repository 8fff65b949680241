import json

import nibabel as nib
import numpy as np
import pytest
from nilearn import masking, signal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

from mindgloss.brain.timing import volume_at
from mindgloss.brain.volumes import Mask
from mindgloss.core.errors import InputError
from mindgloss.datasets.studies import planned_trials, read_study
from mindgloss.datasets.study_params import BidsStudy

AFFINE = np.diag([2.0, 2, 2, 1])
EVENTS = "onset\tduration\tstim_file\n25.9978\t1\ta.jpg\n30\t0\tn/a\n36.0062\t1\tb.jpg\n"


def write_run(root, run, header_tr=2.0, unit="sec", padded="{:02d}"):
    """Each voxel holds 100 x the run's number plus the volume's."""
    volumes = np.broadcast_to(100 * run + np.arange(30, dtype=np.float32), (3, 2, 2, 30)).copy()
    volumes[0, 0, 0], volumes[0, 0, 1] = 7, np.nan
    image = nib.Nifti1Image(volumes, AFFINE)
    image.header.set_xyzt_units("mm", unit)
    image.header["pixdim"][4] = header_tr
    image.to_filename(root / f"sub-1/func/sub-1_task-x_run-{run}_bold.nii.gz")
    (root / f"sub-1/func/sub-1_task-x_run-{padded.format(run)}_events.tsv").write_text(EVENTS)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "sub-1/func").mkdir(parents=True)
    (tmp_path / "task-x_bold.json").write_text('{"RepetitionTime": 2}')
    nib.Nifti1Image(np.ones((3, 2, 2), np.uint8), AFFINE).to_filename(tmp_path / "mask.nii.gz")
    for run in (1, 2, 10):
        write_run(tmp_path, run)
    return tmp_path


def read(root, **more):
    plain = {
        "derivatives": None,
        "mask": "mask.nii.gz",
        "delay": 0,
        "detrend": False,
        "scale": False,
    }
    return read_study(BidsStudy(form="bids", path=root, subject="01", task="x", **plain | more))


def volumes_taken(root, **more):
    return (read(root, **more).responses[:2, 0] + 14.5).round(4).tolist()  # a run is centred


def test_planned_trials_are_those_that_are_read(root):
    params = BidsStudy(form="bids", path=root, subject="01", task="x", derivatives=None, mask="all")
    assert planned_trials(params).equals(read(root).trials)


def test_onsets_are_rounded():
    assert volume_at(np.array([25.9978, 36.0062]), 2.0 * np.arange(30), 2).tolist() == [13, 18]


def test_runs_are_joined_by_number_and_bad_voxels_are_counted(root):
    recording = read(root)
    assert recording.trials["run"].unique().tolist() == ["run-1", "run-2", "run-10"]
    assert recording.responses.shape == (6, 10) and recording.notes["voxels_left_out"] == 2


@pytest.mark.parametrize(("file", "what"), [("run-2_bold.nii.gz", "volumes"), ("run-02_events.tsv", "events")])
def test_a_gap_is_refused(root, file, what):
    (root / f"sub-1/func/sub-1_task-x_{file}").unlink()
    with pytest.raises(InputError, match=f"no {what} for run-2"):
        read(root)


@pytest.mark.parametrize(
    ("settings", "volumes"),
    [
        ({}, [13, 18]),
        ({"delay": 6}, [16, 21]),
        ({"dropped_volumes": 4}, [9, 14]),
        ({"delay": 5, "slice_time_ref": 0.5}, [15, 20]),
        ({"slice_time_ref": 0.5}, [13, 18]),
        ({"response": "window"}, [15.5, 20.5]),
    ],
)
def test_timing(root, settings, volumes):
    assert volumes_taken(root, **settings) == volumes


def test_the_slice_reference_is_applied_once(root):
    (root / "task-x_bold.json").write_text('{"RepetitionTime": 2, "StartTime": 1.0}')
    assert volumes_taken(root, delay=5) == volumes_taken(root, delay=5, slice_time_ref=0.5) == [15, 20]


@pytest.mark.parametrize(("tr", "unit"), [(0, "sec"), (1, "sec"), (2000, "msec"), (2000, "sec")])
def test_the_sidecar_wins_and_a_tr_is_never_assumed(root, tr, unit):
    write_run(root, 1, tr, unit)
    assert volumes_taken(root) == [13, 18]
    (root / "task-x_bold.json").unlink()
    if unit == "msec":
        assert volumes_taken(root) == [13, 18]
    else:
        with pytest.raises(InputError, match="TR is stated nowhere"):
            read(root)


def test_a_late_trial_is_counted_and_left_out(root):
    (root / "sub-1/func/sub-1_task-x_run-01_events.tsv").write_text(EVENTS + "61\t1\tc.jpg\n")
    recording = read(root)
    assert len(recording.trials) == 6 and recording.notes["trials_left_out"] == 1


@pytest.mark.parametrize(("shift", "flip", "accepted"), [(1e-6, 1, True), (2, 1, False), (0, -1, False)])
def test_the_masks_grid(root, shift, flip, accepted):
    affine = AFFINE * [flip, 1, 1, 1] + shift * np.eye(4, k=3)
    nib.Nifti1Image(np.full((3, 2, 2), 0.3, np.float32), affine).to_filename(root / "mask.nii.gz")
    if accepted:
        assert len(read(root).voxels) == 10
    else:
        with pytest.raises(InputError, match=r"different grids: shape .* affine .* against shape .* affine"):
            read(root)


@pytest.mark.parametrize(
    "content",
    ["version https://git-lfs.github.com/spec/v1\n", "/annex/objects/MD5E-s1--a.nii.gz\n", None],
)
def test_content_that_was_not_downloaded(root, content):
    (path := root / "sub-1/func/sub-1_task-x_run-2_bold.nii.gz").unlink()
    path.write_text(content) if content else path.symlink_to("nowhere")
    with pytest.raises(InputError, match="run-2_bold.nii.gz: .* not downloaded"):
        read(root)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
def test_int16_is_scaled_as_nilearn_scales_it_and_a_cut_file_is_refused(root, rng, name):
    nib.Nifti1Image(rng.normal(900, 50, (3, 2, 2, 400)), AFFINE, dtype=np.int16).to_filename(root / name)
    mask = Mask.load(root / "mask.nii.gz")
    np.testing.assert_allclose(
        mask.on.series([root / name], mask.inside),
        masking.apply_mask(root / name, mask.on.source),
        rtol=1e-6,
    )
    (root / name).write_bytes((root / name).read_bytes()[:-3000])
    with pytest.raises(InputError, match="not a whole NIfTI"):
        mask.on.series([root / name], mask.inside)


def test_confounds_are_removed_as_nilearn_removes_them(root, rng):
    confounds, volumes = (
        rng.standard_normal((30, 2)),
        rng.normal(100, 1, (3, 2, 2, 30)).astype(np.float32),
    )
    nib.Nifti1Image(volumes, AFFINE).to_filename(root / "sub-1/func/sub-1_task-x_run-1_bold.nii.gz")
    for run in (1, 2, 10):
        path = root / f"sub-1/func/sub-1_task-x_run-{run}_desc-confounds_timeseries.tsv"
        np.savetxt(path, confounds, delimiter="\t", header="csf\trot_x", comments="")
    expected = signal.clean(volumes.reshape(12, 30).T.astype(float), standardize=None, confounds=confounds)
    ours = read(root, confounds=["csf", "rot_x"], detrend=True).responses[:2]
    np.testing.assert_allclose(ours, expected[[13, 18], 2:], atol=1e-4)


@pytest.mark.parametrize("acquisition", ["slice", "25mm"])
def test_haxby_equals_nilearns_masking(shared, acquisition):
    root = shared / "fmri/haxby2001"
    mask = Mask.load(root / f"masks/{acquisition}.nii.gz")
    runs = sorted(root.glob(f"sub-1/func/*acq-{acquisition}*"))
    assert len(runs) == 12 and json.loads((root / "task-objectviewing_bold.json").read_text())["RepetitionTime"] == 2.5
    for run in runs:
        np.testing.assert_allclose(
            mask.on.series([run], mask.inside), masking.apply_mask(run, mask.on.source), rtol=1e-6
        )


@pytest.mark.parametrize("timing", [{"response": "glm"}, {"response": "window", "window": (5, 25)}])
def test_haxby_tells_faces_from_houses_on_held_out_runs(shared, timing):
    files = {"derivatives": None, "entities": {"acq": "slice"}, "mask": "masks/slice.nii.gz"}
    study = {
        "path": shared / "fmri/haxby2001",
        "subject": 1,
        "task": "objectviewing",
        "stimulus_column": "trial_type",
    }
    recording = read_study(BidsStudy(form="bids", only="face|house", **study, **files, **timing))
    trials = recording.trials
    accuracy = cross_val_score(
        LogisticRegression(),
        recording.responses,
        trials["stimulus"].tolist(),
        groups=trials["run"].tolist(),
        cv=LeaveOneGroupOut(),
    )
    print(f"faces against houses: {accuracy.mean():.3f}")
    assert len(trials) == 24 and accuracy.mean() >= 0.9
