"""Settings of zero-shot models."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from mindgloss.core.schedule import Schedule
from mindgloss.core.schema import Schema


class _Model(Schema):
    backbone: str
    vectors: str


class DemParams(_Model, Schedule):
    """The definitions paper's deep embedding model."""

    kind: Literal["dem"]
    encoder: str  # a key of ENCODERS, or a plugin
    hidden: PositiveInt = 1024  # of the map
    inner: PositiveInt = 300  # of an encoder's own layers
    penalty: NonNegativeFloat = 1e-3  # the paper's lambda
    held_out: float = Field(0.2, gt=0, lt=1)  # share of the seen classes that chooses the stopping point
    seeds: PositiveInt = 1


class SentenceView(Schema):
    """One text about a noun, as one sentence encoder reads it."""

    encoder: str  # a sentence-transformers model
    text: Literal["definition", "name", "family"]
    weight: PositiveFloat = 1.0


class KernelParams(_Model):
    """Our kernel ridge model."""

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
SCHEMAS: dict[str, type[Schema]] = {"kernel": KernelParams, "dem": DemParams}

# Where `ZeroShot` departs from the defaults above: the `sample` profile's settings. An entry of
# params.yaml does not take these, so that what it leaves out keeps its meaning.
RECOMMENDED: dict[str, dict[str, Any]] = {
    "kernel": {
        "sentences": [
            {"encoder": "sentence-transformers/all-mpnet-base-v2", "text": "definition", "weight": 1.5},
            {"encoder": "sentence-transformers/all-mpnet-base-v2", "text": "name", "weight": 1.0},
            {"encoder": "sentence-transformers/sentence-t5-base", "text": "family", "weight": 1.5},
        ],
        "picture_weight": 0.3,
        "power": 0.65,
    },
    "dem": {"encoder": "simple_average", "penalty": 0.01, "validate_every": 2, "patience": 5},
}
