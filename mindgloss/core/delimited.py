"""Text split into a header and rows of cells, so that no row is lost or invented."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mindgloss.core.errors import InputError, listed

SEPARATORS = "\t;,|"
HEADER_WITHIN = 50  # lines; anything above the header is taken for a title

Row = tuple[int, list[str]]  # the number of its first line, counted from 1, and its cells


def split_table(
    text: str, path: Path, required: Sequence[str], one_of: Sequence[str] = ()
) -> tuple[list[str], Iterator[Row]]:
    """The headings as they are written, and the rows, each with a cell for every heading.

    The header is the first line with all the headings in `required` and any of `one_of`, in any
    letter case. Blank rows and repetitions of the header are passed over.
    """
    # One cell may hold a whole feature vector, which is longer than the csv module allows.
    csv.field_size_limit(2**31 - 1)
    lines = text.split("\n")
    wanted = set(_lower(required))
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for separator in SEPARATORS:
            headings = _stripped(next(_reader(iter([line]), separator, strict=False), []))
            names = set(_lower(headings))
            if wanted <= names and (not one_of or names & set(_lower(one_of))):
                return headings, _rows(lines, number + 1, separator, headings, path)
    columns = [*required, " or ".join(one_of)] if one_of else required
    raise InputError(f"{path}: no header line with the columns {listed(columns)}")


def _reader(lines: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _stripped(cells: list[str]) -> list[str]:
    return list(map(str.strip, cells))


def _lower(names: Sequence[str]) -> list[str]:
    return [name.lower() for name in names]


def _rows(lines: list[str], start: int, separator: str, headings: list[str], path: Path) -> Iterator[Row]:
    width = len(headings)
    header = _lower(headings)
    while start < len(lines):
        number = start + 1
        cells, length = _record(lines, start, separator, width, path)
        # pandas writes `""` for an empty cell in a table of one column: a row, not a blank line.
        is_blank = not any(cells) and not (width == 1 and lines[start] == '""')
        start += length
        if any(cells[width:]):
            raise InputError(f"{path}, line {number}: {len(cells)} cells under {width} headings")
        cells = cells[:width] + [""] * (width - len(cells))
        is_header = all(cell.lower() == name for cell, name in zip(cells, header, strict=True))
        if not is_blank and not is_header:
            yield number, cells


def _record(lines: list[str], start: int, separator: str, width: int, path: Path) -> tuple[list[str], int]:
    """The cells of the row that begins at `lines[start]`, and how many lines it takes."""
    line = lines[start]
    if '"' not in line:
        return _stripped(line.split(separator)), 1
    # A space after a closing quote is padding, but the csv module takes it for a fault.
    unpadded = re.sub(rf'(?<!")" +(?={re.escape(separator)}|$)', '"', line)
    for first in (line, unpadded):
        cells = _quoted_cells(first, lines, start + 1, separator)
        if cells is not None:
            length = 1 + sum(cell.count("\n") for cell in cells)
            if not _swallows_rows(cells, lines[start : start + length], separator, width):
                return _stripped(cells), length
    # Programs that write tabs seldom quote, so there a stray quote is a character like any other.
    # With other separators nobody can tell where the cell was meant to end.
    cells = _stripped(line.split(separator))
    if separator == "\t" and len(cells) == width > 1:
        return [re.sub(r'^"([^"]*)"$', r"\1", cell) for cell in cells], 1
    raise InputError(
        f"{path}, line {start + 1}: a quote is not closed at the end of its cell; "
        "close or remove it, and double any quote inside quotes"
    )


def _quoted_cells(first: str, lines: list[str], rest: int, separator: str) -> list[str] | None:
    """The cells of a row that may go on at `lines[rest]`, or None if its quotes do not pair up."""

    def onward() -> Iterator[str]:
        yield first + "\n"
        for number in range(rest, len(lines)):
            yield lines[number] + "\n"

    try:
        return next(_reader(onward(), separator, strict=True))
    except csv.Error:
        return None


def _swallows_rows(cells: list[str], lines: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines is rather whole rows between two stray quotes."""
    if len(lines) == 1:
        return False
    if any("\n" in cell and "\t" in cell for cell in cells):
        return True
    return all(line.count(separator) >= width - 1 for line in (lines[0], lines[-1]))
