"""Train skip-gram vectors."""

from pathlib import Path

from mindgloss.words.params import SkipGramParams
from mindgloss.words.skipgram import train_vectors
from stages.common import run, setting


def main(name: str, corpus: Path, out: Path) -> None:
    train_vectors(corpus, setting(SkipGramParams, "words", "word2vec", name)).save(out)


if __name__ == "__main__":
    run(main)
