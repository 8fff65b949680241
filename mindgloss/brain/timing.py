"""When a trial's response is taken."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator

from mindgloss.core.schema import Schema

# In volumes. Logged onsets jitter, and a time halfway between two volumes must always fall
# the same way.
JITTER = 0.05


class Timing(Schema):
    """How a run's time series becomes one response for each trial."""

    response: Literal["shift", "window", "glm"] = "shift"
    delay: NonNegativeFloat = 6.0  # seconds after the onset, for `shift`
    # Seconds after the onset, the end excluded.
    window: tuple[NonNegativeFloat, PositiveFloat] = (4.0, 8.0)
    dropped_volumes: NonNegativeInt = 0  # cut from the file's start; the onsets still count them
    # In TRs; by default the sidecar's StartTime, or 0.
    slice_time_ref: float | None = Field(None, ge=0, le=1)
    detrend: bool = True

    @field_validator("window")
    @classmethod
    def _ordered(cls, window: tuple[float, float]) -> tuple[float, float]:
        if window[0] >= window[1]:
            raise ValueError("its start must come before its end")
        return window


def volume_at(seconds: np.ndarray, times: np.ndarray, step: float) -> np.ndarray:
    """The number of the volume whose time is nearest. `times` are `step` or more apart.

    Before the run it is -1. After the run it is len(times) for one more step, and then one higher.
    """
    padded = np.r_[times[0] - step, times, times[-1] + step, times[-1] + 2 * step]
    halfway = (padded[:-1] + padded[1:]) / 2
    return np.searchsorted(halfway - JITTER * step, seconds, side="right") - 1
