"""The settings of the training loop, apart from it so that they load without PyTorch."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from mindgloss.core.schema import Schema


class Schedule(Schema):
    optimiser: Literal["adam", "adamw", "sgd"] = "adam"
    lr: PositiveFloat = 1e-3
    l2: NonNegativeFloat = 0.0  # the optimiser's weight decay
    clip: PositiveFloat | None = None  # on the norm of the gradient
    epochs: PositiveInt = 100
    batch: PositiveInt = 64
    anneal: bool = False  # lower the rate to zero along a cosine
    validate_every: PositiveInt = 1  # epochs
    patience: PositiveInt | None = None  # validations without a gain before stopping
    seed: NonNegativeInt = Field(0, lt=2**32)
