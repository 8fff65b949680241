"""Settings of picture sets and backbones."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveInt

from mindgloss.core.schema import Schema


class WeightsFile(Schema):
    path: Path  # .safetensors, with timm's names
    sha256: str = Field(pattern="^[0-9a-f]{64}$")  # in the params, so that new weights make the features stale


class BackboneParams(Schema):
    model: str  # any timm model
    weights: Literal["pretrained", "random"] | WeightsFile = "pretrained"
    layers: tuple[str, ...] = ()  # extracted besides the last, in the same pass
    grid: PositiveInt = 2  # convolutional layers are averaged over grid x grid cells
    precision: Literal["auto", "float32", "int8"] = "auto"
