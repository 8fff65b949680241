"""Settings of zero-shot models."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from mindgloss.core.schedule import Schedule
from mindgloss.core.schema import Schema


class _Model(Schema):
    backbone: str
    vectors: str


class DemParams(_Model, Schedule):
    kind: Literal["dem"]
    encoder: str  # a key of ENCODERS
    hidden: PositiveInt = 1024  # of the map
    inner: PositiveInt = 300  # of an encoder's own layers
    penalty: NonNegativeFloat = 1e-3  # the paper's lambda
    held_out: float = Field(0.2, gt=0, lt=1)  # share of the seen classes that chooses the stopping point
    seeds: PositiveInt = 1


class SentenceView(Schema):
    encoder: str  # a sentence-transformers model
    text: Literal["definition", "name", "family"]
    weight: PositiveFloat = 1.0


class KernelParams(_Model):
    kind: Literal["kernel"]
    sentences: list[SentenceView]
    word_weight: NonNegativeFloat = 0.6
    ancestor_weight: NonNegativeFloat = 0.6
    sharpness: PositiveFloat = 1.5
    penalty: PositiveFloat = 0.1
    classifier_weight: NonNegativeFloat = 1.0  # of the backbone's classifier in the targets
    picture_weight: NonNegativeFloat = 0.0  # of the seen pictures' class means
    centre: bool = True  # take the seen pictures' mean from the features
    power: PositiveFloat = 1.0  # features are raised to it
    seen_scale: PositiveFloat = 0.85  # handicap of seen classes, whose prototypes are not guesses


ZeroShotParams = Annotated[DemParams | KernelParams, Field(discriminator="kind")]
