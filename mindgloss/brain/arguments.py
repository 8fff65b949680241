"""Responses, features and labels as a notebook holds them, checked and named in any complaint."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from mindgloss.brain.splits import run_numbers
from mindgloss.core.errors import InputError, blaming, listed

Spaces = dict[str, np.ndarray]  # each feature space as (trials, width)
ONLY_SPACE = "feature"  # the name of features that come as one array, as in a study's tables
MOST_SHOWINGS = 4  # of a stimulus, on average, where equal features are taken for repeats
LAST_LAYERS = (ONLY_SPACE, "last")


class Shapes(NamedTuple):
    """The form in which features or responses were given, to check and to answer in the same."""

    widths: dict[str, int]
    form: str  # "dict", "matrix" or "vector"

    @classmethod
    def of(cls, given: Any, spaces: Spaces) -> Shapes:
        """`spaces` is what `as_spaces` made of `given`."""
        form = "dict" if isinstance(given, Mapping) else "matrix" if np.asarray(given).ndim > 1 else "vector"
        return cls({name: values.shape[1] for name, values in spaces.items()}, form)

    def matching(self, given: Any, argument: str) -> Spaces:
        """`given` as spaces in the fitted order, or a refusal."""
        spaces = as_spaces(given, argument, allow_vector=self.form == "vector")
        if len(spaces) == len(self.widths) == 1:
            spaces = dict(zip(self.widths, spaces.values(), strict=True))
        if set(spaces) != set(self.widths):
            raise InputError(f"{argument}: has the spaces {listed(spaces)}, not the fitted {listed(self.widths)}")
        for name, width in self.widths.items():
            check_width(spaces[name], width, f"{argument}[{name!r}]" if self.form == "dict" else argument)
        return {name: spaces[name] for name in self.widths}

    def answer(self, spaces: Spaces) -> Any:
        """`spaces` in the form that was given."""
        if self.form == "dict":
            return spaces
        [values] = spaces.values()
        return values[:, 0] if self.form == "vector" else values


def as_matrix(values: Any, argument: str, allow_vector: bool = False, least: int = 1) -> np.ndarray:
    """(trials, columns) of finite float32. With `allow_vector`, a vector is one column."""
    if values is None:
        raise InputError(f"{argument}: is missing. Expected array-like (array or non-string sequence), got None")
    with blaming(argument, ValueError):
        matrix = check_array(values, dtype=np.float32, order="C", ensure_2d=not allow_vector, ensure_min_samples=least)
    return matrix.reshape(len(matrix), -1)


def as_spaces(features: Any, argument: str = "features", allow_vector: bool = True, least: int = 1) -> Spaces:
    """One array, or a dict of them, as feature spaces with the same number of rows."""
    if issparse(features) or not isinstance(features, Mapping):  # one kind of sparse matrix is a dict
        return {ONLY_SPACE: as_matrix(features, argument, allow_vector, least)}
    if not features:
        raise InputError(f"{argument}: is an empty dict")
    spaces = {str(name): as_matrix(rows, f"{argument}[{name!r}]", True, least) for name, rows in features.items()}
    if len({len(values) for values in spaces.values()}) > 1:
        counts = listed(f"{name} has {len(values)}" for name, values in spaces.items())
        raise InputError(f"{argument}: the spaces differ in their number of rows: {counts}")
    return spaces


def precision_of(given: Any) -> type[np.floating]:
    """The type of an answer to `given`: as in scikit-learn, float32 only for float32."""
    parts = given.values() if isinstance(given, Mapping) else [given]
    return np.float32 if all(np.asarray(part).dtype == np.float32 for part in parts) else np.float64


def check_width(matrix: np.ndarray, width: int, argument: str) -> None:
    """Refuse a matrix that has not the columns that a model was fitted on."""
    if matrix.shape[1] != width:
        raise InputError(f"{argument}: has {matrix.shape[1]} columns, but the model was fitted on {width}")


def check_trials(responses: np.ndarray, spaces: Spaces) -> None:
    """Refuse features that have not a row for each trial."""
    rows = len(next(iter(spaces.values())))
    if rows != len(responses):
        raise InputError(f"features: has {rows} rows, but responses has {len(responses)}; give a row for each trial")


def as_labels(labels: Any, count: int, argument: str, each: str, may_lack: bool = False) -> np.ndarray:
    """`count` labels as text. None means that all are "", as a missing one is with `may_lack`."""
    if labels is None:
        return np.full(count, "", object)
    with blaming(argument, ValueError):
        given = np.asarray(labels, object)
    if given.shape != (count,):
        raise InputError(f"{argument}: needs one label for each of the {count} {each}, not the shape {given.shape}")
    missing = pd.isna(given)
    if missing.any() and not may_lack:
        raise InputError(f"{argument}: entry {missing.argmax()} is NaN or None")
    return np.array([str(label) for label in np.where(missing, "", given)], object)


def as_runs(runs: Any, trials: int) -> np.ndarray:
    """Each trial's run, counted from 0."""
    return run_numbers(as_labels(runs, trials, "runs", "trials"))


def as_stimuli(stimuli: Any, spaces: Spaces) -> np.ndarray:
    """Each trial's stimulus, counted from 0.

    Without labels, equal features are repeats, unless there are so few different rows that they
    must describe conditions.
    """
    by_features = stimulus_numbers(spaces)
    trials = len(by_features)
    if stimuli is not None:
        return pd.factorize(as_labels(stimuli, trials, "stimuli", "trials"))[0]
    return by_features if by_features.max() >= trials / MOST_SHOWINGS else np.arange(trials)


def as_regions(regions: Any, voxels: int) -> np.ndarray:
    """Each voxel's region; "" for none, and names joined by | for several."""
    return as_labels(regions, voxels, "regions", "voxels", may_lack=True)


def rows_of(spaces: Spaces, rows: np.ndarray) -> Spaces:
    """These rows of every space."""
    return {name: values[rows] for name, values in spaces.items()}


def main_space(spaces: Mapping[str, Any]) -> str:
    """The space that captions, nouns and the paper's score use: a network's last layer."""
    return next((name for name in LAST_LAYERS if name in spaces), list(spaces)[-1])


def stimulus_numbers(spaces: Spaces) -> np.ndarray:
    """A number for each trial, which is the same for trials whose features are."""
    rows = np.hstack(list(spaces.values()))
    return pd.factorize(np.array([row.tobytes() for row in rows], object))[0]
