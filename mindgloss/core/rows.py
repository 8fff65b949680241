"""Features and their labels as a notebook holds them: arrays, DataFrames, lists and dicts."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.features import BLOCK, Origin, check_same_origin

UNKNOWN_ORIGIN: Origin = {"name": "an array", "weights": "", "preprocessing": None}


def carried_origin(features: Any) -> Origin:
    """What made the features, which the DataFrames of `extract_features` know and arrays do not."""
    return getattr(features, "attrs", {}).get("origin", UNKNOWN_ORIGIN)


def as_rows(features: Any, argument: str = "features") -> np.ndarray:
    """(pictures, width) finite float32. An array that is mapped from a file is not copied."""
    if isinstance(features, Mapping):
        raise InputError(f"{argument}: expected one feature space; choose among {listed(features)}")
    with blaming(f"{argument}: expected rows of numbers of one length", ValueError, TypeError):
        rows = np.asarray(features, np.float32)
    if rows.ndim != 2 or not rows.size:
        raise InputError(f"{argument}: expected the shape (pictures, width), not {rows.shape}")
    for start in range(0, len(rows), BLOCK):
        finite = np.isfinite(rows[start : start + BLOCK]).all(axis=1)
        if not finite.all():
            raise InputError(f"{argument}: row {start + finite.argmin()} holds NaN or infinity")
    return rows


def as_fitted(features: Any, width: int, origin: Origin, argument: str = "features") -> np.ndarray:
    """As `as_rows`, but only for features like those that a model was fitted on."""
    rows = as_rows(features, argument)
    if rows.shape[1] != width:
        raise InputError(f"{argument}: has {rows.shape[1]} columns, but the model takes {width}")
    if UNKNOWN_ORIGIN not in (origin, carried_origin(features)):
        check_same_origin(origin, carried_origin(features), argument)
    return rows


def for_each_row(values: Any, features: Any, argument: str) -> list[Any]:
    """One of `values` for each row of `features`.

    A dict is looked up by the features' index, and so is a Series if both are indexed by text.
    Anything else is taken in order.
    """
    if isinstance(values, pd.Series) and _has_ids(values) and _has_ids(features):
        if values.index.equals(features.index):
            return values.tolist()
        if values.index.has_duplicates:
            repeated = values.index[values.index.duplicated()]
            raise InputError(f"{argument}: repeats the ids {listed(repeated)}")
        values = values.to_dict()
    if isinstance(values, Mapping):
        if not isinstance(features, pd.DataFrame):
            raise InputError(f"{argument}: is keyed by id, so the features must be a DataFrame")
        if missing := [id for id in features.index if id not in values]:
            raise InputError(f"{argument}: has nothing for {len(missing)} ids: {listed(missing)}")
        return [values[id] for id in features.index]
    if isinstance(values, str | set | pd.DataFrame) or not isinstance(values, Iterable):
        raise InputError(f"{argument}: expected an entry per row, not a {type(values).__name__}")
    values = list(values)
    if len(values) != len(features):
        raise InputError(f"{argument}: has {len(values)} entries for {len(features)} rows")
    return values


def as_texts(texts: Any, argument: str) -> list[str]:
    """A list of one or more strings. A single string is one text, not a list of letters."""
    if isinstance(texts, pd.DataFrame):
        raise InputError(f"{argument}: expected one column of texts, not a DataFrame")
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        texts = [texts]
    texts = list(texts)
    if not texts:
        raise InputError(f"{argument}: is empty")
    for place, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"{argument}: entry {place} is {text!r:.60}, not text")
    return [str(text) for text in texts]


def _has_ids(table: Any) -> bool:
    return isinstance(table, pd.Series | pd.DataFrame) and table.index.inferred_type == "string"
