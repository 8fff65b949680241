"""The project's own tables: Parquet with a format version and a small JSON header."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mindgloss.core.errors import blaming
from mindgloss.core.files import FORMAT, atomic, check_format, downloaded


def with_header(schema: pa.Schema, header: dict[str, Any]) -> pa.Schema:
    return schema.with_metadata({"mindgloss": json.dumps({"format": FORMAT, **header}, sort_keys=True)})


def read_header(path: Path) -> dict[str, Any]:
    with blaming(path, pa.ArrowInvalid):
        header = json.loads((pq.read_schema(downloaded(path)).metadata or {}).get(b"mindgloss", "{}"))
    check_format(header.pop("format", None), path)
    return header


def write_table(frame: pd.DataFrame, path: Path, **header: Any) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    with atomic(path) as draft:
        pq.write_table(table.replace_schema_metadata(with_header(table.schema, header).metadata), draft)


def read_table(path: Path, columns: list[str] | None = None) -> pd.DataFrame:
    read_header(path)
    return pq.ParquetFile(path).read(columns).to_pandas()
