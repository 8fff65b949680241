"""Write the report: one page that needs no other file."""

from pathlib import Path

from mindgloss.core.files import atomic
from mindgloss.report.page import render
from mindgloss.report.results import Results
from mindgloss.study.settings import load_settings
from stages.common import PARAMS, run


def main(metrics: Path, results: Path, indexes: Path, wordnet: Path, out: Path) -> None:
    page = render(Results(load_settings(PARAMS), metrics, results, indexes, wordnet), PARAMS.read_text("utf-8"))
    with atomic(out) as draft:
        draft.write_text(page, "utf-8", newline="\n")


if __name__ == "__main__":
    run(main)
