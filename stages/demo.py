"""Draw the demonstration's pictures and simulate its fMRI."""

from pathlib import Path

from mindgloss.core.files import atomic
from mindgloss.datasets.demo.generate import generate
from mindgloss.datasets.demo.params import DemoParams
from mindgloss.words.dictionary import Dictionary
from stages.common import run, setting


def main(name: str, wordnet: Path, out: Path) -> None:
    with atomic(out) as draft:
        generate(setting(DemoParams, "generate", name), Dictionary.load(wordnet), draft)


if __name__ == "__main__":
    run(main)
