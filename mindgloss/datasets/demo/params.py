"""Sizes of the demonstration data."""

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from mindgloss.core.schema import Schema


class DemoParams(Schema):
    """One entry of `generate`."""

    seen_classes: int = Field(ge=4)
    unseen_classes: int = Field(ge=2)
    pictures_a_class: PositiveInt
    scenes: int = Field(ge=20)  # with captions; a tenth each is for validation and for testing
    glosses: PositiveInt  # lines of text, at most
    runs: int = Field(ge=2)
    trials_a_run: int = Field(ge=3)
    voxel_mm: int = Field(ge=2)
    noise: NonNegativeFloat  # of each volume, in units of the planted responses
    people: PositiveInt = 1  # who see the same scenes, each with their own tuning and noise
    seed: NonNegativeInt = 0
