"""Single-trial betas from GLMsingle and from images."""

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from mindgloss.core.errors import InputError
from tests.datasets.scans import SHAPE, made, nifti, read, table

STEM = "TYPED_FITHRF_GLMDENOISE_RR"


def matlab(folder, betas):
    savemat(folder / f"{STEM}.mat", {"modelmd": np.float32(betas), "R2": np.ones(3)})


def matlab_7_3(folder, betas):
    with h5py.File(folder / f"{STEM}.mat", "w", userblock_size=512) as file:
        file["modelmd"] = np.float32(betas).T


def hdf5(folder, betas):
    with h5py.File(folder / f"{STEM}.hdf5", "w") as file:
        file["betasmd"] = np.float32(betas)


def pickled(folder, betas, **more):
    others = {"pcnum": np.int64(3), "pcregressors": [np.ones((5, 2))], "noisepool": None}
    np.save(made(folder / f"{STEM}.npy"), {"betasmd": np.float32(betas)} | others | more)


WRITERS = {write.__name__: write for write in (matlab, matlab_7_3, hdf5, pickled)}


@pytest.fixture
def betas(tmp_path, rng):
    table(tmp_path / "trials.tsv", pd.DataFrame({"stimulus": list("abcde")}))
    return rng.random((*SHAPE, 5), np.float32)


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("listing", ["all", "masked"])
def test_a_list_of_voxels_is_in_the_order_of_its_language(tmp_path, betas, rng, form, listing):
    inside, order = rng.random(SHAPE) < 0.6, "F" if "matlab" in form else "C"
    nifti(tmp_path / "mask.nii.gz", inside)
    rows = betas.reshape(24, 5, order=order)
    WRITERS[form](tmp_path, rows if listing == "all" else rows[inside.ravel(order)])
    np.testing.assert_array_equal(read(tmp_path, "glmsingle", scale=False).responses, betas[inside].T)


def test_a_pickle_runs_nothing(tmp_path, betas):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    pickled(tmp_path, betas, extra=Marker())
    with pytest.raises(InputError, match="only NumPy arrays are read"):
        read(tmp_path, "betas")
    assert not (tmp_path / "ran").exists()


def test_sessions_are_joined_by_number_and_become_runs(tmp_path, betas):
    pickled(tmp_path / "ses-2", np.asfortranarray(betas[..., :2]))
    pickled(tmp_path / "ses-10", betas[..., 2:])
    recording = read(tmp_path, "betas", scale=False)
    np.testing.assert_array_equal(recording.responses, betas.reshape(24, 5).T)
    assert recording.trials["run"].tolist() == ["file-1"] * 2 + ["file-2"] * 3


@pytest.mark.parametrize("form", WRITERS)
def test_faults_are_named(tmp_path, betas, form):
    WRITERS[form](tmp_path, betas[..., :4])
    with pytest.raises(InputError, match="5 trials, but there are 4 betas"):
        read(tmp_path, "betas")
    nifti(tmp_path / "mask.nii.gz", np.ones((4, 2, 3)))
    with pytest.raises(InputError, match=r"fit neither the shape \(4, 2, 3\)"):
        read(tmp_path, "betas")
    [path] = tmp_path.glob(f"{STEM}.*")
    for size in (400, 100, 0):
        path.write_bytes(path.read_bytes()[:size])
        with pytest.raises(InputError, match=STEM):
            read(tmp_path, "betas")


def test_a_folders_mask_keeps_faint_voxels_that_have_columns(tmp_path, betas):
    nifti(tmp_path / "mask.nii.gz", np.linspace(0.001, 1, 24).reshape(SHAPE))
    np.save(tmp_path / "responses.npy", betas.reshape(24, 5).T)
    assert len(read(tmp_path, "folder").voxels) == 24
