"""Settings of decoders."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from mindgloss.core.schedule import Schedule
from mindgloss.core.schema import Schema


class _Scored(Schema):
    shuffle: bool = False  # make this decoder the control: fit and score it on shuffled stimuli
    refits: NonNegativeInt = 19  # on shuffled stimuli, for the control and the p-value
    by_region: bool = True  # refit on each region alone


class LinearParams(_Scored):
    kind: Literal["mean", "ridge"]


class WhitenedParams(_Scored):
    kind: Literal["whitened"]
    voxels: PositiveInt = 4000  # at most; those that the features predict best


class NetworkParams(_Scored, Schedule):
    kind: Literal["mlp", "autoencoder"]
    refits: NonNegativeInt = 1
    hidden: PositiveInt = 10_000
    brain_weight: NonNegativeFloat = 0.1  # the autoencoder's lambda


DecoderParams = Annotated[LinearParams | WhitenedParams | NetworkParams, Field(discriminator="kind")]
