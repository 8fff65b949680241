"""Which trials train and which test. No stimulus is on both sides, nor are neighbours in time."""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from mindgloss.core.errors import InputError, listed
from mindgloss.core.schema import Schema

SMALL_STUDY = 1000  # trials; below it every fold is tested in turn
LEAST_GAP = 2  # trials left out on each side of a held-out stretch
LEAST_STRETCH = 16  # trials
CROSSED_PARTS = 3  # of the runs, and as many of the stimuli
PAPER_SHARE = 500 / 5254
LEAKY = ("pictures", "paper", "repeated")  # methods that let a run lie on both sides
ROLES = {
    "": "",
    "train": "train",
    "training": "train",
    "val": "val",
    "validation": "val",
    "test": "test",
    "testing": "test",
}


class SplitParams(Schema):
    """How trials are dealt into folds."""

    method: Literal["auto", "runs", "stretches", "crossed", "column", "pictures", "paper", "repeated"] = "auto"
    folds: int = Field(10, ge=2)  # runs, stretches or pictures make this many parts, at most
    cross_validate: bool | None = None  # test every part, not just one; by default, in small studies
    average_repeats: bool = False  # of each test stimulus
    share_pictures: bool = False  # with `column`: let test pictures stay in training, for imagery
    seed: NonNegativeInt = 0


class Fold(NamedTuple):
    """Rows of the trials table. `val` is empty unless the split names it."""

    train: np.ndarray
    val: np.ndarray
    test: np.ndarray

    @property
    def fitted(self) -> np.ndarray:
        """The rows that a model may learn from, in order."""
        return np.union1d(self.train, self.val)


def run_numbers(runs: pd.Series | np.ndarray) -> np.ndarray:
    """Each trial's run, counted from 0. Labels that never repeat are no runs."""
    numbers = pd.factorize(runs, use_na_sentinel=False)[0]
    return numbers if numbers.max() + 1 < len(numbers) else np.zeros_like(numbers)


def make_folds(trials: pd.DataFrame, params: SplitParams, gap: int = LEAST_GAP) -> tuple[str, list[Fold]]:
    """The method that was used, and its folds. `gap` trials are left out beside a stretch."""
    method = _best_method(trials, params, gap) if params.method == "auto" else params.method
    folds = _folds(trials, params, method, gap)
    stimulus = trials["stimulus"]
    for fold in folds:
        tested = stimulus.iloc[fold.test].nunique()
        if tested < 2:
            raise InputError(f"the split by {method} holds out {tested} stimuli; ranking needs two")
        if stimulus.iloc[fold.train].nunique() < 3:
            advice = {"column": "; `share_pictures: true` keeps them", "runs": "; try `method: crossed`"}
            raise InputError(
                f"without the test stimuli, the split by {method} has too little to train on{advice.get(method, '')}"
            )
    return method, folds


def _best_method(trials: pd.DataFrame, params: SplitParams, gap: int) -> str:
    if (trials["split"] != "").any():
        return "column"
    method = "runs" if run_numbers(trials["run"]).any() else "stretches"
    # Where most stimuli come back in every run, dropping the test stimuli leaves too little.
    stimulus = trials["stimulus"]
    for roles in _roles(trials, params, method, gap):
        if stimulus[roles == "train"].isin(stimulus[roles == "test"]).mean() > 2 / 3:
            return "crossed"
    return method


def _folds(trials: pd.DataFrame, params: SplitParams, method: str, gap: int) -> list[Fold]:
    stimulus, folds = trials["stimulus"], []
    for roles in _roles(trials, params, method, gap):
        train, val, test = (roles == role for role in Fold._fields)
        if not (method == "column" and params.share_pictures):
            val = val & ~stimulus.isin(stimulus[test]).to_numpy()
            train = train & ~stimulus.isin(stimulus[test | val]).to_numpy()
        folds.append(Fold(np.flatnonzero(train), np.flatnonzero(val), np.flatnonzero(test)))
    if method == "crossed":  # not every run need show every part of the stimuli
        folds = [fold for fold in folds if stimulus.iloc[fold.test].nunique() > 1] or folds
    every = len(trials) < SMALL_STUDY if params.cross_validate is None else params.cross_validate
    return folds if every else folds[:1]


def _roles(trials: pd.DataFrame, params: SplitParams, method: str, gap: int) -> Iterator[np.ndarray]:
    """For each fold, each trial's role: "train", "val", "test", or "" if it is left out."""
    rng = np.random.default_rng(params.seed)
    runs, stimuli = run_numbers(trials["run"]), pd.factorize(trials["stimulus"])[0]
    if method == "column":
        yield _roles_in_column(trials["split"])
    elif method == "repeated":
        yield np.where(trials["repeated"], "test", "train")
    elif method == "paper":
        yield _roles_of_paper(trials["stimulus"], rng)
    elif method == "runs":
        yield from _dealt(runs, min(params.folds, runs.max() + 1), "runs", rng)
    elif method == "pictures":
        yield from _dealt(stimuli, min(params.folds, (stimuli.max() + 1) // 2), "pictures", rng)
    elif method == "stretches":
        yield from _stretches(len(trials), params.folds, gap)
    else:
        most = min(params.folds, CROSSED_PARTS)
        if runs.any():
            by_time = _dealt(runs, min(most, runs.max() + 1), "runs", rng)
        else:
            by_time = _stretches(len(trials), most, gap)
        by_stimulus = _dealt(stimuli, min(most, (stimuli.max() + 1) // 2), "stimuli", rng)
        for in_time, in_stimuli in product(by_time, by_stimulus):
            yield np.where(in_time == in_stimuli, in_time, "")


def _roles_in_column(column: pd.Series) -> np.ndarray:
    roles = column.str.lower().map(ROLES)
    if roles.isna().any():
        unknown = listed(column[roles.isna()].unique())
        raise InputError(f"`split` must be train, val, test or empty, not {unknown}")
    return roles.to_numpy()


def _roles_of_paper(stimuli: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """The brain paper's shares of the trials, filled with whole pictures."""
    showings = stimuli.value_counts().sort_index()
    room = dict.fromkeys(("test", "val"), round(len(stimuli) * PAPER_SHARE))
    role_of = {}
    for stimulus, count in showings.iloc[rng.permutation(len(showings))].items():
        role = next((role for role in room if room[role] >= count), "train")
        role_of[stimulus] = role
        if role != "train":
            room[role] -= count
    return stimuli.map(role_of).to_numpy()


def _dealt(units: np.ndarray, parts: int, what: str, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Deal whole units, such as runs, into parts at random, and hold out each part in turn."""
    if parts < 2:
        raise InputError(f"too few {what} to hold some out: {units.max() + 1}")
    part = (rng.permutation(units.max() + 1) % parts)[units]
    for held_out in range(parts):
        yield np.where(part == held_out, "test", "train")


def _stretches(trials: int, most: int, gap: int) -> Iterator[np.ndarray]:
    """Hold out contiguous stretches, from the last to the first, with a gap on each side."""
    parts = np.clip(trials // max(LEAST_STRETCH, 4 * gap), 2, most)
    if trials < 2 * parts:
        raise InputError(f"too few trials to hold some out: {trials}")
    for rows in reversed(np.array_split(np.arange(trials), parts)):
        roles = np.full(trials, "train")
        roles[max(0, rows[0] - gap) : rows[-1] + 1 + gap] = ""
        roles[rows] = "test"
        yield roles
