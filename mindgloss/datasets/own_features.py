"""Features that the user made, as a table keyed by picture id."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mindgloss.core.delimited import Row, split_table
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.features import Origin, feature_table
from mindgloss.core.files import downloaded
from mindgloss.core.schema import Schema
from mindgloss.core.sheets import MISSING, SPREADSHEET_ERROR, number_rows, read_text

# What pandas, readr and Arrow call a column of row numbers that had no heading.
UNNAMED = re.compile(r"unnamed: \d+(\.\d+)?|\.\.\.\d+|__index_level_\d+__|index|level_\d|#")
# R's and people's names for one. They are also plausible names of a feature.
MAY_COUNT_ROWS = {"x", "x.1", "row", "no", "no."}


class OwnFeatures(Schema):
    """An entry of `own_features` in params.yaml."""

    path: Path  # Parquet, CSV or TSV: `id`, then a list column `feature` or a column for each value
    pictures: str
    backbone: str  # the name that models use for these features


def read_own_features(params: OwnFeatures) -> tuple[pa.Table, Origin]:
    """The user's table in the form of a backbone's features, and what stands for its origin."""
    ids, values = read_feature_table(params.path)
    name = f"the table {params.backbone}"
    origin = {"name": name, "weights": name, "preprocessing": None}
    return feature_table(ids, {"feature": values}), origin


def read_feature_table(path: Path) -> tuple[list[str], np.ndarray]:
    """The ids and their float32 features, (ids, width), from a Parquet, CSV or TSV file."""
    read = _read_parquet if path.suffix.lower() in (".parquet", ".pq") else _read_delimited
    ids, headings, values = read(downloaded(path))
    is_feature = [not _numbers_rows(heading, values[:, place], path) for place, heading in enumerate(headings)]
    with np.errstate(over="ignore"):  # refused below, by id
        values = values[:, is_feature].astype(np.float32)
    if not values.size:
        raise InputError(f"{path}: holds no features")
    names = pd.Index(ids)
    if names.has_duplicates:
        repeated = names[names.duplicated()]
        raise InputError(f"{path}: {len(repeated)} repeated ids: {listed(repeated)}")
    finite = np.isfinite(values).all(1)
    if not finite.all():
        raise InputError(f"{path}: features that are not finite for {listed(names[~finite])}")
    return ids, values


def _numbers_rows(heading: str, column: np.ndarray, path: Path) -> bool:
    """Whether a column holds row numbers, which would outweigh the features beside them."""
    if heading.lower() in MAY_COUNT_ROWS:
        return len(column) > 2 and column[0] in (0, 1) and bool((np.diff(column) == 1).all())
    if heading and not UNNAMED.fullmatch(heading.lower()):
        return False
    if (column != column.round()).any():
        raise InputError(
            f"{path}: the column {heading or 'without a heading'} looks like an index, but does "
            "not hold row numbers; rename it if it is a feature, or remove it"
        )
    return True


def _read_parquet(path: Path) -> tuple[list[str], list[str], np.ndarray]:
    """The ids, a heading for each value, and the values."""
    expected = f"{path}: expected `id` and rows of numbers of one length"
    with blaming(expected, ValueError, KeyError, TypeError, pa.ArrowException):
        table = pd.read_parquet(path).rename(columns=lambda name: str(name).lower())
        if "id" not in table and str(table.index.name).lower() == "id":
            table = table.reset_index(names="id")
        if list(table.columns).count("id") != 1:
            raise InputError(f"{path}: needs one column `id`, but has {listed(table.columns)}")
        ids = table.pop("id")
        if ids.isna().any():
            raise InputError(f"{path}, row {ids.isna().argmax() + 1}: id is empty")
        if "feature" in table and table["feature"].dtype == object:
            values = np.stack(table["feature"].tolist()).astype(float)
            if values.ndim != 2:
                raise InputError(f"{path}: `feature` must hold a list of numbers in each row")
            return ids.astype(str).tolist(), _list_headings(values.shape[1]), values
        return ids.astype(str).tolist(), list(table.columns), table.to_numpy(float)


def _read_delimited(path: Path) -> tuple[list[str], list[str], np.ndarray]:
    """The ids, a heading for each value, and the values. One row's cells are in memory at a time."""
    headings, rows = split_table(read_text(path), path, ["id"])
    names = [heading.lower() for heading in headings]
    if names.count("id") > 1:
        raise InputError(f"{path}: the heading id is repeated; keep one")
    first = next(rows, None)
    if first is None:
        raise InputError(f"{path}: holds no features")
    _, first_cells = first
    id_at = names.index("id")
    list_at = names.index("feature") if "feature" in names else None
    if list_at is not None and not re.search(r"[\[\s]", first_cells[list_at]):
        list_at = None  # a single value that happens to be called `feature`
    # Spreadsheets save empty columns that once were touched.
    empty = [at for at, name in enumerate(names) if not name and not first_cells[at]]
    value_at = [at for at in range(len(names)) if at != id_at and at not in empty]
    if list_at is None:
        columns = [headings[at] for at in value_at]
    else:
        columns = _list_headings(len(_list_items(first_cells[list_at])))
    ids = []

    def value_rows() -> Iterator[Row]:
        for line, cells in chain([first], rows):
            id = cells[id_at]
            if id.lower() in MISSING or SPREADSHEET_ERROR.fullmatch(id):
                raise InputError(f"{path}, line {line}: id is {id or 'empty'}")
            if any(cells[at] for at in empty):
                raise InputError(f"{path}, line {line}: a value stands under no heading")
            items = [cells[at] for at in value_at] if list_at is None else _list_items(cells[list_at])
            if len(items) != len(columns):
                raise InputError(f"{path}, line {line}: {len(items)} features, but the first row has {len(columns)}")
            ids.append(id)
            yield line, items

    shown = [heading or "a column without a heading" for heading in columns]
    return ids, columns, number_rows(value_rows(), shown, path)


def _list_items(cell: str) -> list[str]:
    """The numbers of a list as JSON or Python writes it, `[0.1, 2]`, or as NumPy does, `[0.1 2.]`."""
    inside = cell.strip("[]() \n")
    if "," in inside:
        return [item.strip() for item in inside.split(",")]
    return inside.split()


def _list_headings(width: int) -> list[str]:
    return [f"value {place + 1} of feature" for place in range(width)]
