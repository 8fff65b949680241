"""The range of a recording's responses, by which new ones in other units are recognised.

A trial's *distance* is the mean over voxels of |response - mean| / deviation, with the mean and
deviation of the recording that a model was trained on. It is about 0.8 for a trial like those.
"""

from typing import Any

import numpy as np

from mindgloss.brain.cleaning import blocks
from mindgloss.core.errors import InputError
from mindgloss.core.scaling import Scaler, fit_scaler

FAR_TRIAL = 2.0  # times the distance of the recording's farthest trial
FAR_BATCH = 1.5  # times the distance that 95% of its trials stay within
NEAR = 0.15  # times its median distance: what the mean of some 40 trials of noise has
BATCH = 10  # trials, from which their median distance is steady enough to judge


def distances(responses: np.ndarray, scaler: Scaler) -> np.ndarray:
    """The distance of each trial of `responses` (trials, voxels): (trials,)."""
    parts = [np.abs(scaler(responses[rows])).mean(1) for rows in blocks(*responses.shape)]
    return np.concatenate(parts)


def response_range(responses: np.ndarray) -> dict[str, Any]:
    """What `check_in_range` needs to know of `responses` (trials, voxels), in types that JSON has."""
    trials, voxels = responses.shape
    parts = [fit_scaler(responses[:, columns]) for columns in blocks(voxels, trials)]
    scaler = Scaler(np.concatenate([part.mean for part in parts]), np.concatenate([part.scale for part in parts]))
    own = distances(responses, scaler)
    return {
        "mean": scaler.mean.tolist(),
        "scale": scaler.scale.tolist(),
        "nearest": float(own.min()),
        "median": float(np.median(own)),
        "usual": float(np.quantile(own, 0.95)),
        "farthest": float(own.max()),
    }


def check_in_range(responses: np.ndarray, known: dict[str, Any], scaled: bool) -> None:
    """Refuse `responses` (trials, voxels) unless they lie about where the `known` ones did.

    They are not rescaled instead: an array does not say where its runs begin, and a few trials
    cannot give a voxel's mean and deviation.
    """
    found = distances(responses, Scaler(np.array(known["mean"]), np.array(known["scale"])))
    typical = float(np.median(found))
    far_batch = len(found) >= BATCH and typical > FAR_BATCH * known["usual"]
    too_near = typical < min(NEAR * known["median"], known["nearest"] / 2)
    if far_batch or too_near:
        subject, distance = "the responses lie", typical
    elif found.max() > FAR_TRIAL * known["farthest"]:
        subject, distance = f"trial {found.argmax()} lies", found.max()
    else:
        return
    if scaled:
        advice = "z-score each voxel within each run, as `scale` did for the study"
    else:
        advice = "give them in the study's own units, with its baseline and its order of voxels"
    raise InputError(
        f"{subject} {distance:.3g} standard deviations from the study's mean, where its own "
        f"trials lie {known['median']:.2g}; {advice}"
    )
