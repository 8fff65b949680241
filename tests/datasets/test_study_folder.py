import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from mindgloss.brain.recording import aligned, as_trained
from mindgloss.core.errors import InputError
from mindgloss.core.stimuli import pictures_of
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import FolderStudy


@pytest.fixture
def folder(tmp_path, rng):
    responses = rng.standard_normal((3, 4))
    responses[1, 2] = np.nan
    np.save(tmp_path / "responses.npy", responses)
    (tmp_path / "Trials.csv").write_text("Stimulus;Run;Split\na;01;Train\nb;1.0;Train\nc;2;Test\n")
    (tmp_path / "voxels.tsv").write_text("roi\nV1\nV1 | V2\nV2\nn/a\n")
    nib.Nifti1Image(np.ones((2, 2, 1), np.uint8), np.eye(4)).to_filename(tmp_path / "mask.nii")
    return tmp_path


def read(folder):
    return read_study(FolderStudy(form="folder", path=folder))


def test_a_folder(folder):
    recording = read(folder)
    assert recording.trials["run"].tolist() == ["1", "1", "2"] and recording.trials["split"].iloc[2] == "test"
    assert {name: columns.tolist() for name, columns in recording.regions().items()} == {"V1": [0, 1], "V2": [1]}
    assert (
        as_trained(np.load(folder / "responses.npy"), recording.columns()).astype("f4") == recording.responses
    ).all()
    with pytest.raises(InputError, match=r"\(trials, 4\), got \(1, 9\)"):
        as_trained(np.ones((1, 9)), recording.columns())


def test_a_short_list_is_refused_with_both_counts(folder):
    (folder / "Trials.csv").write_text("stimulus\na\nb\n")
    with pytest.raises(InputError, match="2 trials, but responses.npy has 3 rows"):
        read(folder)


def test_nothing_is_unpickled(folder):
    np.save(folder / "responses.npy", np.array([[{}]]), allow_pickle=True)
    with pytest.raises(InputError, match="not a whole .npy array of numbers"):
        read(folder)


def test_a_marked_name_gets_its_own_picture_if_there_is_one(folder):
    (folder / "Trials.csv").write_text("stimulus\nrep_01.jpg\n01.jpg\nrep_02.jpg\n")
    found = pictures_of(read(folder).trials["stimulus"], ["01.jpg", "02.jpg", "rep_01.jpg"])
    assert list(found.values()) == [["rep_01.jpg"], ["01.jpg"], ["02.jpg"]]


def test_another_recording_is_matched_by_place(folder):
    own = read(folder)
    np.save(folder / "responses.npy", np.arange(12).reshape(3, 4))
    assert aligned(read(folder), own)[0].tolist() == [0, 1, 3]
    with pytest.raises(InputError, match="lack 1 of the study's voxels"):
        aligned(own, read(folder))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("stimulus,session\na,01\nb,1.0\nc,2\n", {"run": list("112"), "session": list("112")}),
        ("stimulus,session,run\na,1,\nb,1,\nc,2,\n", {"run": list("112")}),
        ("stimulus,session,run\na,01,1\nb,1,2\nc,2,1\n", {"run": ["1/1", "1/2", "2/1"]}),
        ("stimulus;onset\na;0,5\nb;10\nc;2\n", {"onset": [0.5, 10, 2], "stimulus": list("abc")}),
        ("stimulus,text\na,x\nb,\nc,z\n", {"stimulus": list("abc"), "text": ["x", "", "z"]}),
        ("Text\nA dog, running\nstimulus\nz\n", {"stimulus": ["A dog, running", "stimulus", "z"]}),
    ],
)
def test_the_columns_of_trials(folder, table, expected):
    (folder / "Trials.csv").write_text(table)
    assert read(folder).trials[list(expected)].to_dict("list") == expected


def test_voxels_in_no_region_as_pandas_writes_them(folder):
    pd.DataFrame({"roi": ["", "V1", "", None]}).to_csv(folder / "voxels.tsv", index=False)
    assert read(folder).voxels["roi"].tolist() == ["", "V1", ""]
    (folder / "voxels.tsv").write_text("roi\n\nV1\nV1\nV1\n")
    with pytest.raises(InputError, match="3 voxels, but responses.npy has 4 columns; a blank line"):
        read(folder)


@pytest.mark.parametrize(
    ("name", "shape", "runs"),
    [("bold5000_parcels", (740, 98), 20), ("object2vec", (81, 1870), 9), ("object2vec_person2", (81, 200), 9)],
)
def test_real_recordings(shared, name, shape, runs):
    recording = read(shared / "fmri" / name)
    assert recording.responses.shape == shape and recording.trials["run"].nunique() == runs
    table = pd.read_csv(shared / "fmri" / name / "trials.tsv", sep="\t", keep_default_na=False)
    for column in {"stimulus", "wnid", "text"} & set(table):
        assert recording.trials[column].tolist() == table[column].str.strip().tolist()
