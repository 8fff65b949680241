"""Write the report."""

from pathlib import Path

from mindgloss.core.files import atomic
from mindgloss.report.page import write_report
from stages.common import run


def main(out: Path) -> None:
    with atomic(out) as draft:
        write_report(Path(), draft)


if __name__ == "__main__":
    run(main)
