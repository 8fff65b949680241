"""The paired difference of two results, with its 95% interval and a two-sided p-value."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t as student

from mindgloss.analysis.people import few_people, interval_over_people, sign_flip_p
from mindgloss.brain.inference import FOLD_DEPENDENCE, clustered_error
from mindgloss.core.errors import InputError

STRETCHES = 4  # stand in for the runs where those are few


class Difference(NamedTuple):
    """The first result less the second, on the items or people that both have."""

    first: float
    second: float
    difference: float
    low: float | None
    high: float | None
    p: float | None
    paired: int
    unit: str  # what was counted
    note: str = ""


def _clusters(items: pd.DataFrame) -> list[np.ndarray]:
    """Labels of the items that may depend on each other, in one way or in two."""
    if "stimulus" not in items:
        return [items["wnid" if "wnid" in items else "id"].to_numpy()]
    in_time = pd.factorize(items["run"])[0]
    if in_time.max() + 1 < STRETCHES:
        in_time = (
            items["trial" if "trial" in items else "first_trial"].rank().to_numpy() * STRETCHES // (len(items) + 1)
        )
    return [pd.factorize(items["stimulus"])[0], in_time]


def over_items(first: pd.DataFrame, second: pd.DataFrame) -> Difference:
    """Compare the column `value` of two tables of trials, stimuli or pictures."""
    keys = [key for key in ("trial", "stimulus", "id") if key in first and key in second]
    both = first.merge(second[[*keys, "value"]], on=keys, suffixes=("", "_second")) if keys else first[:0]
    if len(both) <= min(len(first), len(second)) / 2:
        raise InputError("the two results were tested on mostly different items, so they cannot be paired")
    unit = "trials" if "trial" in keys else "stimuli" if "stimulus" in keys else "pictures"
    differences = (both["value"] - both["value_second"]).to_numpy(float)
    mean = float(differences.mean())
    found = Difference(both["value"].mean(), both["value_second"].mean(), mean, None, None, None, len(both), unit)
    if len(both) < max(len(first), len(second)):
        found = found._replace(note=f"only the {len(both)} {unit} that both tested are compared")
    errors = [error for labels in _clusters(both) if (error := clustered_error(differences, labels, STRETCHES))]
    if not errors:
        return found._replace(note=f"too few {unit} for a test")
    inflation = FOLD_DEPENDENCE if "stimulus" in keys else 1.0
    margin = max(student.ppf(0.975, freedom) * error * inflation for error, freedom in errors)
    p = max(2 * student.sf(abs(mean) / max(error * inflation, 1e-12), freedom) for error, freedom in errors)
    return found._replace(low=mean - margin, high=mean + margin, p=float(p))


def over_people(people: Sequence[Difference]) -> Difference:
    """The group's difference, from each of two or more people's."""
    first, second, differences = np.array([own[:3] for own in people]).T
    p = min(1.0, 2 * sign_flip_p(differences[:, None] * np.sign(differences.sum()))[0])
    note = few_people(len(people), sides=2) or ""
    interval = interval_over_people(differences)
    return Difference(first.mean(), second.mean(), differences.mean(), *interval, p, len(people), "people", note)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction for the number of tests. A NaN is no test, and stays."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    corrected = np.full(len(p_values), np.nan)
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return corrected
