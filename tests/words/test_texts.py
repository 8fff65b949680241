import numpy as np
import pandas as pd
import pytest

from mindgloss.core.errors import InputError
from mindgloss.core.schema import validated
from mindgloss.core.stimuli import pictures_of
from mindgloss.words.params import TextEncoderParams
from mindgloss.words.texts import TextEncoder, text_index
from mindgloss.words.vectors import WordVectors


def index_of(stimuli, texts):
    return text_index(pd.DataFrame({"stimulus": stimuli, "text": texts}), "mine")


@pytest.fixture
def encoder(tmp_path):
    WordVectors(["red", "fox"], np.float32([[3, 0], [0, 4]])).save(tmp_path / "toy")
    return TextEncoder(TextEncoderParams(vectors="toy"), tmp_path)


def test_stimuli_with_one_text_share_a_hash():
    index = index_of(["a", "b", "c", "a"], ["Red\xa0fox", "red  fox", "red fox?", "red fox"])
    assert index["id"].tolist() == ["a", "b", "c"] and index["text"][0] == "Red fox"
    assert index["hash"][0] == index["hash"][1] != index["hash"][2]


def test_a_text_that_looks_like_a_path_finds_itself_alone():
    texts = ["and", "and/or", "or", "Wait. No", "Wait", "rep_a", "a"]
    ids = index_of(texts, texts)["id"].tolist()
    assert pictures_of(texts, ids) == {text: [text] for text in texts}


@pytest.mark.parametrize("texts, message", [(["x", " ", "x"], "no text: b"), (["x", "y", "z"], "several texts: a")])
def test_a_stimulus_needs_one_text(texts, message):
    with pytest.raises(InputError, match=message):
        index_of(["a", "b", "a"], texts)


def test_word_vectors_are_averaged_and_an_unknown_text_gets_the_mean(encoder, capsys):
    found = encoder.features(["The red fox", "fox", "zzz", "fox"])
    np.testing.assert_allclose(found, [[0.6, 0.8], [0, 1], [0.2, 2.8 / 3], [0, 1]], atol=1e-6)
    assert "1 of 4 texts: zzz" in capsys.readouterr().err


def test_texts_in_another_language_are_refused(encoder):
    with pytest.raises(InputError, match="no word of 2 of 3 texts"):
        encoder.features(["renard", "rouge", "fox"])


@pytest.mark.parametrize("entry", [{}, {"model": "a", "vectors": "b"}])
def test_an_encoder_is_a_model_or_vectors(entry):
    with pytest.raises(InputError, match="either `model` or `vectors`"):
        validated(TextEncoderParams, entry, "texts.encoders.mine")
