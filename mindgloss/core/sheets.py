"""Tables and lists that people supply, as editors and spreadsheets save them."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.core.delimited import SEPARATORS, Row, split_table
from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded

MISSING = {"", "n/a", "na", "#n/a", "nan", "null"}
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
# 1,234 and 1.234: either mark may set off decimals or thousands.
THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ",."}


def read_text(path: Path, data: bytes | None = None) -> str:
    """A UTF-8 file's text, with Unix line ends. `data` stands in for a file inside an archive."""
    if data is None:
        data = downloaded(path).read_bytes()
    with blaming(f"{path}: save it as UTF-8", UnicodeDecodeError):
        text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def read_list(path: Path) -> list[str]:
    """One entry a line. Blank lines, `#` comments, quotes and empty cells around it are dropped."""
    entries = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        entry = line.strip().strip(SEPARATORS + " ").strip('"').strip()
        if SPREADSHEET_ERROR.fullmatch(entry) or entry == "#N/A":
            raise InputError(f"{path}, line {number}: holds the spreadsheet error {entry}")
        if entry and not entry.startswith("#"):
            entries.append(entry)
    return entries


def read_sheet(
    path: Path,
    required: Sequence[str],
    data: bytes | None = None,
    *,
    optional: Sequence[str] = (),
    one_of: Sequence[str] = (),
) -> pd.DataFrame:
    """Text cells under lower-case headings, indexed by line number. Missing cells are empty.

    The header must hold all of `required` and any of `one_of`. Two different columns under one
    of these headings, or one of `optional`, are refused. Of two under any other heading, the one
    in lower case is kept, or else the first.
    """
    headings, rows = split_table(read_text(path, data), path, required, one_of)
    cells_at = dict(rows)
    used = {name.lower() for name in (*required, *optional, *one_of)}
    columns: dict[str, list[str]] = {}
    for place, heading in enumerate(headings):
        name = heading.lower()
        cells = ["" if row[place].lower() in MISSING else row[place] for row in cells_at.values()]
        if name in used and columns.get(name, cells) != cells:
            raise InputError(f"{path}: the heading {name} is repeated over different columns; keep one")
        if name and (name not in columns or heading == name):
            columns[name] = cells
    return pd.DataFrame(columns, index=list(cells_at), dtype=str)


def filled(sheet: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """A column of `read_sheet`, refused if any cell is empty or a spreadsheet's error."""
    cells = sheet[column.lower()]
    if (cells == "").any():
        raise InputError(f"{path}, line {cells.index[cells == ''][0]}: {column} is empty or n/a")
    return without_errors(sheet, column, path)


def without_errors(sheet: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """A column of `read_sheet`, refused if any cell is a spreadsheet's error, such as #REF!."""
    cells = sheet[column.lower()]
    errors = cells[cells.str.fullmatch(SPREADSHEET_ERROR.pattern)]
    if len(errors):
        raise InputError(f"{path}, line {errors.index[0]}: {column} is the spreadsheet error {errors.iloc[0]}")
    return cells


def numbers(sheet: pd.DataFrame, column: str, path: Path, missing: float | None = None) -> np.ndarray:
    """A column as floats, (rows,). Empty cells are refused unless `missing` stands in for them."""
    cells = filled(sheet, column, path) if missing is None else sheet[column.lower()]
    given = (cells != "").to_numpy()
    rows = [(line, [cell]) for line, cell in zip(cells.index[given], cells[given], strict=True)]
    values = np.full(len(cells), missing, float)
    values[given] = number_rows(rows, [column], path).ravel()
    return values


def number_rows(rows: Iterable[Row], headings: Sequence[str], path: Path) -> np.ndarray:
    """Rows of cells as finite floats, (rows, headings), with decimal points or commas.

    1,234 is read only if another cell shows that commas are decimal. 1.234 is read unless the
    other cells have decimal commas and no decimal point.
    """
    values = []
    decimal: set[str] = set()  # the marks that some cell shows to be decimal
    doubtful: dict[str, str] = {}  # for each mark, the first cell where it may set off thousands
    for line, cells in rows:
        joined = "".join(cells)
        for mark in {mark for mark in THOUSANDS if mark in joined} - decimal:
            for heading, cell in zip(headings, cells, strict=True):
                if THOUSANDS[mark].fullmatch(_plain_minus(cell)):
                    doubtful.setdefault(mark, f"{path}, line {line}: {heading} is {cell!r}")
                elif mark in cell:
                    decimal.add(mark)
        plain = cells
        if "," in joined or not joined.isascii():
            plain = [_plain_minus(cell).replace(",", ".") for cell in cells]
        row = _floats(plain)
        if row is None:
            place = next(place for place, cell in enumerate(plain) if _floats([cell]) is None)
            raise InputError(f"{path}, line {line}: {headings[place]} is {cells[place]!r}, not a plain number")
        values.append(row)
    for mark, cell in doubtful.items():
        if mark not in decimal and (mark == "," or "," in decimal):
            raise InputError(f"{cell}, where {mark!r} may set off decimals or thousands; save with decimal points only")
    return np.array(values).reshape(len(values), len(headings))


def _plain_minus(cell: str) -> str:
    return cell.replace("\N{MINUS SIGN}", "-")


def _floats(cells: list[str]) -> np.ndarray | None:
    """None unless every cell is a finite number."""
    if "_" in "".join(cells):  # Python reads 1_2 as twelve
        return None
    try:
        values = np.array(cells, float)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
