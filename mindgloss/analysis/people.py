"""Tests in which people are the unit."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.stats import sem
from scipy.stats import t as student

from mindgloss.brain.inference import p_value

ENOUGH_PEOPLE = 5  # with fewer, no pattern of signs is rare enough for p <= 0.05
MOST_FLIPS = 4096


def interval_over_people(values: np.ndarray) -> tuple[float, float]:
    """Student's 95% interval of the mean of two or more people's values."""
    margin = float(student.ppf(0.975, len(values) - 1) * sem(values))
    return float(values.mean()) - margin, float(values.mean()) + margin


def _signs(people: int) -> np.ndarray:
    """(patterns, people). The first has no flip; all are there unless they are too many."""
    if 2**people <= MOST_FLIPS:
        return np.array(list(product([1.0, -1.0], repeat=people)))
    drawn = np.random.default_rng(0).choice([1.0, -1.0], (MOST_FLIPS - 1, people))
    return np.vstack([np.ones(people), drawn])


def sign_flip_p(effects: np.ndarray) -> np.ndarray:
    """Whether people's effects, (people, tests), lie above zero: a p-value for each test.

    Under the null, each person's effect is as likely to have the other sign. Each test is held
    against the greatest t of all tests, which corrects for their number (Nichols and Holmes 2002).
    """
    scaled = effects / np.maximum(np.linalg.norm(effects, axis=0), 1e-30)  # whose sum rises with t
    greatest = np.sort([(signs @ scaled).max() for signs in _signs(len(effects))])
    return 1 - np.searchsorted(greatest, scaled.sum(0) - 1e-9) / len(greatest)


def p_in_these_people(scores: Sequence[float], nulls: Sequence[np.ndarray]) -> float:
    """Whether these very people show an effect: their mean against means of one null score each."""
    rng = np.random.default_rng(0)
    draws = [rng.choice(np.append(null, score), MOST_FLIPS - 1) for score, null in zip(scores, nulls, strict=True)]
    return p_value(float(np.mean(scores)), np.mean(draws, axis=0))


def few_people(count: int, sides: int = 1) -> str | None:
    """The caution that goes with a group of this size, if it needs one."""
    least_p = sides / 2**count
    if least_p <= 0.05:
        return None
    return (
        f"{count} people are too few for a claim about people in general: p over people cannot be "
        f"below {least_p:g}, whatever the effect"
    )
