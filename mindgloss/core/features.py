"""Feature tables: `id`, `feature`, and a column for each further layer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import atomic
from mindgloss.core.tables import header_metadata, read_header

# What made the features: the backbone's settings, its preprocessing and a hash of its weights.
Origin = dict[str, Any]
BLOCK = 4096  # rows in memory at a time


def feature_table(ids: Sequence[str], layers: Mapping[str, np.ndarray], precision: str | None = None) -> pa.Table:
    """A table from (pictures, width) arrays, which notes the `precision` they were computed in."""
    columns = {
        name: pa.FixedSizeListArray.from_arrays(values.astype(np.float32, copy=False).ravel(), values.shape[1])
        for name, values in layers.items()
    }
    metadata = {"precision": precision} if precision else None
    return pa.table({"id": pa.array(ids, pa.string()), **columns}, metadata=metadata)


def precisions_of(table: pa.Table) -> set[str]:
    """What `feature_table` noted. Devices that differ are joined as in "bfloat16+float32"."""
    noted = (table.schema.metadata or {}).get(b"precision")
    return set(noted.decode().split("+")) if noted else set()


def as_computed(origin: Origin, precisions: set[str]) -> Origin:
    """The origin with the precision that ran in place of the one that was asked for."""
    if not precisions:
        return origin
    return origin | {"backbone": origin["backbone"] | {"precision": "+".join(sorted(precisions))}}


def write_features(tables: Iterable[pa.Table], path: Path, origin: Origin) -> None:
    """Stream tables into one file."""
    blocks = iter(tables)
    with atomic(path) as draft:
        first = next(blocks)
        precisions = precisions_of(first)
        header = header_metadata({"origin": as_computed(origin, precisions)})
        schema = first.schema.with_metadata(header)
        with pq.ParquetWriter(draft, schema, use_dictionary=False, write_statistics=False) as writer:
            for block in chain([first], blocks):
                writer.write_table(block, BLOCK)
                precisions |= precisions_of(block)  # a cluster's workers may differ
            writer.add_key_value_metadata(header_metadata({"origin": as_computed(origin, precisions)}))


def origin_of(features: Path | pd.DataFrame) -> Origin:
    """What made the features of a file, or of a DataFrame of `extract_features`."""
    header = features.attrs if isinstance(features, pd.DataFrame) else read_header(features)
    return header["origin"]


def layers_of(path: Path) -> list[str]:
    """A file's columns of features: `feature`, then the further layers."""
    return pq.read_schema(path).names[1:]


def matrix(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """A column of features as (pictures, width)."""
    values = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return values.flatten().to_numpy().reshape(len(values), values.type.list_size)


def feature_blocks(features: Path | pd.DataFrame, layer: str = "feature") -> Iterator[tuple[list[str], np.ndarray]]:
    """Ids with their (pictures, width) features, at most `BLOCK` pictures at a time."""
    if isinstance(features, pd.DataFrame):
        for start in range(0, len(features), BLOCK):
            rows = features.iloc[start : start + BLOCK]
            yield rows.index.tolist(), rows.to_numpy()
        return
    read_header(features)
    with pq.ParquetFile(features, pre_buffer=False) as file:
        for group in range(file.num_row_groups):
            block = file.read_row_group(group, ["id", layer])
            yield block["id"].to_pylist(), matrix(block[layer])


def read_features(path: Path, ids: Iterable[str], layer: str = "feature", mapped: Path | None = None) -> np.ndarray:
    """The rows of `ids`, in that order: (ids, width). With `mapped` they lie in that file, not in memory."""
    row_of, wanted = pd.factorize(pd.Index(list(ids), dtype=object))
    shape = (len(wanted), pq.read_schema(path).field(layer).type.list_size)
    rows = np.memmap(mapped, np.float32, "w+", shape=shape) if mapped else np.empty(shape, np.float32)
    found = np.zeros(len(wanted), bool)
    for block_ids, block in feature_blocks(path, layer):
        place = wanted.get_indexer(block_ids)
        rows[place[place >= 0]] = block[place >= 0]
        found[place[place >= 0]] = True
    if not found.all():
        raise InputError(f"{path}: no features for {(~found).sum()} ids: {listed(wanted[~found])}")
    return rows if len(row_of) == len(wanted) else rows[row_of]


def check_same_origin(model: Origin, features: Origin, what: object) -> None:
    """Equal widths prove nothing: the weights and the preprocessing must be the same."""
    if (model["weights"], model["preprocessing"]) != (features["weights"], features["preprocessing"]):
        made = [f"{o['name']} (weights {o['weights'][:8]}, {o['preprocessing']})" for o in (features, model)]
        raise InputError(f"{what}: the features come from {made[0]}, but the model was made for {made[1]}")
