"""Layouts, masks and timing of what fMRIPrep writes today."""

import shutil

import numpy as np
import pandas as pd
import pytest
from nilearn.glm.first_level import make_first_level_design_matrix
from scipy.ndimage import zoom

from mindgloss.core.errors import InputError
from tests.datasets.scans import (
    AFFINE,
    EVENTS,
    SHAPE,
    VOLUMES,
    add_run,
    confounds_table,
    nifti,
    read,
    sidecar,
    table,
)

MNI = "MNI152NLin2009cAsym"
# Three voxels of the T1 along each edge of a scan's voxel, with x running the other way.
FINE = np.array([[-1.0, 0, 0, 10], [0, 1, 0, -1], [0, 0, 1, -1], [0, 0, 0, 1]])
PLAIN = {"mask": "brain", "scale": False, "detrend": False}


def finer(values):
    return np.kron(values, np.ones((3, 3, 3)))[::-1]


def places(recording):
    return recording.voxels[["i", "j", "k"]].to_numpy().tolist()


@pytest.fixture
def derived(tmp_path):
    return tmp_path / "derivatives/fmriprep"


@pytest.fixture
def stem(tmp_path, derived, rng):
    return add_run(tmp_path, derived, rng)


@pytest.mark.parametrize("entity", ["dir", "acq", "ce", "madeup"])
def test_runs_may_differ_by_any_entity(tmp_path, derived, rng, entity):
    for label, shift in [("a", 0), ("b", 2)]:
        events = EVENTS.assign(onset=EVENTS["onset"] + shift)
        add_run(tmp_path, derived, rng, f"{entity}-{label}", events=events)
    first = read(tmp_path, mask="brain").trials.groupby("run")["onset"].first()
    assert first.to_dict() == {f"{entity}-a": 10, f"{entity}-b": 12}


def test_two_reconstructions_are_not_taken_for_two_runs(tmp_path, derived, rng):
    for label in "ab":
        add_run(tmp_path, derived, rng, f"rec-{label}")
    with pytest.raises(InputError, match='{rec: "a"}, {rec: "b"} have the same events'):
        read(tmp_path, mask="brain")
    assert len(read(tmp_path, mask="brain", entities={"rec": ["a", "b"]}).trials) == 12


def test_sessions_are_in_the_order_of_their_dates(tmp_path, derived, rng):
    for session in ("autumn", "spring"):
        add_run(tmp_path, derived, rng, f"ses-{session}_run-1")
    dates = {"session_id": ["ses-autumn", "ses-spring"], "acq_time": ["2020-10-01", "2020-04-01"]}
    table(tmp_path / "sub-01/sub-01_sessions.tsv", pd.DataFrame(dates))
    assert read(tmp_path, mask="brain").trials["session"].unique().tolist() == ["spring", "autumn"]


def test_the_nearest_events_and_sidecar_win(tmp_path, derived, rng):
    for run in ("run-1", "run-2"):
        stem = add_run(tmp_path, derived, rng, run, series=np.zeros((*SHAPE, 1)) + np.arange(VOLUMES))
    (tmp_path / "sub-01/func/sub-01_task-t_run-1_events.tsv").unlink()
    table(tmp_path / "task-t_events.tsv", EVENTS[:2].assign(answer="left", Answer=1))
    sidecar(stem.with_name(f"{stem.name}_space-T1w_desc-preproc_bold.json"), RepetitionTime=4)
    volumes = read(tmp_path, **PLAIN).responses[:, 0] + 29.5
    assert volumes.tolist() == [8, 16, 4, 8, 12, 16, 20, 24]


def test_a_run_that_was_not_preprocessed_must_be_skipped_by_name(tmp_path, stem):
    table(tmp_path / "sub-01/func/sub-01_task-t_run-2_events.tsv", EVENTS)
    with pytest.raises(InputError, match="no volumes for run-2. `skip_runs`"):
        read(tmp_path, mask="brain")
    assert len(read(tmp_path, mask="brain", skip_runs=["run-2"]).trials) == 6
    with pytest.raises(InputError, match="run-3 is not among"):
        read(tmp_path, mask="brain", skip_runs=["run-2", "run-3"])


@pytest.mark.parametrize("level", ["", "fmriprep"])
def test_derivatives_beside_the_data_set_through_links(tmp_path, rng, level):
    top = tmp_path / ".hidden/sub-9_task-x"
    add_run(top / "ds", top / "out" / level, rng)
    (tmp_path / "link").symlink_to(top)
    shutil.copytree(top, tmp_path / "links", copy_function=lambda old, new: type(top)(new).symlink_to(old))
    for path in (tmp_path / "link", tmp_path / "links"):
        assert len(read(path, raw="ds", derivatives="out", mask="brain").trials) == 6
    with pytest.raises(InputError, match="folder that holds both"):
        read(top / "ds", derivatives="../out")


def test_several_versions_are_listed(tmp_path, derived, stem, rng):
    for resolution in (1, 2):
        add_run(
            tmp_path,
            derived,
            rng,
            space=f"{MNI}_res-{resolution}",
            series=rng.random((resolution, 2, 2, 60)),
        )
    with pytest.raises(InputError) as fault:
        read(tmp_path, mask="brain")
    assert str(fault.value).endswith(f'{{space: "{MNI}", res: "1"}}, {{space: "{MNI}", res: "2"}}, {{space: "T1w"}}')
    assert len(read(tmp_path, mask="brain", entities={"space": MNI, "res": 2}).voxels) == 8


def test_only_what_is_read_must_be_fetched(tmp_path, derived, stem, rng):
    other = add_run(tmp_path, derived, rng, person="02")
    for path in [*other.parent.iterdir(), tmp_path / "dataset_description.json"]:
        path.unlink(missing_ok=True)
        path.symlink_to("../.git/annex/objects/absent")
    assert len(read(tmp_path, mask="brain").trials) == 6
    with pytest.raises(InputError, match=f"not downloaded.*`datalad get {derived}/sub-02`"):
        read(tmp_path, mask="brain", subject="02")


def test_the_cortex_comes_from_the_t1s_labels_within_every_runs_brain(tmp_path, derived, stem, rng):
    labels, brain = rng.choice([0, 2, 17, 1011, 2035], SHAPE), rng.random(SHAPE) < 0.7
    nifti(derived / "sub-01/anat/sub-01_desc-aparcaseg_dseg.nii.gz", finer(labels), FINE)
    nifti(stem.with_name(f"{stem.name}_desc-brain_mask.nii.gz"), np.ones((5, 5, 2)))
    second = add_run(tmp_path, derived, rng, "run-2")
    nifti(second.with_name(f"{second.name}_space-T1w_desc-brain_mask.nii.gz"), brain)
    recording = read(tmp_path)
    assert places(recording) == np.argwhere((labels > 1000) & brain).tolist()
    assert "resampled from (12, 9, 6) to the scans' (4, 3, 2)" in recording.notes["remarks"][0]
    assert places(read(tmp_path, mask="common_brain")) == np.argwhere(brain).tolist()
    assert len(read(tmp_path, mask="brain").voxels) == 24


def test_without_labels_in_the_scans_space_the_cortex_is_grey_matter(tmp_path, derived, rng):
    add_run(tmp_path, derived, rng, space=MNI)
    nifti(derived / "sub-01/anat/sub-01_desc-aparcaseg_dseg.nii.gz", np.full(SHAPE, 1011))
    with pytest.raises(InputError, match=f"no file for `mask: cortex` in the space {MNI}; use `mask: brain`"):
        read(tmp_path)
    grey = rng.random(SHAPE)
    nifti(derived / f"sub-01/anat/sub-01_space-{MNI}_label-GM_probseg.nii.gz", finer(grey), FINE)
    recording = read(tmp_path)
    assert places(recording) == np.argwhere(grey >= 0.5).tolist()
    assert "all grey matter" in recording.notes["remarks"][-1] and recording.notes["mni"]


def test_an_atlas_is_resampled_as_labels_and_only_within_one_space(tmp_path, stem, rng):
    labels = rng.choice([0, 1, 9], SHAPE)
    for name in ("space-T1w_dseg", f"space-{MNI}_dseg", "unnamed"):
        nifti(tmp_path / f"{name}.nii.gz", finer(labels), FINE)
    table(tmp_path / "dseg.tsv", pd.DataFrame({"index": [1, 9], "name": ["V1", "PPA"]}))
    recording = read(tmp_path, mask="regions", atlas="space-T1w_dseg.nii.gz")
    assert recording.voxels["roi"].tolist() == [{1: "V1", 9: "PPA"}[n] for n in labels[labels > 0]]
    assert "nearest neighbour" in recording.notes["remarks"][0]
    with pytest.raises(InputError, match=f"in the space {MNI}, but the scans are in T1w"):
        read(tmp_path, mask="brain", atlas=f"space-{MNI}_dseg.nii.gz")
    with pytest.raises(InputError, match="different grids.*`mask_space: T1w`"):
        read(tmp_path, mask="brain", regions="unnamed*")
    regions = read(tmp_path, mask="brain", regions="unnamed*", mask_space="T1w").regions()
    assert regions["unnamed"].tolist() == np.flatnonzero(labels).tolist()


def test_the_dust_of_interpolation_is_outside(tmp_path, derived, rng):
    ball = zoom(np.float32(((np.indices((18,) * 3) - 9) ** 2).sum(0) <= 25), 2 / 3, order=3)
    nifti(tmp_path / "ball.nii.gz", ball, AFFINE)
    add_run(tmp_path, derived, rng, series=rng.random((12, 12, 12, VOLUMES)))
    recording = read(tmp_path, mask="ball.nii.gz")
    assert (ball > 0.5).sum() <= len(recording.voxels) <= (ball > 0.01).sum() < (ball > 0).sum() / 2
    assert "dust" in recording.notes["remarks"][0]


@pytest.mark.parametrize("response", ["shift", "window", "glm"])
def test_flagged_first_volumes_take_no_part(tmp_path, derived, rng, response):
    series, frame, results = rng.normal(1000, 5, (*SHAPE, VOLUMES)), confounds_table(rng), []
    for number in range(3):
        frame[f"non_steady_state_outlier0{number}"] = np.eye(VOLUMES)[number]
    for brightness in (0, 400):
        series[..., :3] += brightness * rng.random((*SHAPE, 3))
        stem = add_run(tmp_path, derived, rng, series=series)
        table(stem.with_name(f"{stem.name}_desc-confounds_timeseries.tsv"), frame)
        results.append(read(tmp_path, mask="brain", response=response))
    np.testing.assert_array_equal(results[0].responses, results[1].responses)
    assert results[1].notes["volumes_left_out"] == 3


def test_volume_timing_is_the_clock(tmp_path, derived, rng):
    times = np.array([20.0 * cluster + 2 * n for cluster in range(6) for n in range(3)])
    events = EVENTS.assign(onset=[14, 36, 58, 66, 74, 96])  # the fourth falls in a pause
    add_run(tmp_path, derived, rng, events=events, series=np.zeros((*SHAPE, 1)) + times)
    sidecar(tmp_path / "task-t_bold.json", VolumeTiming=times.tolist())
    recording = read(tmp_path, **PLAIN)
    np.testing.assert_allclose(recording.responses[:, 0] + times.mean(), [20, 42, 64, 80, 102])
    assert recording.notes["trials_left_out"] == 1
    sidecar(tmp_path / "task-t_bold.json", VolumeTiming=times[1:].tolist())
    with pytest.raises(InputError, match="18 volumes, but its VolumeTiming lists 17"):
        read(tmp_path, **PLAIN)


def test_the_glm_recovers_betas_on_one_scale_and_guesses_no_duration(tmp_path, derived, rng):
    events = EVENTS[["onset", "duration"]].assign(trial_type=list("abcdef"))
    design = make_first_level_design_matrix(2.0 * np.arange(VOLUMES), events, "spm", None)
    betas = rng.normal(20, 5, (6, 24))
    series = (100 + design[list("abcdef")].to_numpy() @ betas).T.reshape(*SHAPE, -1)

    def fitted(durations):
        add_run(tmp_path, derived, rng, events=EVENTS.assign(duration=durations), series=series)
        return read(tmp_path, response="glm", **PLAIN).responses

    np.testing.assert_allclose(fitted(1), betas, atol=1e-3)
    np.testing.assert_allclose(fitted([1, 1, 0, 1, 1, 1]), betas, rtol=0.1)
    with pytest.raises(InputError, match="line 4: duration is empty or n/a"):
        fitted([1, 1, None, 1, 1, 1])


def test_texts_need_no_picture(tmp_path, derived, rng):
    texts = ["a dog", None, 'she said "no"', "ein Bär, müde", "a dog", "None"]
    add_run(tmp_path, derived, rng, events=EVENTS[["onset"]].assign(text=texts))
    trials = read(tmp_path, mask="brain").trials
    assert trials["text"].tolist() == trials["stimulus"].tolist() == list(filter(None, texts))
    assert trials["onset"].tolist() == [10, 42, 58, 74, 90]


def test_events_as_a_spreadsheet_saves_them(tmp_path, derived, rng):
    events = EVENTS.assign(onset=EVENTS["onset"] + 0.25, duration=1.5)
    add_run(tmp_path, derived, rng, events=events)
    expected = read(tmp_path, mask="brain", response="glm")
    text = events.rename(columns=str.title).to_csv(sep=";", decimal=",", index=False)
    path = tmp_path / "sub-01/func/sub-01_task-t_run-1_events.tsv"
    path.write_text(f"Run 1;;\n{text};;\n", "utf-8-sig", newline="\r\n")
    np.testing.assert_array_equal(read(tmp_path, mask="brain", response="glm").responses, expected.responses)
