"""Settings of decoders."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Discriminator, NonNegativeFloat, NonNegativeInt, PositiveInt, Tag

from mindgloss.core.schedule import Schedule
from mindgloss.core.schema import Schema


class Scoring(Schema):
    """How a decoder is scored, as opposed to how it is fitted."""

    shuffle: bool = False  # make this decoder the control: fit and score it under the null
    refits: NonNegativeInt = 99  # under the null, at most; for the control, p and the intervals
    by_region: bool = True  # refit on each region alone

    @property
    def is_control(self) -> bool:
        """Whether this is `shuffled` or `mean`, which are there to show what chance looks like."""
        return self.shuffle or getattr(self, "kind", None) == "mean"


class LinearParams(Scoring):
    """The `mean` control and plain ridge."""

    kind: Literal["mean", "ridge"]


class WhitenedParams(Scoring):
    """Ours. `encoder` is `whitened`, and identifies through an encoder where that does better."""

    kind: Literal["whitened", "encoder"]
    voxels: PositiveInt = 4000  # at most; those that the features predict best


class NetworkParams(Scoring, Schedule):
    """The brain paper's networks."""

    kind: Literal["mlp", "autoencoder"]
    refits: NonNegativeInt = 1
    hidden: PositiveInt = 10_000
    brain_weight: NonNegativeFloat = 0.1  # the autoencoder's lambda


class PluginParams(Scoring):
    """The decoder of `plugins/<kind>.py`. Every further key is one of its own settings."""

    model_config = ConfigDict(extra="allow")

    kind: str
    refits: NonNegativeInt = 19


SCHEMAS: dict[str, type[Scoring]] = {
    "encoder": WhitenedParams,
    "whitened": WhitenedParams,
    "ridge": LinearParams,
    "mean": LinearParams,
    "mlp": NetworkParams,
    "autoencoder": NetworkParams,
}


def _tag(entry: Any) -> str:
    kind = entry.get("kind") if isinstance(entry, dict) else getattr(entry, "kind", None)
    if kind not in list(SCHEMAS):
        return "plugin"
    return {WhitenedParams: "ours", LinearParams: "linear", NetworkParams: "network"}[SCHEMAS[kind]]


DecoderParams = Annotated[
    Annotated[WhitenedParams, Tag("ours")]
    | Annotated[LinearParams, Tag("linear")]
    | Annotated[NetworkParams, Tag("network")]
    | Annotated[PluginParams, Tag("plugin")],
    Discriminator(_tag),
]
