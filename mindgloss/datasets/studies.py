"""Any form of brain study, read into one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mindgloss.brain.recording import Recording
from mindgloss.core.files import downloaded
from mindgloss.datasets.bids import read_bids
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
