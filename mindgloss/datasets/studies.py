"""Any form of brain study, read into one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.recording import Recording
from mindgloss.core.files import downloaded
from mindgloss.datasets.bids import planned_bids_trials, read_bids
from mindgloss.datasets.bold5000 import read_betas, read_rois
from mindgloss.datasets.study_folder import read_folder
from mindgloss.datasets.study_params import StudyParams

READERS: dict[str, Callable[[Any], Recording]] = {
    "folder": read_folder,
    "bids": read_bids,
    "bold5000_rois": read_rois,
    "bold5000_betas": read_betas,
}


def read_study(params: StudyParams) -> Recording:
    downloaded(params.path)
    recording = READERS[params.form](params).tidied(params.scale, params.only)
    return replace(recording, notes=recording.notes | {"simulated": params.simulated, "scaled": params.scale})


def planned_trials(params: StudyParams) -> pd.DataFrame | None:
    """The trials that `read_study` will give, or None if that takes decoding a scan."""
    downloaded(params.path)
    if params.form == "bids":
        trials = planned_bids_trials(params)
        # Any responses will do, as only the names and the choice of trials are wanted.
        stand_in = Recording(np.arange(len(trials))[:, None], trials, pd.DataFrame({"roi": [""]}))
        return stand_in.tidied(False, params.only).trials
    return read_study(params).trials if params.form in ("folder", "bold5000_rois") else None
