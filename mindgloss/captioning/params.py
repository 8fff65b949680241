"""Settings of captioners."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from mindgloss.core.schedule import Schedule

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
    kind: Literal["nic"]
    standardise: bool = True  # each feature, over the training pictures; the paper does not


class ConsensusParams(_Captioner):
    kind: Literal["consensus"]
    components: PositiveInt = 512  # of the features
    noise: NonNegativeFloat = 1.0  # the most added in training, in units of a vector's own deviation
    candidates: PositiveInt = 32  # the width of the beam search that proposes captions
    samples: PositiveInt = 96  # captions drawn from the network, as candidates and as stand-in references
    temperature: Annotated[float, Field(gt=0)] = 1.0
    neighbours: PositiveInt = 30  # training pictures whose captions join them
    neighbour_weight: Share = 0.4
    precision_weight: NonNegativeFloat = 0.75  # of expected word precision, beside expected CIDEr


CaptionerParams = Annotated[NicParams | ConsensusParams, Field(discriminator="kind")]
