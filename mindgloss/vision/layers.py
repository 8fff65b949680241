"""The activity of a network's named layers, and how it becomes one vector for each picture."""

import copy
import threading
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from mindgloss.core.errors import InputError
from mindgloss.vision.backbones import Backbone, check_layers

PROBE_PICTURES = 2  # more than one, so that a layer without a row for each picture shows


def pooled(activity: Tensor, grid: int, channels_last: bool) -> Tensor:
    """(pictures, width), from a map, a transformer's tokens or a vector.

    Always a copy, as an in-place ReLU may come next.
    """
    if activity.ndim == 4:
        maps = activity.permute(0, 3, 1, 2) if channels_last else activity
        activity = nn.functional.adaptive_avg_pool2d(maps.float(), min(grid, maps.shape[-1]))
    elif activity.ndim == 3:
        activity = activity.float().mean(1)
    return activity.flatten(1).float().clone()


def without_classifier(backbone: Backbone) -> Any:
    """A copy of the network that ends in its last features."""
    network = copy.deepcopy(backbone.network)
    network.reset_classifier(0)
    check_layers(network, backbone.params)
    return network.eval()


def layers_with_channels_last(backbone: Backbone) -> set[str]:
    """Which of the wanted layers give (pictures, rows, columns, channels). Unusable ones are refused."""
    if not backbone.params.layers:
        return set()
    network, size = without_classifier(backbone), backbone.preprocessing.size
    outputs: dict[str, Any] = {}
    dense_inputs: list[int] = []
    for layer in backbone.params.layers:
        network.get_submodule(layer).register_forward_hook(
            lambda module, inputs, output, layer=layer: outputs.update({layer: output})
        )
    for dense in (module for module in network.modules() if isinstance(module, nn.Linear)):
        dense.register_forward_pre_hook(lambda module, inputs: dense_inputs.append(inputs[0].ndim))
    network(torch.zeros(PROBE_PICTURES, 3, size, size))
    # A dense layer acts on the last axis, so only a network that gives it maps ever has channels there.
    ever_last = 4 in dense_inputs
    return {
        layer
        for layer in backbone.params.layers
        if _has_channels_last(outputs.get(layer), ever_last, f"{backbone.params.model}: layer {layer}")
    }


def _has_channels_last(output: Any, ever_last: bool, name: str) -> bool:
    if not isinstance(output, Tensor) or output.ndim not in (2, 3, 4) or len(output) != PROBE_PICTURES:
        raise InputError(f"{name} gives no single output for each picture; choose a whole block")
    if output.ndim < 4 or not ever_last:
        return False
    # Pictures are square, so the rows and columns are the two neighbouring axes of equal length.
    _, first, second, third = output.shape
    if (first == second) == (second == third):
        raise InputError(f"{name} has the shape {first, second, third}, in which the channels cannot be told")
    return first == second


class Hooked(nn.Module):
    """The plain path: the network's own forward pass, with a hook on each wanted layer."""

    def __init__(self, backbone: Backbone, channels_last: set[str]) -> None:
        super().__init__()
        self.network = without_classifier(backbone)
        self.params = backbone.params
        for layer in self.params.layers:
            keep = partial(_keep, layer, self.params.grid, layer in channels_last)
            self.network.get_submodule(layer).register_forward_hook(keep)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        _kept.layers = {}
        last = pooled(self.network(pixels), self.params.grid, channels_last=False)
        return {"feature": last, **{layer: _kept.layers[layer] for layer in self.params.layers}}


_kept = threading.local()  # several threads run one network at once


def _keep(layer: str, grid: int, channels_last: bool, module: nn.Module, inputs: Any, output: Tensor) -> None:
    _kept.layers[layer] = pooled(output, grid, channels_last)
