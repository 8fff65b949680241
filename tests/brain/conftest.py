import numpy as np
import pandas as pd
import pytest

from mindgloss.brain.recording import Recording


@pytest.fixture
def study(rng):
    """Makes the arguments of `evaluate_decoder`. The first `tuned` of 216 voxels follow the features."""

    def make(tuned=72, noise=1.0, smooth=False, **split):
        stimuli = np.r_[np.arange(100), np.arange(20)]
        features = (rng.standard_normal((100, 6)) @ rng.standard_normal((6, 30)) + 3 * rng.random(30))[stimuli]
        signal = (features - features.mean(0)) @ rng.standard_normal((30, 1 if smooth else tuned))
        responses = noise * rng.standard_normal((120, 216))
        responses[:, :tuned] += signal / signal.std(0)
        return {
            "responses": responses.astype(np.float32),
            "features": features.astype(np.float32),
            "stimuli": stimuli,
            "runs": np.arange(120) // 20,
            "regions": np.where(np.arange(216) < tuned, "tuned", "silent"),
            "split": split,
        }

    return make


@pytest.fixture
def cube():
    """A recording whose 216 voxels fill a cube."""
    voxels = pd.DataFrame(np.argwhere(np.ones((6, 6, 6))), columns=list("ijk")).assign(roi="")
    affine = [[8, 0, 0, -20], [0, 8, 0, -60], [0, 0, 8, -10], [0, 0, 0, 1]]
    notes = {"affine": affine, "shape": [6, 6, 6], "mni": False}
    return Recording(np.zeros((2, 216)), pd.DataFrame({"stimulus": ["a", "b"]}), voxels, notes)
