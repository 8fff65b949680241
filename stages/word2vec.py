"""Train skip-gram vectors."""

from pathlib import Path

from mindgloss.words.params import SkipGramParams
from mindgloss.words.skipgram import train_vectors
from stages.common import resumable, run, setting


def main(name: str, corpus: Path, out: Path) -> None:
    params = setting(SkipGramParams, "words", "word2vec", name)
    with resumable(params, corpus) as work:
        train_vectors(corpus, params, work / "checkpoint.safetensors").save(out)


if __name__ == "__main__":
    run(main)
