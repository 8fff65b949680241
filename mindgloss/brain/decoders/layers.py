"""What every built-in decoder is once fitted: affine layers over some of the voxels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mindgloss.core.scaling import Scaler
from mindgloss.core.stored import Arrays

Layer = tuple[np.ndarray, np.ndarray]  # weights (inputs, outputs) and bias (outputs,)


@dataclass(frozen=True)
class Layers:
    """Applies each layer in turn to the `columns` of its input, with or without ReLUs between."""

    columns: np.ndarray
    layers: list[Layer]
    relu: bool = False

    @classmethod
    def constant(cls, answer: np.ndarray) -> Layers:
        """Layers that always give this `answer`, (outputs,)."""
        return cls(np.arange(0), [(np.zeros((0, len(answer)), np.float32), answer)])

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """(trials, inputs) to (trials, outputs)."""
        values = rows[:, self.columns]
        for number, (weights, bias) in enumerate(self.layers):
            if self.relu and number:
                values = np.maximum(values, 0)
            values = values @ weights + bias
        return values

    def as_matrix(self, inputs: int) -> np.ndarray:
        """Layers without ReLUs as one matrix of weights: (inputs, outputs)."""
        product = np.linalg.multi_dot([weights for weights, _ in self.layers])
        matrix = np.zeros((inputs, product.shape[1]), np.float32)
        matrix[self.columns] = product
        return matrix

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """The entries of model.json and the arrays from which `restored` makes it again."""
        arrays = {"columns": self.columns}
        for number, (weights, bias) in enumerate(self.layers):
            arrays |= {f"w{number}": weights, f"b{number}": bias}
        return {"layers": len(self.layers), "relu": self.relu}, arrays

    @classmethod
    def restored(cls, header: dict[str, Any], arrays: Arrays) -> Layers:
        """The inverse of `stored`."""
        layers = [(arrays[f"w{number}"], arrays[f"b{number}"]) for number in range(header["layers"])]
        return cls(arrays["columns"], layers, header["relu"])


def on_raw(weights: np.ndarray, bias: np.ndarray | float, scaler: Scaler) -> Layer:
    """A layer that was fitted to `scaler(responses)`, as one that takes the responses themselves.

    `weights` is changed in place, as it can be as large as the responses.
    """
    weights *= scaler.scale[:, None]
    return weights, (bias - scaler.mean @ weights).astype(weights.dtype)
