"""Tokenize text or a Wikipedia dump."""

from pathlib import Path

from mindgloss.words.corpus import prepare_corpus
from mindgloss.words.params import CorpusParams
from stages.common import run, setting


def main(name: str, out: Path) -> None:
    prepare_corpus(setting(CorpusParams, "words", "corpora", name), out)


if __name__ == "__main__":
    run(main)
