import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from mindgloss.captioning.ptb import ptb_tokens
from mindgloss.captioning.scores import score_captions
from mindgloss.core.errors import InputError
from mindgloss.datasets.coco import paired

sentences = st.lists(st.sampled_from("a dog cat runs on grass".split()), min_size=1, max_size=9).map(" ".join)
REFERENCES = [["a dog runs on grass", "a brown dog"], ["a cat sleeps"], ["two men talk"]]


@given(
    st.lists(st.tuples(sentences | st.just(""), st.lists(sentences, min_size=1, max_size=4)), min_size=2, max_size=6)
)
def test_equals_pycocoevalcap(pictures):
    captions, references = zip(*pictures, strict=True)
    scores, items = score_captions(captions, references)
    theirs = dict(enumerate(references)), {n: [caption] for n, caption in enumerate(captions)}
    assert [scores[f"bleu_{n}"] for n in range(1, 5)] == pytest.approx(Bleu().compute_score(*theirs, verbose=0)[0])
    np.testing.assert_allclose(items["rouge_l"], Rouge().compute_score(*theirs)[1], atol=1e-9)
    np.testing.assert_allclose(items["cider"], Cider().compute_score(*theirs)[1], atol=1e-9)


@pytest.mark.parametrize("system", ["braincap", "umbrae-v-1-4"])
def test_equals_the_published_scores_from_raw_text(shared, system):
    folder = shared / "caption_metrics"
    published = json.loads((folder / "scores.json").read_text())[system]
    expected = {name.lower().replace("-", "_"): value for name, value in published.items() if name != "METEOR"}
    ours = score_captions(*paired(folder / f"results_{system}_sub01.json", folder / "references.json"))[0]
    assert ours == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A man's dogs' toy can't fly!", "a man 's dogs toy ca n't fly"),
        ('A "close-up" (red) of St. Louis, U.S.', "a close-up -lrb- red -rrb- of st. louis u.s."),
        ("It’s 5:30 -- and/or $1,000.50...", "it 's 5:30 and/or $ 1,000.50"),
        ("AT&T cannot stop at 3 o'clock", "at&t can not stop at 3 o'clock"),
        ("काला कुत्ता, दौड़ता!", "काला कुत्ता दौड़ता"),
        ("كَلْب أَسْوَد", "كَلْب أَسْوَد"),
        ("a cafe\u0301 co\xadop ❤\ufe0f a\u200bb", "a cafe\u0301 coop ❤ a b"),
    ],
)
def test_tokens_are_stanfords(text, tokens):
    assert ptb_tokens(text) == tokens.split()


@pytest.mark.parametrize("line_break", ["\n", "\r", "\u2028"])
def test_a_line_break_moves_no_score(line_break):
    broken, whole = (score_captions([f"a dog{gap}runs", "a cat", "men"], REFERENCES)[1] for gap in (line_break, " "))
    assert broken.equals(whole)


def test_cider_of_one_picture_is_undefined():
    assert score_captions(["a dog"], REFERENCES[:1])[0]["cider"] is None


def test_a_caption_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit"):
        ptb_tokens("a " * 3000)
