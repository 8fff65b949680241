import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nilearn import datasets, surface
from sklearn.metrics import roc_auc_score

from mindgloss.brain.encoding import _Pooled, encode
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.maps import write_maps
from mindgloss.brain.voxel_scores import noise_ceiling, score_voxels


def scored(recording, design, layers, **settings):
    params = EncodingParams(penalties=6, permutations=5, **settings)
    return score_voxels(*encode(design, layers, recording.voxels, params), recording, params.fdr)


def test_finds_the_tuned_voxels_and_their_layer(study, rng):
    recording, design, features = study()
    metrics, table = scored(recording, design, {"other": rng.random((120, 9), np.float32), "feature": features})
    tuned = table["roi"] == "tuned"
    assert roc_auc_score(tuned, table["r"]) > 0.99 and (table["layer"][tuned] == "feature").all()
    assert table["significant"][tuned].all() and table["significant"][~tuned].mean() < 0.08
    assert table["scaled"].agg(["min", "max"]).tolist() == [0, 1] and metrics["r_mean_shuffled"] < 0.02


def test_without_signal_about_nothing_is_significant(study):
    recording, design, features = study(tuned=0)
    assert scored(recording, design, {"feature": features})[1]["significant"].sum() <= 1


def test_neighbours_help_where_tuning_is_smooth(study):
    recording, design, features = study(tuned=216, noise=4, smooth=True)
    alone, shared = (scored(recording, design, {"feature": features}, neighbours=n)[0]["r_mean"] for n in (0, 0.8))
    assert shared > alone + 0.05


def test_pooled_r_is_pearsons(rng):
    predicted, measured = rng.random((2, 30, 1)) + 100
    pooled = _Pooled(measured.mean(0))
    for rows in (slice(10), slice(10, None)):
        pooled.add(predicted[rows], measured[rows])
    assert pooled.r()[0] == pytest.approx(np.corrcoef(predicted.T, measured.T)[0, 1])


def test_the_ceiling_of_equal_signal_and_noise(rng):
    responses = rng.standard_normal((300, 50)).repeat(3, 0) + rng.standard_normal((900, 50))
    assert noise_ceiling(responses, pd.Series(np.arange(300).repeat(3))).mean() == pytest.approx(0.5**0.5, abs=0.01)
    assert noise_ceiling(responses, pd.Series(np.arange(900))) is None


def test_maps_lie_in_the_inputs_space_and_use_the_persons_surfaces(study, tmp_path):
    recording, design, features = study()
    average = datasets.fetch_surf_fsaverage("fsaverage5")
    for name in (f"{part}_{side}" for part in ("pial", "white", "infl") for side in ("left", "right")):
        recording.anatomy[f"{name}.gii"] = tmp_path / f"{name}.gii"
        surface.load_surf_mesh(average[name]).to_gifti(tmp_path / f"{name}.gii")
    table = scored(recording, design, {"feature": features})[1]
    write_maps(table, recording, tmp_path)
    image = nib.load(tmp_path / "r.nii.gz")
    assert image.get_data_dtype() == np.float32 and image.affine.tolist() == recording.notes["affine"]
    np.testing.assert_allclose(image.get_fdata().ravel(), table["r"], atol=1e-6)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["cortex.png", "slices.png"]
