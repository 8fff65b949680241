"""Refuse to report stale results, as `dvc repro --single-item report` otherwise would."""

from pathlib import Path

from mindgloss.study.staleness import require_current
from stages.common import run


def main(folders: list[Path]) -> None:
    require_current(Path().resolve(), folders)


if __name__ == "__main__":
    run(main)
