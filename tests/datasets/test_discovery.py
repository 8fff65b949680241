import numpy as np
import pandas as pd
import pytest

from mindgloss.brain.spaces import shared_columns
from mindgloss.core.errors import InputError
from mindgloss.datasets.demo.params import DemoParams
from mindgloss.datasets.demo.scenes import THINGS, Scene
from mindgloss.datasets.demo.study import write_study
from mindgloss.datasets.discovery import discover
from tests.datasets.scans import EVENTS, SHAPE, add_run, made, nifti, read, table
from tests.datasets.test_betas import pickled

MNI = "MNI152NLin2009cAsym"


def add_pictures(folder):
    for name in EVENTS["stim_file"]:
        made(folder / "stimuli" / name).touch()


def test_a_study_folder_of_texts_or_of_pictures(tmp_path, rng):
    folder = tmp_path / "my study.v2"
    table(
        folder / "trials.tsv",
        pd.DataFrame({"stimulus": EVENTS["stim_file"], "text": list("abcdef")}),
    )
    np.save(folder / "responses.npy", rng.random((6, 3)))
    made(folder / "stimuli/a.wav").touch()
    [found] = discover(folder)
    assert (found.name, found.read) == ("my_study_v2", {"form": "folder", "path": str(folder)})
    assert found.texts and found.pictures is None
    add_pictures(folder)
    [found] = discover(folder)
    assert not found.texts and found.pictures == folder / "stimuli"


@pytest.mark.parametrize("is_image", [False, True])
def test_a_folder_of_betas(tmp_path, rng, is_image):
    betas = rng.random((*SHAPE, 6))
    nifti(tmp_path / "lsa.nii.gz", betas) if is_image else pickled(tmp_path / "out", betas)
    nifti(tmp_path / "brainmask.nii.gz", np.arange(24).reshape(SHAPE) < 10)
    with pytest.raises(InputError, match="holds no recording" if is_image else "no trials.tsv"):
        discover(tmp_path)
    table(tmp_path / "trials.tsv", pd.DataFrame({"text": list("abcdef")}))
    [found] = discover(tmp_path)
    assert read(**found.read).responses.shape == (6, 10) and found.texts


def test_a_partly_fetched_clone_with_several_spaces_and_tasks(tmp_path, rng):
    derived = tmp_path / "derivatives/fmriprep"
    add_pictures(tmp_path)
    for person in ("01", "02"):
        for space in ("T1w", MNI):
            stem = add_run(tmp_path, derived, rng, space=space, person=person)
    (scan := next(stem.parent.glob(f"*{MNI}*bold.nii.gz"))).unlink()
    next(stem.parent.glob("*T1w*bold.nii.gz")).unlink()
    scan.symlink_to("absent")
    nifti(
        derived / "sub-01/func/sub-01_task-rest_space-T1w_desc-preproc_bold.nii.gz",
        np.ones((*SHAPE, 2)),
    )
    table(tmp_path / "sub-01/func/sub-01_task-t_run-2_events.tsv", EVENTS)
    [found] = discover(tmp_path)
    choices = {
        "task": "t",
        "entities": {"space": MNI},
        "skip_runs": ["run-2"],
        "mask": "common_brain",
    }
    assert found.read == {"form": "bids", "path": str(tmp_path), "subject": "01"} | choices
    assert found.name == "sub-01" and found.pictures == tmp_path / "stimuli"
    assert '`entities` may also be {space: "T1w"}' in " ".join(found.reasons)
    assert f"datalad get {derived}/sub-02" in found.reasons[-1]
    assert len(read(**found.read).trials) == 6


@pytest.mark.parametrize("given", ["", "ds", "ds-fmriprep"])
def test_derivatives_beside_the_data_set(tmp_path, rng, given):
    add_run(
        tmp_path / "ds",
        tmp_path / "ds-fmriprep",
        rng,
        events=EVENTS.rename(columns={"stim_file": "image"}),
    )
    add_pictures(tmp_path / "ds")
    if given:
        add_run(tmp_path / "another", tmp_path / "another-fmriprep", rng)
    [found] = discover(tmp_path / given)
    expected = {
        "path": str(tmp_path),
        "raw": "ds",
        "derivatives": "ds-fmriprep",
        "stimulus_column": "image",
    }
    assert found.read.items() > expected.items()
    assert found.folders == [tmp_path / "ds", tmp_path / "ds-fmriprep"]


def test_the_demos_people_share_a_space_but_not_their_tuning(tmp_path, rng):
    sizes = {
        "seen_classes": 4,
        "unseen_classes": 2,
        "pictures_a_class": 1,
        "scenes": 20,
        "glosses": 1,
    }
    params = DemoParams(**sizes, runs=2, trials_a_run=12, voxel_mm=16, noise=0.1, people=2)
    scenes = {f"{number}.jpg": Scene.random(rng) for number in range(22)}
    write_study(scenes, dict.fromkeys(THINGS, "n02084071"), params, tmp_path)
    first, second = (read(**found.read, regions="masks/*", scale=False) for found in discover(tmp_path))
    assert first.trials.equals(second.trials) and len(shared_columns(first, second)[0]) == len(first.voxels)
    planted = (first.voxels["roi"] != "").to_numpy()
    for person in (first, second):
        assert ((person.responses.std(0) > 0.4) == planted).all()
    assert np.abs(first.responses - second.responses)[:, planted].mean() > 0.5


def test_haxby_is_read_as_it_is_found(shared):
    [found] = discover(shared / "fmri/haxby2001")
    assert found.read["response"] == "glm" and found.texts
    assert read(**found.read).trials["text"].value_counts().tolist() == [12] * 8
