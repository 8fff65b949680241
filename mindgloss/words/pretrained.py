"""Word vectors that were trained elsewhere."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import smart_open
from gensim.models import KeyedVectors

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded
from mindgloss.words.params import PretrainedParams
from mindgloss.words.tokens import tokenize
from mindgloss.words.vectors import WordVectors


def read_pretrained(params: PretrainedParams) -> WordVectors:
    """Entries that the tokenizer can never produce are dropped; of `Paris` and `paris`, the first is kept."""
    vectors: dict[str, np.ndarray] = {}
    with blaming(f"{params.path}: not {params.form} vectors", ValueError, EOFError, OSError):
        for word, vector in islice(_entries(params), params.max_words):
            if tokenize(word) == [word.lower()]:
                vectors.setdefault(word.lower(), vector)
    if not vectors:
        raise InputError(f"{params.path}: holds no word vector")
    return WordVectors(list(vectors), np.stack(list(vectors.values())))


def _entries(params: PretrainedParams) -> Iterator[tuple[str, np.ndarray]]:
    path = downloaded(params.path)
    if params.form == "word2vec_binary":
        loaded = KeyedVectors.load_word2vec_format(path, binary=True, limit=params.max_words)
        yield from zip(loaded.index_to_key, loaded.vectors, strict=True)
        return
    # gensim reads text too, but does not say which line is bad.
    with smart_open.open(path, encoding="utf-8-sig") as file:
        lines = ((number, line.rstrip().replace("\t", " ")) for number, line in enumerate(file, 1) if line.strip())
        promised, width = map(int, next(lines, (0, ""))[1].split()) if params.form == "word2vec_text" else (0, 0)
        count = 0
        for number, line in lines:
            if not width and line.count(" ") == 1:
                raise InputError(f"{path}, line {number}: looks like a header; set `form: word2vec_text`")
            width = width or line.count(" ")
            word, *values = line.rsplit(" ", width)  # GloVe has words with spaces in them
            with blaming(f"{path}, line {number}", ValueError):
                vector = np.array(values, np.float32)
            if len(vector) != width or not np.isfinite(vector).all():
                raise InputError(f"{path}, line {number}: expected a word and {width} finite numbers")
            count += 1
            yield word, vector
        if count < promised:
            raise InputError(f"{path}: its header promises {promised} vectors, but it holds {count}")
