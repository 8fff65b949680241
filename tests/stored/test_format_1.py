"""What the first release stored opens whole, and gives the answers that it gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

from mindgloss import Captioner, ZeroShot
from mindgloss.core.errors import InputError
from mindgloss.core.features import origin_of, read_features
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.seen import SeenClasses
from tests.helpers import ORIGIN

STORED = Path(__file__).parent / "format_1"
EXPECTED = json.loads((STORED / "expected.json").read_text())
FEATURES = read_features(STORED / "features.parquet", [f"{n}.jpg" for n in range(60)])


def test_features():
    assert FEATURES[0].tolist() == EXPECTED["first_row"]
    assert origin_of(STORED / "features.parquet") == ORIGIN


@pytest.mark.parametrize("kind", ["kernel", "dem"])
def test_zero_shot_models(kind):
    scores = ZeroShot.load(STORED / kind, STORED / "vectors").scores(FEATURES[:3], EXPECTED["among"])
    np.testing.assert_allclose(scores, EXPECTED[kind], rtol=1e-4, atol=1e-4)
    with pytest.raises(InputError, match="needs its word vectors, `random`"):
        ZeroShot.load(STORED / kind).predict(FEATURES)


def test_stored_classes_give_the_same_model_again():
    settings = ZeroShot.load(STORED / "kernel").model_.params.model_dump()
    classes, lexicon = SeenClasses.load(STORED / "classes"), Lexicon(None, STORED / "vectors")
    scores = ZeroShot(**settings).fit_classes(classes, lexicon).scores(FEATURES[:3], EXPECTED["among"])
    np.testing.assert_allclose(scores, EXPECTED["kernel"], atol=1e-4)


@pytest.mark.parametrize("kind", ["nic", "consensus"])
def test_captioners(kind, monkeypatch):
    monkeypatch.setattr("mindgloss.core.devices.has_bfloat16", lambda device: False)
    assert Captioner.load(STORED / kind).caption(FEATURES[48:]) == EXPECTED[kind]


def test_one_kind_of_model_is_not_taken_for_another():
    with pytest.raises(InputError, match="holds no captioner"):
        Captioner.load(STORED / "kernel")
    with pytest.raises(InputError, match="holds no zero-shot model"):
        ZeroShot.load(STORED / "nic")
