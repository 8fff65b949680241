"""Refuse bad params and missing data before any long work, and write the other stages' stamps."""

from pathlib import Path

from mindgloss.core.files import FORMAT, write_json
from mindgloss.study.preflight import check_before_running
from mindgloss.study.stamps import Stamps
from stages.common import run


def main(checked: Path) -> None:
    check_before_running(Path())
    Stamps(Path()).write(Path())
    for folder in ("metrics", "data/results", "data/index"):
        Path(folder).mkdir(exist_ok=True)  # the report depends on them, even if no stage fills them
    write_json({"format": FORMAT}, checked)


if __name__ == "__main__":
    run(main)
