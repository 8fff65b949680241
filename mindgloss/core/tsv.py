"""Tables for people to open in a spreadsheet."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r")


def _cell(value: Any) -> Any:
    if isinstance(value, list | np.ndarray):
        return json.dumps(np.asarray(value).tolist(), ensure_ascii=False)
    # A spreadsheet would run such a text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_SIGNS) else value


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Lists become JSON, and a text that begins like a formula gets an apostrophe before it."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{name: column.map(_cell) for name, column in texts.items()})
    safe.rename(columns=_cell).to_csv(path, sep="\t", index=False, lineterminator="\n")
