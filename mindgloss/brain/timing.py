"""When a trial's response is taken."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, field_validator

from mindgloss.core.schema import Schema

# In volumes: logged onsets jitter, and a time halfway between two volumes must always fall the same way.
JITTER = 0.05


class Timing(Schema):
    response: Literal["shift", "window", "glm"] = "shift"
    delay: NonNegativeFloat = 6.0  # seconds after the onset, for `shift`
    window: tuple[NonNegativeFloat, PositiveFloat] = (4.0, 8.0)  # seconds after the onset, the end excluded
    dropped_volumes: NonNegativeInt = 0  # cut from the file's start, though the onsets still count them
    slice_time_ref: float | None = Field(None, ge=0, le=1)  # in TRs; by default the sidecar's StartTime, or 0
    detrend: bool = True

    @field_validator("window")
    @classmethod
    def _ordered(cls, window: tuple[float, float]) -> tuple[float, float]:
        if window[0] >= window[1]:
            raise ValueError("its start must come before its end")
        return window


def volume_at(seconds: np.ndarray, tr: float, start: float = 0.0) -> np.ndarray:
    """The nearest volume, where volume 0 was taken at `start`."""
    return np.floor((seconds - start) / tr + 0.5 + JITTER).astype(int)
