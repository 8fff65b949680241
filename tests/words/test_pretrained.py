import numpy as np
import pytest
from gensim.models import KeyedVectors

from mindgloss.core.errors import InputError
from mindgloss.words.params import PretrainedParams
from mindgloss.words.pretrained import read_pretrained

FORMS = pytest.mark.parametrize("form", ["word2vec_text", "word2vec_binary", "glove"])


def written(words, form):
    """Entry n has the vector (n, 0.5)."""
    lines = [] if form == "glove" else [b"%d 2" % len(words)]
    for number, word in enumerate(words):
        values = np.float32([number, 0.5]).tobytes() if form == "word2vec_binary" else b"%d 0.5" % number
        lines.append((word.encode() if isinstance(word, str) else word) + b" " + values)
    return b"\n".join(lines) + b"\n"


@pytest.fixture
def read(tmp_path):
    def entry_numbers(data, form, **settings):
        (tmp_path / "v").write_bytes(data)
        vectors = read_pretrained(PretrainedParams(path=tmp_path / "v", form=form, **settings))
        return dict(zip(vectors.words, vectors.matrix[:, 0].tolist(), strict=True))

    return entry_numbers


@FORMS
def test_what_gensim_wrote_is_read(tmp_path, form, rng):
    theirs, path = KeyedVectors(50), tmp_path / "v.gz"
    theirs.add_vectors([f"w{n}" for n in range(200)], rng.standard_normal((200, 50), np.float32))
    theirs.save_word2vec_format(path, binary=form == "word2vec_binary", write_header=form != "glove")
    ours = read_pretrained(PretrainedParams(path=path, form=form))
    assert ours.words == theirs.index_to_key
    np.testing.assert_array_equal(ours.matrix, theirs.vectors)


@FORMS
def test_the_lower_case_entry_wins_wherever_it_stands(read, form):
    data = written(["Turkey", "Paris", "new_york", "cat", "PARIS", "Cat", "turkey", "dog"], form)
    assert read(data, form) == {"turkey": 6, "paris": 1, "cat": 3, "dog": 7}
    assert read(data, form, max_words=2) == {"turkey": 6, "paris": 1}


@FORMS
def test_repeated_cut_and_foreign_words(read, form):
    words = ["cat", "cat", "猫猫".encode()[:-1], "कुत्ता", "cafe\u0301", "猫"]
    assert read(written(words, form), form) == {"cat": 0, "कुत्ता": 3, "café": 4, "猫": 5}


@FORMS
def test_another_encoding_is_refused_by_place(read, form):
    with pytest.raises(InputError, match=r"v, (line|entry) \d: the word is not UTF-8"):
        read(written(["cat", "élan".encode("latin-1")], form), form)


@pytest.mark.parametrize("line", [b"dog 1", b"dog 1 x", b"dog 1 nan"])
def test_a_bad_line_is_named(read, line):
    with pytest.raises(InputError, match="line 2"):
        read(b"cat 1 2\n" + line, "glove")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (written(["cat", "dog"], "word2vec_binary")[:-3], "promises 2 vectors, but it holds 1"),
        (b"1 2\ncat " + np.float32([1, np.nan]).tobytes(), "entry 1: .* not finite"),
        (b"2 2\ncat 0.123456 0.123456\ndog 0.123456 0.123456\n", "holds more than"),
    ],
)
def test_bad_binary_files_are_refused(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data, "word2vec_binary")
