"""The project's own tables: Parquet with a format version and a small JSON header."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mindgloss.core.errors import blaming
from mindgloss.core.files import FORMAT, atomic, check_format, downloaded


def header_metadata(header: dict[str, Any]) -> dict[str, str]:
    """Parquet's key-value metadata for a header."""
    return {"mindgloss": json.dumps({"format": FORMAT, **header}, sort_keys=True)}


def read_header(path: Path) -> dict[str, Any]:
    """A table's header, once its format's number has been checked."""
    with blaming(path, pa.ArrowInvalid):
        metadata = pq.read_metadata(downloaded(path)).metadata or {}
    header = json.loads(metadata.get(b"mindgloss", "{}"))
    check_format(header.pop("format", None), path)
    return header


def write_table(frame: pd.DataFrame, path: Path, **header: Any) -> None:
    """Write a table without its index, with `header` as JSON beside it."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    with atomic(path) as draft:
        pq.write_table(table.replace_schema_metadata(header_metadata(header)), draft)


def read_table(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    """A table that `write_table` wrote, or some of its columns."""
    read_header(path)
    return pq.ParquetFile(path).read(columns).to_pandas()
