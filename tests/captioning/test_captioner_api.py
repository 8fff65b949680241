"""`Captioner` and `score_captions` as a notebook uses them."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from mindgloss import Captioner, score_captions
from mindgloss.core.errors import InputError
from tests.helpers import ORIGIN, check_estimator_manners

SMALL = {"hidden": 16, "lr": 0.03, "epochs": 12, "batch": 16, "min_count": 1, "dropout": 0.0}
VOTING = {"samples": 8, "candidates": 4, "neighbours": 3}
TEXTS = np.array(["a dog runs in snow", "two men talk outside", "one cat sleeps here"], object)
KINDS = np.arange(36) % 3
FEATURES = np.eye(12)[KINDS] + 0.05 * np.random.default_rng(0).random((36, 12))
CAPTIONS = TEXTS[KINDS].tolist()
FRAME = pd.DataFrame(FEATURES, [f"{n}.jpg" for n in range(36)])
NEAREST = """
import numpy as np


class Captioner:
    def __init__(self, prefix=""):
        self.prefix = prefix

    def fit(self, features, captions):
        self.features_, self.captions_ = np.array(features), [group[0] for group in captions]

    def predict(self, features):
        return [self.prefix + self.captions_[n] for n in (features @ self.features_.T).argmax(1)]
"""


@pytest.fixture(scope="module")
def model():
    frame = FRAME.copy()
    frame.attrs["origin"] = ORIGIN
    return Captioner(**VOTING, **SMALL).fit(frame, CAPTIONS)


def test_scikit_learns_manners():
    check_estimator_manners(Captioner("nic", **SMALL))
    assert Captioner().get_params()["samples"] == 96 and "samples" not in Captioner("nic").get_params()


def test_a_model_survives_saving_and_pickling(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = Captioner.load(str(tmp_path / "model"))
    assert loaded.predict(FEATURES.tolist()).tolist() == CAPTIONS
    assert loaded.caption(FRAME) == model.caption(FRAME) == pickle.loads(pickle.dumps(model)).caption(FRAME)
    assert loaded.get_params()["samples"] == 8 and loaded.n_features_in_ == 12
    with pytest.raises(NotFittedError):
        clone(loaded).predict(FEATURES)


def test_works_in_a_pipeline_and_a_search():
    pipeline = make_pipeline(Normalizer(), Captioner(**VOTING, **SMALL))
    assert cross_val_score(pipeline, FEATURES, CAPTIONS, cv=2).min() > 9
    search = GridSearchCV(pipeline, {"captioner__neighbour_weight": [0, 1], "captioner__lr": [1e-6]}, cv=2, refit=False)
    assert search.fit(FEATURES, CAPTIONS).best_params_["captioner__neighbour_weight"] == 1


@pytest.mark.parametrize(
    "captions",
    [
        [[caption] for caption in CAPTIONS],
        dict(zip(FRAME.index[::-1], CAPTIONS[::-1], strict=True)),
        pd.Series(CAPTIONS, FRAME.index)[::-1],
        pd.DataFrame({"id": FRAME.index, "caption": CAPTIONS})[::-1],
    ],
)
def test_captions_are_matched_with_their_pictures(model, captions):
    assert model.score(FRAME, captions) == pytest.approx(10)


def test_validation_pictures_choose_the_epoch():
    model = Captioner("nic", **SMALL).fit(FEATURES, CAPTIONS, validation=(FEATURES[:6], CAPTIONS[:6]))
    scores = [epoch["validation"] for epoch in model.history_ if "validation" in epoch]
    assert len(scores) == 6 and model.score(FEATURES[:6], CAPTIONS[:6]) == max(scores)


@pytest.mark.parametrize(
    ("features", "captions", "settings", "message"),
    [
        (FEATURES[0], CAPTIONS, {}, r"features: expected the shape .* not \(12,\)"),
        (np.where(KINDS[:, None] == 2, np.nan, FEATURES), CAPTIONS, {}, "features: row 2 holds NaN"),
        ({"last": FRAME}, CAPTIONS, {}, "features: .* choose among last"),
        (FEATURES, CAPTIONS[1:], {}, "y: has 35 entries for 36 rows"),
        (FEATURES, [np.nan, *CAPTIONS[1:]], {}, "y, row 0: entry 0 is nan, not text"),
        (FRAME, {"0.jpg": "a dog"}, {}, "y: has nothing for 35 ids"),
        (FEATURES, CAPTIONS, {"epoch": 3}, "Captioner: .*epoch: unknown key"),
        (FEATURES, CAPTIONS, {"min_count": 99}, "lower min_count"),
        (FEATURES, CAPTIONS, {"kind": "nick"}, "no plugins/nick.py.*consensus, nic"),
    ],
)
def test_a_fault_names_its_argument(features, captions, settings, message):
    with pytest.raises(InputError, match=message):
        Captioner(**settings).fit(features, captions)


def test_other_features_are_refused(model):
    with pytest.raises(InputError, match="features: has 11 columns, but the model takes 12"):
        model.predict(FEATURES[:, 1:])
    other = FRAME.copy()
    other.attrs["origin"] = ORIGIN | {"weights": "1"}
    with pytest.raises(InputError, match="the model was made for"):
        model.predict(other)


def test_a_plugin_is_fitted_stored_and_checked(plugins, tmp_path):
    (plugins / "nearest.py").write_text(NEAREST)
    Captioner("nearest", prefix="maybe ").fit(FEATURES, CAPTIONS).save(tmp_path / "model")
    assert Captioner.load(tmp_path / "model").predict(FEATURES[:1]) == [f"maybe {CAPTIONS[0]}"]
    with pytest.raises(InputError, match="plugins/nearest.py: Captioner: .*'prefx'"):
        Captioner("nearest", prefx="").fit(FEATURES, CAPTIONS)


def test_scores_are_the_same_in_every_form(tmp_path):
    ours, theirs = ["a dog runs", "two men"], [["a dog runs fast", "a puppy"], ["two men talk"]]
    records = [{"image_id": n, "caption": text} for n in (1, 0) for text in theirs[n]]
    (tmp_path / "references.json").write_text(json.dumps({"annotations": records}))
    expected = score_captions(ours, theirs)
    assert expected["bleu_1"] == pytest.approx(1) and 0 < expected["cider"] < 10
    table = pd.DataFrame(records).rename(columns={"image_id": "id"})
    for references in (records, table, dict(enumerate(theirs)), tmp_path / "references.json"):
        assert score_captions(np.array(ours), references) == expected
    assert score_captions(pd.Series(ours)[::-1], theirs) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("results", "references", "message"),
    [
        (["a", "b"], ["a"], "results against references: 1 extra"),
        (["a", None], ["a", "b"], r"results\[1\]: entry 0 is None"),
        (["a"], [[]], r"references\[0\]: is empty"),
        ([], ["a"], "results: holds no caption"),
        ({"a", "b"}, ["a", "b"], "results: expected captions"),
    ],
)
def test_faulty_captions_are_not_scored(results, references, message):
    with pytest.raises(InputError, match=message):
        score_captions(results, references)
