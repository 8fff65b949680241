"""List a recording's stimuli with their texts, as `index` lists a set's pictures."""

from pathlib import Path

import pandas as pd

from mindgloss.core.files import atomic
from mindgloss.core.tables import read_table, write_table
from mindgloss.words.texts import text_index
from stages.common import run


def main(name: str, trials: Path, out: Path) -> None:
    index = text_index(read_table(trials), f"texts.recordings.{name}")
    with atomic(out) as draft:
        write_table(index, draft / "index.parquet", skipped=[])
        write_table(pd.DataFrame({"id": [], "jpeg": []}), draft / "previews.parquet")


if __name__ == "__main__":
    run(main)
