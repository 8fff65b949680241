import sys

import pytest

from mindgloss.core.errors import InputError
from tests.datasets.scans import read

PLUGIN = """
import numpy as np
import pandas as pd
from mindgloss.brain.recording import Recording

def read(path, trials=4):
    table = pd.DataFrame({"stimulus": list("abcd"), "run": [1, 1, 2, 2]})
    return Recording(np.arange(2.0 * trials).reshape(-1, 2), table, pd.DataFrame(index=range(2)))
"""


@pytest.fixture(autouse=True)
def plugins(tmp_path, monkeypatch):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/lab.py").write_text(PLUGIN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("plugins", "plugins.lab"):
        sys.modules.pop(name, None)


def test_a_plugins_recording_is_tidied_like_any(tmp_path):
    recording = read(tmp_path, "lab", scale=True, only="[abc]")
    assert recording.responses[:, 0].tolist() == [-1, 1, -1]
    assert recording.trials["run"].tolist() == ["1", "1", "2"] and recording.regions() == {}


@pytest.mark.parametrize(
    ("form", "settings", "message"),
    [
        ("lab", {"trials": 5}, r"shape \(5, 2\), but 4 trials"),
        ("lab", {"trails": 4}, "does not fit its settings.*trails"),
        ("bdis", {}, "no plugins/bdis.py; the built-in forms are folder, bids"),
    ],
)
def test_faults_are_named(tmp_path, form, settings, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, form, **settings)
