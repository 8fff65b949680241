"""One planted signal in every form of file, and the maps that come back."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from nibabel import cifti2

from mindgloss.brain.maps import write_maps
from mindgloss.brain.recording import Recording
from mindgloss.brain.spaces import shared_columns, write_values
from mindgloss.core.errors import InputError
from mindgloss.datasets.demo.simulator import planted_responses, time_series
from tests.datasets import scans
from tests.datasets.scans import SHAPE, cifti, gifti, grayordinates, nifti, read, table
from tests.datasets.test_betas import WRITERS

TRIALS, PLANTED = 80, [1, 14, 15]  # of the 24 places, in the order of each form's files
FEATURES = np.random.default_rng(1).standard_normal((TRIALS, 3))
NAMES = [f"p{n}.jpg" for n in range(TRIALS)]


def write_scan(form, stem, rows, space="fsaverage5"):
    if form == "nifti":
        nifti(stem.with_name(f"{stem.name}_bold.nii.gz"), rows.T.reshape(*SHAPE, -1))
    elif form == "cifti":
        cifti(
            stem.with_name(f"{stem.name}_space-fsLR_den-91k_bold.dtseries.nii"),
            rows,
            grayordinates(12),
        )
    else:
        for side, half in zip("LR", np.hsplit(rows, 2), strict=True):
            gifti(stem.with_name(f"{stem.name}_hemi-{side}_space-{space}_bold.func.gii"), half)


def planted(rng):
    responses = np.zeros((TRIALS, 24))
    responses[:, PLANTED] = planted_responses(FEATURES, len(PLANTED), rng)
    return responses


def from_runs(form, folder, rng, **settings):
    onsets = 6.0 + 10 * np.arange(TRIALS // 2)
    for run, rows in enumerate(np.split(np.arange(TRIALS), 2), 1):
        stem = folder / f"sub-01/func/sub-01_task-t_run-{run}"
        events = pd.DataFrame({"onset": onsets, "stim_file": np.take(NAMES, rows)})
        table(stem.with_name(f"{stem.name}_events.tsv"), events)
        responses = planted(np.random.default_rng(2))[rows]
        write_scan(form, stem, time_series(responses, onsets, 2.0 * np.arange(210), 0.3, rng))
    return read(folder, **{"derivatives": None, "tr": 2, "mask": "all"} | settings)


def from_betas(form, folder, rng):
    rows = planted(rng) + rng.normal(0, 0.3, (TRIALS, 24))
    table(folder / "trials.tsv", pd.DataFrame({"stimulus": NAMES}))
    if form in WRITERS:
        nifti(folder / "mask.nii.gz", np.arange(24).reshape(SHAPE) % 4 > 0)
        WRITERS[form](folder, rows.T.reshape(*SHAPE, -1))
    else:
        write_scan(form, folder / "betas", rows)
    return read(folder, "betas")


def held_out_r(recording):
    train, test = np.split(recording.responses, 2)
    predicted = FEATURES[TRIALS // 2 :] @ np.linalg.lstsq(FEATURES[: TRIALS // 2], train)[0]
    return np.array([np.corrcoef(*pair)[0, 1] for pair in zip(predicted.T, test.T, strict=True)])


def read_map(form, folder, name):
    if form == "cifti":
        image = nib.load(folder / f"{name}.dscalar.nii")
        assert image.header.get_axis(1) == grayordinates(12)
        return image.get_fdata()
    if form == "gifti":
        return np.hstack([np.array(nib.load(folder / f"{name}_hemi-{s}.func.gii").agg_data()) for s in "LR"])
    image = nib.load(folder / f"{name}.nii.gz")
    np.testing.assert_array_equal(image.affine, scans.AFFINE)
    return image.get_fdata().reshape(24, -1).T


IMAGES = ["nifti", "gifti", "cifti"]


@pytest.mark.parametrize(
    ("source", "form"),
    [(from_runs, form) for form in IMAGES] + [(from_betas, form) for form in [*IMAGES, *WRITERS]],
)
def test_the_planted_signal_is_found_at_its_place(tmp_path, rng, source, form):
    source(form, tmp_path / "raw", rng).save(tmp_path / "stored")
    recording = Recording.load(tmp_path / "stored")
    r = held_out_r(recording)
    write_maps(pd.DataFrame({"r": r, "significant": r > 0.7}), recording, tmp_path, pictures=False)
    assert np.flatnonzero(read_map(form, tmp_path, "r") > 0.7).tolist() == PLANTED
    assert np.flatnonzero(read_map(form, tmp_path, "significant")).tolist() == PLANTED


@pytest.mark.parametrize("form", IMAGES)
def test_many_maps_go_into_one_file(tmp_path, rng, form):
    recording, values = from_betas(form, tmp_path, rng), rng.random((3, 24), np.float32)
    write_values(values, recording, tmp_path / "weights")
    np.testing.assert_array_equal(read_map(form, tmp_path, "weights"), values)


def test_a_cifti_cortex_and_its_atlas(tmp_path, rng):
    names = cifti2.LabelAxis(["atlas"], [{0: ("???", (0,) * 4), 7: ("V1", (1,) * 4)}])
    cortex = grayordinates(12, wall=0)[:24]  # atlases often keep the medial wall
    labels = np.float32(7 * np.isin(np.arange(24), [0, 5, 17]))[None]
    nib.Cifti2Image(labels, (names, cortex)).to_filename(tmp_path / "atlas.dlabel.nii")
    recording = from_runs("cifti", tmp_path, rng, mask="cortex", atlas="atlas.dlabel.nii")
    own = recording.voxels.iloc[recording.regions()["V1"]]
    assert len(recording.voxels) == 20
    assert own[["hemisphere", "vertex"]].to_numpy().tolist() == [["left", 5], ["right", 5]]


@pytest.mark.parametrize("form", ["gifti", "cifti"])
def test_a_cut_file_is_refused(tmp_path, rng, form):
    from_betas(form, tmp_path, rng)
    path = max(tmp_path.glob("betas*"))
    for size in (-50, 700, 100, 0):
        path.write_bytes(path.read_bytes()[:size])
        with pytest.raises(InputError, match=f"{path.name}: not a whole"):
            read(tmp_path, "betas")


def test_a_missing_hemisphere_and_another_mesh_are_refused(tmp_path, rng):
    gifti(tmp_path / "hemi-L_mask.func.gii", np.ones((1, 13)))
    with pytest.raises(InputError, match="different grids: 13 columns"):
        from_runs("gifti", tmp_path, rng, mask="hemi-L_mask.func.gii")
    next(tmp_path.glob("sub-01/func/*run-2_hemi-R*")).unlink()
    with pytest.raises(InputError, match="no hemi-R for run-2"):
        read(tmp_path, derivatives=None, tr=2)


@pytest.mark.parametrize("form", IMAGES)
def test_columns_correspond_only_in_a_shared_space(tmp_path, rng, form):
    def person(name, lacking, space):
        rows = rng.random((4, 1)) + np.arange(1.0, 25)  # a column's floor tells its place
        rows[:, lacking] = np.nan
        table(tmp_path / name / "trials.tsv", pd.DataFrame({"stimulus": list("abcd")}))
        write_scan(form, tmp_path / name / "betas", rows)
        return read(tmp_path / name, "betas", scale=False, space=space)

    template, own = ("MNI152NLin6Asym", "T1w") if form == "nifti" else ("fsaverage5", "fsnative")
    people = [person("a", [0, 3], template), person("b", [3, 22], template)]
    for recording, columns in zip(people, shared_columns(*people), strict=True):
        assert recording.responses[0, columns].astype(int).tolist() == sorted(set(range(2, 25)) - {4, 23})
    assert shared_columns(person("c", [], own), person("d", [], own)) is None
    assert shared_columns(people[0], person("e", [], "MNI152NLin2009cAsym")) is None


@pytest.mark.parametrize(("form", "vertices"), [("gifti", 10_242), ("cifti", 32_492)])
def test_a_standard_surface_is_drawn_on_the_cortex(tmp_path, rng, form, vertices):
    """Only the left hemisphere is significant, and it is drawn in the picture's left half."""
    table(tmp_path / "trials.tsv", pd.DataFrame({"stimulus": list("ab")}))
    if form == "cifti":
        axis = grayordinates(vertices)
        cifti(tmp_path / "betas.dtseries.nii", rng.random((2, len(axis))), axis)
    else:
        for side in "LR":
            gifti(tmp_path / f"betas_hemi-{side}.func.gii", rng.random((2, vertices)))
    recording = read(tmp_path, "betas")
    write_maps(
        pd.DataFrame({"r": 0.05, "significant": recording.voxels["hemisphere"] == "left"}),
        recording,
        tmp_path,
    )
    picture = imread(tmp_path / "cortex.png")
    left, right = np.array_split(np.ptp(picture[..., :3], axis=-1) > 0.3, 2, axis=1)
    assert left.mean() > 0.15 and right.mean() < 0.08
