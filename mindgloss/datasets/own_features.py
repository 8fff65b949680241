"""Features that the user made, as a table keyed by picture id."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.features import Origin, feature_table
from mindgloss.core.files import downloaded
from mindgloss.core.schema import Schema
from mindgloss.core.sheets import filled, numbers, read_sheet


class OwnFeatures(Schema):
    path: Path  # Parquet, CSV or TSV: `id`, then a list column `feature` or a column for each value
    pictures: str
    backbone: str  # the name that models use for these features


def read_own_features(params: OwnFeatures) -> tuple[pa.Table, Origin]:
    path = downloaded(params.path)
    if path.suffix.lower() == ".parquet":
        with blaming(f"{path}: expected `id` and rows of numbers of one length", ValueError, KeyError, TypeError):
            table = pd.read_parquet(path)
            table = table.reset_index(drop=table.index.name != "id").rename(columns=lambda name: str(name).lower())
            ids = table.pop("id").astype(str)
            values = np.array(table["feature"].tolist() if "feature" in table else table, np.float32)
    else:
        table = read_sheet(path, ["id"])
        ids = filled(table, "id", path)
        values = np.array([numbers(table, column, path) for column in table if column != "id"]).T
    if values.ndim != 2 or not values.size:
        raise InputError(f"{path}: holds no features")
    if ids.duplicated().any():
        raise InputError(f"{path}: {ids.duplicated().sum()} repeated ids: {listed(ids[ids.duplicated()])}")
    if not (finite := np.isfinite(values).all(1)).all():
        raise InputError(f"{path}: features that are not finite for {listed(ids[~finite])}")
    name = f"the table {params.backbone}"
    return feature_table(ids.tolist(), {"feature": values}), {"name": name, "weights": name, "preprocessing": None}
