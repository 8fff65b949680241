"""Reduce the seen classes' pictures to class means and a small sample."""

from pathlib import Path

from mindgloss.core.tables import read_table
from mindgloss.zeroshot.seen import SeenClasses
from stages.common import run


def main(index: Path, features: Path, out: Path) -> None:
    SeenClasses.of(read_table(index, ["id", "label"]), features).save(out)


if __name__ == "__main__":
    run(main)
