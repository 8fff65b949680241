"""`BrainDecoder` and `VoxelEncoder` as a notebook uses them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from mindgloss import BrainDecoder, VoxelEncoder, evaluate_decoder, evaluate_encoder
from mindgloss.core.stored import save_model

OWN_WORDING = "the arguments are called `responses` and `features`, not X and y"
NOT_APPLICABLE = dict.fromkeys(["check_n_features_in_after_fitting", "check_fit_score_takes_y"], OWN_WORDING)


@parametrize_with_checks(
    [BrainDecoder(), BrainDecoder("ridge"), VoxelEncoder()], expected_failed_checks=lambda _: NOT_APPLICABLE
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_pipelines_and_cross_validation(study):
    data = study(tuned=216)
    responses, features, folds = data["responses"], data["features"], {"groups": data["runs"], "cv": GroupKFold(3)}
    assert cross_val_score(make_pipeline(PCA(20), BrainDecoder()), responses, features, **folds).min() > 0.9
    assert cross_val_score(make_pipeline(PCA(6), VoxelEncoder()), features, responses, **folds).min() > 0.35


@pytest.mark.parametrize("form", [pd.DataFrame, np.ndarray.tolist])
def test_data_frames_and_lists_give_what_arrays_give(study, form):
    data = study(folds=2)
    other = data | {name: form(data[name]) for name in ("responses", "features")} | {"runs": pd.Series(data["runs"])}
    assert evaluate_decoder(**other, refits=0).metrics == evaluate_decoder(**data, refits=0).metrics


@pytest.mark.parametrize("evaluate", [evaluate_decoder, evaluate_encoder])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"responses": np.full((120, 3), np.nan)}, "responses: .*NaN"),
        ({"responses": np.zeros((120, 3, 2))}, "responses: .*dim 3"),
        ({"features": np.zeros((119, 3))}, "features: has 119 rows"),
        ({"features": {"early": np.full((120, 3), np.inf)}}, r"features\['early'\]: .*infinity"),
        ({"runs": [1, 2]}, "runs: needs one label for each of the 120 trials"),
        ({"stimuli": [None] * 120}, "stimuli: entry 0"),
        ({"regions": ["V1"]}, "regions: needs one label for each of the 216 voxels"),
        ({"penaltys": 3}, "penaltys: unknown key"),
    ],
)
def test_a_bad_argument_is_named(study, evaluate, change, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**study() | change)


def test_an_encoder_identifies_and_opens_again(study, rng, tmp_path):
    data = study()
    spaces = {"idle": rng.random((120, 4)), "last": data["features"]}
    model = VoxelEncoder().fit({name: x[:80] for name, x in spaces.items()}, data["responses"][:80], data["runs"][:80])
    model.save(tmp_path / "encoder")
    again, new = VoxelEncoder.load(tmp_path / "encoder"), {name: x[80:100] for name, x in reversed(spaces.items())}
    np.testing.assert_allclose(again.predict(new), model.predict(new), atol=1e-6)
    assert (again.identify(data["responses"][80:100], new).argmax(1) == np.arange(20)).mean() > 0.7
    with pytest.raises(ValueError, match="has the spaces last, not the fitted"):
        again.predict({"last": new["last"]})


def test_a_decoder_of_format_1_opens(rng, tmp_path):
    weights, bias, responses = rng.random((2, 3), np.float32), rng.random(3, np.float32), rng.random((4, 5))
    header = {"layers": 1, "relu": False, "voxels_read": 5, "voxels": list(range(5))}
    save_model(tmp_path / "old", header, {"w0": weights, "b0": bias, "columns": np.array([1, 4])})
    decoded = BrainDecoder.load(tmp_path / "old").predict(responses)
    np.testing.assert_allclose(decoded, responses[:, [1, 4]] @ weights + bias, atol=1e-6)
