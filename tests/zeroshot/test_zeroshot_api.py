"""`ZeroShot` as a notebook uses it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mindgloss import ZeroShot
from mindgloss.core.errors import InputError
from tests.helpers import check_estimator_manners

COLOURS, SHAPES = ["red", "green", "blue", "grey"], ["ball", "box", "ring", "rod"]
VECTORS = dict(zip(COLOURS + SHAPES, np.eye(8), strict=True))
PAIRS = [(colour, shape) for colour in COLOURS for shape in SHAPES for _ in range(3)]
LABELS = np.array([f"{colour} {shape}: a {shape} that is {colour}" for colour, shape in PAIRS])
FEATURES = np.array([VECTORS[colour] + VECTORS[shape] for colour, shape in PAIRS])
FEATURES += 0.05 * np.random.default_rng(0).random(FEATURES.shape)
UNSEEN = np.array([COLOURS.index(colour) == SHAPES.index(shape) for colour, shape in PAIRS])
KERNEL = {"sentences": [], "vectors": VECTORS}
DEM = {"kind": "dem", "vectors": VECTORS, "hidden": 32, "lr": 0.02, "epochs": 40, "penalty": 1e-4}
SUM = """
from mindgloss.zeroshot import encoders


class Encoder(encoders.Encoder):
    def forward(self, words):
        return words.name + words.mean()
"""


@pytest.fixture(scope="module")
def model():
    return ZeroShot(**KERNEL).fit(FEATURES[~UNSEEN], LABELS[~UNSEEN])


def test_scikit_learns_manners():
    check_estimator_manners(ZeroShot())
    assert "sharpness" in ZeroShot().get_params() and "lr" in ZeroShot("dem").get_params()


@pytest.mark.parametrize("settings", [KERNEL, DEM])
def test_unseen_classes_are_named_after_a_round_trip(settings, tmp_path):
    model = ZeroShot(**settings).fit(FEATURES[~UNSEEN].tolist(), LABELS[~UNSEEN].tolist())
    model.save(tmp_path / "model")
    loaded = ZeroShot.load(str(tmp_path / "model"))
    assert loaded.predict(FEATURES[UNSEEN], among=LABELS[UNSEEN]).tolist() == LABELS[UNSEEN].tolist()
    pd.testing.assert_frame_equal(loaded.scores(FEATURES), model.scores(FEATURES))
    with pytest.raises(NotFittedError):
        clone(loaded).predict(FEATURES)
    assert clone(loaded).fit(FEATURES, LABELS).score(FEATURES, LABELS) > 0.7


def test_holding_out_classes_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), ZeroShot(**KERNEL))
    folds = GroupKFold(4, shuffle=True, random_state=0)
    assert cross_val_score(pipeline, FEATURES, LABELS, groups=LABELS, cv=folds).mean() > 0.8


def test_ids_are_kept_and_labels_are_matched_by_them(model):
    frame = pd.DataFrame(FEATURES[UNSEEN], [f"{n}.jpg" for n in range(12)])
    labels = pd.Series(LABELS[UNSEEN], frame.index)[::-1]
    assert model.scores(frame, "red ball: round").index.equals(frame.index)
    result = model.evaluate(frame, labels)
    assert result.metrics["hit_at_1"] == 1 and result.metrics["chance_at_1"] == 0.25
    assert result.items.set_index("id")["wnid"].to_dict() == labels.to_dict()
    with pytest.raises(InputError, match="both seen and unseen"):
        model.evaluate(FEATURES, LABELS)


def test_one_string_is_one_candidate(model):
    assert model.predict(FEATURES[:2], among="ball").tolist() == ["ball", "ball"]


@pytest.mark.parametrize("settings", [KERNEL, DEM | {"epochs": 2}])
def test_a_candidate_that_means_nothing_to_the_model_is_refused(settings):
    model = ZeroShot(**settings).fit(FEATURES, LABELS)
    with pytest.raises(InputError, match="knows none of the words that it reads of Hund;"):
        model.predict(FEATURES, among=["Hund: Haustier bellt", LABELS[0]])


@pytest.mark.parametrize(
    ("features", "labels", "settings", "message"),
    [
        (FEATURES[:, 0], LABELS, KERNEL, "features: expected the shape"),
        (np.where(FEATURES > 1, np.inf, 0), LABELS, KERNEL, "features: row 0 holds NaN or inf"),
        (FEATURES, LABELS[1:], KERNEL, "y: has 47 entries for 48 rows"),
        (FEATURES, range(48), KERNEL, "y: entry 0 is 0, not text"),
        (FEATURES, ["blorp"] * 48, KERNEL, "not nouns of WordNet 3.0: blorp"),
        (FEATURES, LABELS, KERNEL | {"vectors": {"red": [np.nan]}}, "vectors: row 0 holds NaN"),
        (FEATURES, LABELS, KERNEL | {"lr": 1}, "ZeroShot: .*lr: unknown key"),
        (FEATURES, LABELS, {"sentences": []}, "no view tells the seen classes apart"),
        (FEATURES, LABELS, {"kind": "dem"}, "vectors: the kind `dem` needs word vectors"),
        (FEATURES, LABELS, {"kind": "dme"}, "'dem', 'kernel'"),
    ],
)
def test_a_fault_names_its_argument(features, labels, settings, message):
    with pytest.raises(InputError, match=message):
        ZeroShot(**settings).fit(features, labels)


def test_features_of_another_width_are_refused(model):
    with pytest.raises(InputError, match="features: has 7 columns, but the model takes 8"):
        model.predict(FEATURES[:, 1:])


def test_an_encoder_may_be_a_plugin(plugins, tmp_path):
    (plugins / "summed.py").write_text(SUM)
    ZeroShot(**DEM, encoder="summed").fit(FEATURES[~UNSEEN], LABELS[~UNSEEN]).save(tmp_path / "model")
    loaded = ZeroShot.load(tmp_path / "model")
    assert loaded.model_.arrays["0/layers.0.weight"].shape == (32, 8)  # not simple_average's 16
    assert loaded.score(FEATURES[UNSEEN], LABELS[UNSEEN]) == 1
