"""Simulated recordings with the dependences of real fMRI, for calibrating the statistics."""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

VOXELS, WIDTH, CATEGORIES = 60, 12, 6


class Plan(NamedTuple):
    """A design, and the noise that comes with it."""

    runs: int
    trials: int  # in each run
    order: str = "random"  # or "blocked", "drifting", "repeated", "every run", "by run"
    memory: float = 0.5  # the noise's autocorrelation at one trial
    offsets: float = 0.0  # the deviation of each run's baseline
    split: str = "auto"


PLANS = {
    "independent trials": Plan(4, 24, memory=0.0),
    "blocked categories": Plan(3, 48, "blocked"),
    "drifting film": Plan(3, 40, "drifting", memory=0.8),
    "one run": Plan(1, 96, "blocked"),
    "session offsets": Plan(4, 24, "by run", offsets=1.0),
    "repeated pictures": Plan(4, 24, "repeated"),
    "all pictures in every run": Plan(3, 36, "every run"),
    "short runs": Plan(16, 5),
    "one fold": Plan(4, 48, "blocked", split="one fold"),
    "the paper's split": Plan(3, 48, "blocked", split="paper"),
}
SPLITS = {"auto": {"folds": 4}, "one fold": {"cross_validate": False}, "paper": {"method": "paper"}}


def autocorrelated(rng, memory, shape):
    """A stationary AR(1) process of unit variance along the first axis."""
    warm_up = 30
    innovations = rng.standard_normal((warm_up + shape[0], *shape[1:])) * (1 - memory**2) ** 0.5
    return lfilter([1], [1, -memory], innovations, axis=0)[warm_up:]


def _stimuli(plan, rng):
    """Each trial's stimulus, and each stimulus's features."""
    count = plan.runs * plan.trials
    shown, own = np.arange(count), rng.standard_normal((count, WIDTH))
    centres = rng.standard_normal((CATEGORIES, WIDTH))
    if plan.order == "blocked":
        blocks = np.concatenate([rng.permutation(CATEGORIES) for _ in range(count // 48)])
        return shown, centres[blocks.repeat(8)] + 0.5 * own
    if plan.order == "by run":
        return shown, centres[shown // plan.trials] + 0.5 * own
    if plan.order == "drifting":
        return shown, autocorrelated(rng, 0.9, (count, WIDTH))
    if plan.order == "repeated":
        return rng.permutation(shown // 2), own
    if plan.order == "every run":
        return np.concatenate([rng.permutation(plan.trials) for _ in range(plan.runs)]), own
    return shown, own


def recording(plan, seed, signal=0.0, person=0, stimulus_set=0):
    """The arguments of `evaluate_decoder` and `evaluate_encoder`. `signal` is a deviation, as noise has 1.

    The people of one `seed` see the same stimuli. Another `stimulus_set` keeps their order, with other features.
    """
    rng = np.random.default_rng(seed)
    stimuli, features = _stimuli(plan, rng)
    if stimulus_set:
        features = _stimuli(plan, np.random.default_rng([seed, 0, stimulus_set]))[1]
    if person:
        rng = np.random.default_rng([seed, person])
    runs = np.arange(plan.runs).repeat(plan.trials)
    sources = np.vstack([autocorrelated(rng, plan.memory, (plan.trials, VOXELS + 3)) for _ in range(plan.runs)])
    # A third of the noise comes from three sources that all voxels share.
    shared = sources[:, VOXELS:] @ rng.standard_normal((3, VOXELS)) / 3**0.5
    noise = (2 / 3) ** 0.5 * sources[:, :VOXELS] + (1 / 3) ** 0.5 * shared
    noise += plan.offsets * rng.standard_normal((plan.runs, VOXELS))[runs]
    tuning = rng.standard_normal((WIDTH, VOXELS)) / WIDTH**0.5
    return {
        "responses": noise + signal * features[stimuli] @ tuning,
        "features": features[stimuli],
        "stimuli": stimuli,
        "runs": runs,
        "split": SPLITS[plan.split],
    }
