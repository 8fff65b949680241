"""Take word vectors that were trained elsewhere."""

from pathlib import Path

from mindgloss.words.params import PretrainedParams
from mindgloss.words.pretrained import read_pretrained
from stages.common import run, setting


def main(name: str, out: Path) -> None:
    read_pretrained(setting(PretrainedParams, "words", "pretrained", name)).save(out)


if __name__ == "__main__":
    run(main)
