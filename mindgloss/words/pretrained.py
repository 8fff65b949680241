"""Word vectors that were trained elsewhere."""

import codecs
from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np
import smart_open

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded
from mindgloss.words.params import PretrainedParams
from mindgloss.words.tokens import normalised, tokenize
from mindgloss.words.vectors import WordVectors


class _Entry(NamedTuple):
    place: str  # the file and the line or entry, for messages
    word: bytes
    values: bytes | list[bytes]  # raw float32, or numbers as text; parsed only if the word is kept


def read_pretrained(params: PretrainedParams) -> WordVectors:
    """The words among the file's first `max_words` entries, as the tokenizer would write them.

    Entries that the tokenizer can never produce, such as `new_york`, are dropped. Of a word that
    stands twice, the first entry counts. `Turkey` stands in for `turkey` only if the file has no
    `turkey` anywhere.
    """
    vectors: dict[str, np.ndarray] = {}
    stand_ins: set[str] = set()
    read = _binary_entries if params.form == "word2vec_binary" else _text_entries
    with (
        blaming(f"{params.path}: not {params.form} vectors", ValueError, EOFError, OSError),
        smart_open.open(downloaded(params.path), "rb") as file,
    ):
        for count, entry in enumerate(read(file, params), 1):
            spelling = normalised(_word(entry))
            word = spelling.lower()
            if spelling in stand_ins:
                vectors[word] = _vector(entry)
                stand_ins.remove(word)
            elif count <= params.max_words and word not in vectors and tokenize(word) == [word]:
                vectors[word] = _vector(entry)
                if spelling != word:
                    stand_ins.add(word)
            if count >= params.max_words and not stand_ins:
                break
    if not vectors:
        raise InputError(f"{params.path}: holds no word vector")
    return WordVectors(list(vectors), np.stack(list(vectors.values())))


def _word(entry: _Entry) -> str:
    """Empty for a word that ends inside a character: word2vec's own tool cuts long words so."""
    with blaming(f"{entry.place}: the word is not UTF-8", UnicodeDecodeError):
        word, bytes_read = codecs.utf_8_decode(entry.word, "strict", False)
    return word if bytes_read == len(entry.word) else ""


def _vector(entry: _Entry) -> np.ndarray:
    if isinstance(entry.values, bytes):
        vector = np.frombuffer(entry.values, np.float32)
    else:
        with blaming(entry.place, ValueError):
            vector = np.array(entry.values, np.float32)
    if not np.isfinite(vector).all():
        raise InputError(f"{entry.place}: holds a number that is not finite")
    return vector


# gensim reads both forms too, but holds the whole file in memory and names no bad entry.
def _binary_entries(file: IO[bytes], params: PretrainedParams) -> Iterator[_Entry]:
    promised, width = map(int, file.readline().split())
    for number in range(1, promised + 1):
        word = b""
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        values = file.read(4 * width)
        if len(values) < 4 * width:
            raise _cut_short(params, promised, number - 1)
        yield _Entry(f"{params.path}, entry {number}", word.lstrip(b"\n"), values)
    if file.read(64).strip():
        raise InputError(f"{params.path}: holds more than its header's {promised} binary vectors")


def _text_entries(file: IO[bytes], params: PretrainedParams) -> Iterator[_Entry]:
    promised = width = count = 0
    for number, raw in enumerate(file, 1):
        place = f"{params.path}, line {number}"
        line = raw.removeprefix(codecs.BOM_UTF8).rstrip().replace(b"\t", b" ")
        if not line:
            continue
        if not width and params.form == "word2vec_text":
            promised, width = map(int, line.split())
            continue
        if not width and line.count(b" ") == 1:
            raise InputError(f"{place}: looks like a header; set `form: word2vec_text`")
        width = width or line.count(b" ")
        word, *values = line.rsplit(b" ", width)  # GloVe has words with spaces in them
        if len(values) != width:
            raise InputError(f"{place}: expected a word and {width} numbers")
        count += 1
        yield _Entry(place, word, values)
    if count < promised:
        raise _cut_short(params, promised, count)


def _cut_short(params: PretrainedParams, promised: int, found: int) -> InputError:
    return InputError(f"{params.path}: its header promises {promised} vectors, but it holds {found}")
