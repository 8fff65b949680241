import numpy as np
import pandas as pd
import pytest

from mindgloss import embed_texts
from mindgloss.core.errors import InputError
from mindgloss.words import sentences

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["a young domestic dog that barks", "a car", "a puppy"]


def test_vectors_keep_their_order_and_are_cached(tmp_path, monkeypatch):
    dog, car, puppy = sentences.embed(TEXTS, ENCODER, tmp_path)
    assert dog @ puppy > dog @ car + 0.2
    monkeypatch.setattr(sentences, "_load", None)
    assert (sentences.embed(TEXTS, ENCODER, tmp_path)[0] == dog).all()


def test_a_series_is_taken_in_order_and_one_string_is_one_text():
    vectors = embed_texts(pd.Series(TEXTS, index=[2, 1, 0]), ENCODER)
    np.testing.assert_allclose(embed_texts("a puppy", ENCODER) @ vectors[2], [1], atol=1e-3)
    with pytest.raises(InputError, match="texts: entry 1 is nan"):
        embed_texts(["a car", np.nan], ENCODER)


def test_letters_alone_are_no_known_word():
    assert sentences.knows_a_word("zzq: a small aircraft", ENCODER)
    assert not sentences.knows_a_word("zzq: qqq xqzx", ENCODER)
