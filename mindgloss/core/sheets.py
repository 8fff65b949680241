"""Tables and lists that people supply, as editors and spreadsheets save them."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import downloaded

SEPARATORS = "\t;,|"
MISSING = {"", "n/a", "na", "#n/a", "nan", "null"}
HEADER_WITHIN = 50  # lines; anything above the header is taken for a title


def read_text(path: Path, data: bytes | None = None) -> str:
    """`data` stands in for a file inside an archive."""
    with blaming(f"{path}: save it as UTF-8", UnicodeDecodeError):
        text = io.TextIOWrapper(io.BytesIO(data or downloaded(path).read_bytes()), "utf-8-sig").read()
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def read_list(path: Path) -> list[str]:
    """One entry a line. Blank lines, `#` comments, quotes and trailing separators are dropped."""
    lines = (line.strip().rstrip(SEPARATORS).strip('"').strip() for line in read_text(path).split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def read_sheet(path: Path, required: Sequence[str], data: bytes | None = None) -> pd.DataFrame:
    """Text cells under lower-case headings, indexed by line number. Missing cells are empty."""
    text = read_text(path, data)
    required = [name.lower() for name in required]
    with blaming(path, csv.Error):
        start, separator = _find_header(text, required, path)
        reader = csv.reader(io.StringIO(text.split("\n", start)[-1]), delimiter=separator, skipinitialspace=True)
        headings = _headings(next(reader))
        rows = {}
        for row in reader:
            rows[start + reader.line_num] = [cell.strip() for cell in row]
    named = [name for name in headings if name]
    if len(set(named)) < len(named):
        raise InputError(f"{path}: a heading is repeated among {listed(named, 30)}")
    rows = {line: row for line, row in rows.items() if any(row) and _headings(row) != headings}
    for line, row in rows.items():
        if any(row[len(headings) :]):
            raise InputError(f"{path}, line {line}: {len(row)} cells under {len(headings)} headings")
    cells = [(row + [""] * len(headings))[: len(headings)] for row in rows.values()]
    sheet = pd.DataFrame(cells, index=list(rows), columns=headings, dtype=str)[named]
    return sheet.mask(sheet.apply(lambda column: column.str.lower().isin(MISSING)), "")


def _headings(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(text: str, required: list[str], path: Path) -> tuple[int, str]:
    for number, line in enumerate(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if set(required) <= set(_headings(cells)):
                return number, separator
    raise InputError(f"{path}: no header line with the columns {listed(required)}")


def filled(sheet: pd.DataFrame, column: str, path: Path) -> pd.Series:
    cells = sheet[column.lower()]
    if (cells == "").any():
        raise InputError(f"{path}, line {cells.index[cells == ''][0]}: {column} is empty or n/a")
    if len(errors := cells[cells.str.fullmatch(r"#[A-Z/0]+[!?]")]):
        raise InputError(f"{path}, line {errors.index[0]}: {column} is the spreadsheet error {errors.iloc[0]}")
    return cells


def numbers(sheet: pd.DataFrame, column: str, path: Path, missing: float | None = None) -> np.ndarray:
    """A column as floats. Empty cells are refused unless `missing` stands in for them."""
    cells = filled(sheet, column, path) if missing is None else sheet[column.lower()].replace("", str(missing))
    cells = cells.str.replace("\N{MINUS SIGN}", "-")
    commas = cells[cells.str.contains(",")]
    # 1,234 alone could be either; any other use of a comma in the column shows that it is decimal.
    if not commas.str.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?").all():
        cells = cells.str.replace(",", ".")
    values = pd.to_numeric(cells, errors="coerce").to_numpy(float)
    if not np.isfinite(values).all():
        line = cells.index[~np.isfinite(values)][0]
        raise InputError(f"{path}, line {line}: {column} is {sheet[column.lower()][line]!r}, not a plain number")
    return values
