"""WordNet 3.0's nouns as a table."""

from pathlib import Path

from mindgloss.core.tables import write_table
from mindgloss.words.wordnet import read_wordnet
from stages.common import run


def main(out: Path) -> None:
    write_table(read_wordnet(), out)


if __name__ == "__main__":
    run(main)
