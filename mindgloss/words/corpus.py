"""From text or a Wikipedia dump, plain or compressed, to a file of tokens with a paragraph a line."""

import lzma
import zlib
from collections.abc import Iterator
from itertools import islice
from multiprocessing import Pool
from pathlib import Path
from xml.etree.ElementTree import ParseError

import smart_open

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import atomic, downloaded
from mindgloss.core.progress import track
from mindgloss.words.params import CorpusParams
from mindgloss.words.tokens import tokenize
from mindgloss.words.wikipedia import articles, plain_text

CHUNK = 2**19  # characters handed to a worker at a time
LONGEST_LINE = 2000  # tokens; gensim drops what lies past 10,000


def tokenized(text: str) -> str:
    lines = (tokenize(line) for line in text.split("\n"))
    return "".join(
        " ".join(words[start : start + LONGEST_LINE]) + "\n"
        for words in lines
        for start in range(0, len(words), LONGEST_LINE)
    )


def _tokenized_articles(markup: list[str]) -> str:
    return tokenized("\n".join(map(plain_text, markup)))


def _text_chunks(path: Path) -> Iterator[str]:
    with smart_open.open(path, encoding="utf-8-sig", compression=_compression(path)) as file:
        while chunk := file.read(CHUNK) + file.readline(CHUNK):
            if "\0" in chunk:
                raise InputError(f"{path}: not UTF-8 text; if it is compressed, name it .gz, .bz2 or .xz")
            if chunk.lstrip().startswith(("<mediawiki", "<?xml")):
                raise InputError(f"{path}: looks like a Wikipedia dump; set `form: wikipedia`")
            yield chunk


def _article_chunks(path: Path) -> Iterator[list[str]]:
    with smart_open.open(path, "rb", compression=_compression(path)) as file:
        pages = articles(file)
        while chunk := list(islice(pages, 8)):
            yield chunk


def _compression(path: Path) -> str:
    return path.suffix.lower() if path.suffix.lower() in (".gz", ".bz2", ".xz") else "disable"


def _in_parallel(params: CorpusParams) -> Iterator[str]:
    dump = params.form == "wikipedia"
    chunks = _article_chunks(params.path) if dump else _text_chunks(params.path)
    # imap feeds the workers through a pipe, which keeps the reader from running far ahead of them.
    with Pool() as pool:
        yield from pool.imap(_tokenized_articles if dump else tokenized, chunks)  # type: ignore[arg-type]


def prepare_corpus(params: CorpusParams, out: Path) -> None:
    downloaded(params.path)
    faults = (EOFError, UnicodeDecodeError, ParseError, zlib.error, lzma.LZMAError)
    with atomic(out) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        pieces = track(_in_parallel(params), "Preparing the corpus")
        while True:
            with blaming(f"{params.path}: cut short, damaged or not UTF-8", *faults, OSError):
                piece = next(pieces, None)
            if piece is None:
                break
            file.write(piece)
        if not file.tell():
            raise InputError(f"{params.path}: holds no {'article' if params.form == 'wikipedia' else 'word'}")
