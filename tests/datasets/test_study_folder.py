import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from mindgloss.brain.design import Design, pictures_of, write_design
from mindgloss.brain.recording import aligned, as_trained
from mindgloss.brain.splits import SplitParams
from mindgloss.core.errors import InputError
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import FolderStudy
from tests.helpers import feature_file


@pytest.fixture
def folder(tmp_path, rng):
    responses = rng.standard_normal((3, 4))
    responses[1, 2] = np.nan
    np.save(tmp_path / "responses.npy", responses)
    (tmp_path / "Trials.csv").write_text("Stimulus;Run;Split\na;01;Train\nb;1.0;Train\nc;2;Test\n")
    (tmp_path / "voxels.tsv").write_text("roi\nV1\nV1|V2\nV2\nn/a\n")
    nib.Nifti1Image(np.ones((2, 2, 1), np.uint8), np.eye(4)).to_filename(tmp_path / "mask.nii")
    return tmp_path


def read(folder):
    return read_study(FolderStudy(form="folder", path=folder))


def test_a_folder(folder):
    recording = read(folder)
    assert recording.trials["run"].tolist() == ["1", "1", "2"] and recording.trials["split"].iloc[2] == "test"
    assert {name: columns.tolist() for name, columns in recording.regions().items()} == {"V1": [0, 1], "V2": [1]}
    assert as_trained(np.array([[5, 6, np.nan, 8]]), recording.columns()).tolist() == [[5, 6, 8]]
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


def test_stimuli_find_their_pictures():
    ids = ["s.zip/cat/cat.jpg", "s.zip/cat/2.jpg", "a/x.jpg", "b/x.jpg", "Dog.JPG"]
    found = pictures_of(["cat", "a\\x.jpg", "dog", "stimuli/Dog.JPG"], ids)
    assert list(found.values()) == [ids[:2], ["a/x.jpg"], ["Dog.JPG"], ["Dog.JPG"]]
    with pytest.raises(InputError, match="2 of 3 stimuli have no picture: cow, hen"):
        pictures_of(["cow", "dog", "hen"], ids)
    with pytest.raises(InputError, match="could be any of a/x.jpg, b/x.jpg"):
        pictures_of(["x.jpg"], ids)


def test_copies_and_marked_showings_of_a_picture_stay_in_one_split(folder, rng):
    names = ["a.jpg", "rep_a.jpg", "copy.jpg", *(f"{n}.jpg" for n in range(9))]
    np.save(folder / "responses.npy", rng.random((12, 4)))
    (folder / "Trials.csv").write_text("stimulus,run\n" + "".join(f"{name},{n % 3}\n" for n, name in enumerate(names)))
    index = pd.DataFrame({"id": [names[0], *names[2:]], "hash": ["a", "a", *names[3:]]})
    features = feature_file(folder / "net.parquet", index["id"], rng.random((11, 2)))
    write_design(read(folder), SplitParams(), index, [features], folder / "design")
    design = Design.load(read(folder), folder / "design")
    assert design.trials["stimulus"][:3].tolist() == ["a.jpg"] * 3
    assert not any({0, 1, 2} & set(fold.train) for fold in design.folds)


def test_another_recording_is_matched_by_place(folder):
    own = read(folder)
    np.save(folder / "responses.npy", np.arange(12).reshape(3, 4))
    assert aligned(read(folder), own)[0].tolist() == [0, 1, 3]
    with pytest.raises(InputError, match="lack 1 of the study's voxels"):
        aligned(own, read(folder))
