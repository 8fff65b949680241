import numpy as np
import pandas as pd
import pytest

from mindgloss.brain.design import Design
from mindgloss.brain.recording import Recording
from mindgloss.brain.splits import SplitParams, make_folds


@pytest.fixture
def study(rng):
    """Makes a recording, its design and its features. The first `tuned` of 216 voxels follow the features."""

    def make(tuned=72, noise=1.0, smooth=False, **split):
        stimulus = np.r_[np.arange(100), np.arange(20)]
        features = (rng.standard_normal((100, 6)) @ rng.standard_normal((6, 30)) + 3 * rng.random(30))[stimulus]
        signal = (features - features.mean(0)) @ rng.standard_normal((30, 1 if smooth else tuned))
        responses = noise * rng.standard_normal((120, 216))
        responses[:, :tuned] += signal / signal.std(0)
        trials = pd.DataFrame({"stimulus": [f"s{n}" for n in stimulus], "run": [f"r{n // 20}" for n in range(120)]})
        voxels = pd.DataFrame(np.argwhere(np.ones((6, 6, 6))), columns=list("ijk"))
        voxels["roi"] = np.where(np.arange(216) < tuned, "tuned", "silent")
        affine = [[8, 0, 0, -20], [0, 8, 0, -60], [0, 0, 8, -10], [0, 0, 0, 1]]
        recording = Recording(responses, trials, voxels, {"affine": affine, "shape": [6, 6, 6], "mni": False}).tidied(
            False
        )
        method, folds = make_folds(recording.trials, SplitParams(**split))
        design = Design(recording.responses, recording.trials, folds, method, split.get("average_repeats", False))
        return recording, design, features.astype(np.float32)

    return make
