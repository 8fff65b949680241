"""What a decoder is fitted on, and what it is once fitted."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mindgloss.core.stored import load_model, save_model


class Training(NamedTuple):
    responses: np.ndarray  # (trials, voxels)
    features: np.ndarray  # (trials, width)
    groups: np.ndarray  # (trials,) to hold out whole while choosing settings
    validation: np.ndarray  # (trials,) True where the split names a trial for validation
    checkpoint: Path | None = None

    def rows(self, kept: np.ndarray) -> "Training":
        return Training(self.responses[kept], self.features[kept], self.groups[kept], self.validation[kept])


@dataclass(frozen=True)
class Decoder:
    """Every decoder is affine layers over some of the voxels, with or without ReLUs between them."""

    columns: np.ndarray
    layers: list[tuple[np.ndarray, np.ndarray]]  # weights (inputs, outputs) and bias
    relu: bool = False

    def predict(self, responses: np.ndarray) -> np.ndarray:
        values = responses[:, self.columns].astype(np.float32)
        for number, (weights, bias) in enumerate(self.layers):
            values = (np.maximum(values, 0) if self.relu and number else values) @ weights + bias
        return values

    def save(self, folder: Path, **notes: Any) -> None:
        arrays = {
            f"{name}{n}": part for n, layer in enumerate(self.layers) for name, part in zip("wb", layer, strict=True)
        }
        save_model(folder, {"layers": len(self.layers), "relu": self.relu, **notes}, arrays | {"columns": self.columns})

    @classmethod
    def load(cls, folder: Path) -> "Decoder":
        header, arrays = load_model(folder)
        return cls(
            arrays["columns"], [(arrays[f"w{n}"], arrays[f"b{n}"]) for n in range(header["layers"])], header["relu"]
        )


def on_raw(
    weights: np.ndarray, bias: np.ndarray | float, mean: np.ndarray, scale: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A layer fitted to (responses - mean) * scale, as one that takes the responses themselves."""
    weights = weights * scale[:, None].astype(weights.dtype)
    return weights, (bias - mean @ weights).astype(weights.dtype)


def inverse_deviation(values: np.ndarray) -> np.ndarray:
    """Zero for a column that is constant."""
    deviation = values.std(0)
    return np.where(deviation > 1e-6 * np.abs(values).max(0), 1 / np.maximum(deviation, 1e-30), 0).astype(np.float32)
