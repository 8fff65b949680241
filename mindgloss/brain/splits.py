"""Which trials train and which test. No picture is on both sides."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from mindgloss.core.errors import InputError, listed
from mindgloss.core.schema import Schema

SMALL_STUDY = 1000  # trials; below it every fold is tested in turn
MAX_GROUPS = 200
PAPER_SHARE = 500 / 5254
ROLES = {"train": "train", "training": "train", "val": "val", "validation": "val", "test": "test", "testing": "test"}


class SplitParams(Schema):
    method: Literal["auto", "runs", "pictures", "column", "paper", "repeated"] = "auto"
    folds: int = Field(10, ge=2)  # runs or pictures are dealt into this many parts, at most
    cross_validate: bool | None = None  # test every part, not just one; by default, in small studies
    average_repeats: bool = False  # of each test picture
    share_pictures: bool = False  # with `column`: let test pictures stay in training, as imagery studies need
    seed: NonNegativeInt = 0


class Fold(NamedTuple):
    """Rows of the trials table. `val` is empty unless the split names it."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray


def _roles(trials: pd.DataFrame, params: SplitParams, method: str) -> Iterator[np.ndarray]:
    rng = np.random.default_rng(params.seed)
    if method == "column":
        roles = trials["split"].str.lower().map(ROLES | {"": ""})
        if roles.isna().any():
            raise InputError(
                f"`split` must be train, val, test or empty, not {listed(trials['split'][roles.isna()].unique())}"
            )
        yield roles.to_numpy()
    elif method == "repeated":
        yield np.where(trials["repeated"], "test", "train")
    elif method == "paper":
        showings = trials["stimulus"].value_counts().sort_index()
        room, role_of = dict.fromkeys(("test", "val"), round(len(trials) * PAPER_SHARE)), {}
        for stimulus, count in showings.iloc[rng.permutation(len(showings))].items():
            role_of[stimulus] = role = next((role for role in room if room[role] >= count), "train")
            if role != "train":
                room[role] -= count
        yield trials["stimulus"].map(role_of).to_numpy()
    else:
        unit, names = pd.factorize(trials["run" if method == "runs" else "stimulus"])
        parts = min(params.folds, len(names) if method == "runs" else len(names) // 2)
        if parts < 2:
            raise InputError(f"too few {method} to hold some out: {len(names)}")
        part = (rng.permutation(len(names)) % parts)[unit]
        every = len(trials) < SMALL_STUDY if params.cross_validate is None else params.cross_validate
        for held_out in range(parts if every else 1):
            yield np.where(part == held_out, "test", "train")


def make_folds(trials: pd.DataFrame, params: SplitParams) -> tuple[str, list[Fold]]:
    """The method that was used, and its folds."""
    method: str = params.method
    if method == "auto":
        method = "column" if (trials["split"] != "").any() else "runs" if trials["run"].nunique() > 1 else "pictures"
    stimulus, folds = trials["stimulus"], []
    for roles in _roles(trials, params, method):
        train, val, test = (roles == role for role in Fold._fields)
        if not (method == "column" and params.share_pictures):
            val = val & ~stimulus.isin(stimulus[test]).to_numpy()
            train = train & ~stimulus.isin(stimulus[test | val]).to_numpy()
        if stimulus[test].nunique() < 2:
            raise InputError(f"the split by {method} holds out {stimulus[test].nunique()} pictures; ranking needs two")
        if stimulus[train].nunique() < 3:
            advice = "`share_pictures: true` keeps them" if method == "column" else "try `method: pictures`"
            raise InputError(f"without the test pictures, the split by {method} has too little to train on; {advice}")
        folds.append(Fold(*map(np.flatnonzero, (train, val, test))))
    return method, folds


def inner_groups(trials: pd.DataFrame) -> np.ndarray:
    """Groups to hold out while choosing settings: runs, with a picture's repeats moved to its first run."""
    first_run = trials.groupby("stimulus")["run"].transform("first")
    return pd.factorize(first_run if first_run.nunique() > 1 else trials["stimulus"])[0] % MAX_GROUPS


def shuffled_within_runs(runs: pd.Series, seed: int) -> np.ndarray:
    """A permutation of the rows that keeps each in its run."""
    rng, order = np.random.default_rng(seed), np.arange(len(runs))
    for rows in runs.groupby(runs, sort=False).indices.values():
        order[rows] = rng.permutation(rows)
    return order
