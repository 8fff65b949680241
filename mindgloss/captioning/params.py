"""Settings of captioners."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Discriminator, Field, NonNegativeFloat, PositiveInt, Tag

from mindgloss.core.schedule import Schedule
from mindgloss.core.schema import Schema

Share = Annotated[float, Field(ge=0, le=1)]


class _Captioner(Schedule):
    dataset: str
    backbone: str
    hidden: PositiveInt = 512
    dropout: Share = 0.0
    min_count: PositiveInt = 5  # of a word in the training captions
    max_words: PositiveInt = 30  # longer training captions are cut
    beam: PositiveInt = 3
    validation_pictures: PositiveInt = 2000  # at most


class NicParams(_Captioner):
    """The brain paper's captioner, Show and Tell."""

    kind: Literal["nic"]
    standardise: bool = True  # each feature, over the training pictures; the paper does not


class ConsensusParams(_Captioner):
    """Our captioner."""

    kind: Literal["consensus"]
    components: PositiveInt = 512  # of the features
    noise: NonNegativeFloat = 1.0  # the most added in training, in units of a vector's own deviation
    candidates: PositiveInt = 32  # the width of the beam search that proposes captions
    samples: PositiveInt = 96  # captions drawn from the network, as candidates and as stand-in references
    temperature: Annotated[float, Field(gt=0)] = 1.0
    neighbours: PositiveInt = 30  # training pictures whose captions join them
    neighbour_weight: Share = 0.4
    precision_weight: NonNegativeFloat = 0.75  # of expected word precision, beside expected CIDEr


class PluginParams(Schema):
    """The captioner of `plugins/<kind>.py`. Every further key is one of its own settings."""

    model_config = ConfigDict(extra="allow")

    kind: str
    dataset: str
    backbone: str


SCHEMAS: dict[str, type[Schema]] = {"consensus": ConsensusParams, "nic": NicParams}


def _tag(entry: Any) -> str:
    kind = entry.get("kind") if isinstance(entry, dict) else getattr(entry, "kind", None)
    return kind if kind in list(SCHEMAS) else "plugin"


CaptionerParams = Annotated[
    Annotated[NicParams, Tag("nic")]
    | Annotated[ConsensusParams, Tag("consensus")]
    | Annotated[PluginParams, Tag("plugin")],
    Discriminator(_tag),
]

# Where `Captioner` departs from the defaults above: the `sample` profile's settings. An entry of
# params.yaml does not take these, so that what it leaves out keeps its meaning.
_TRAINING = {
    "optimiser": "adamw",
    "l2": 0.1,
    "clip": 1.0,
    "batch": 128,
    "anneal": True,
    "validate_every": 2,
    "dropout": 0.35,
}
RECOMMENDED: dict[str, dict[str, Any]] = {
    "consensus": _TRAINING | {"lr": 0.003, "epochs": 14},
    "nic": _TRAINING | {"lr": 0.002, "epochs": 10},
}
