"""Frozen image networks from timm, with the preprocessing of their weights."""

import hashlib
from dataclasses import asdict
from typing import Any

import numpy as np
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data import resolve_model_data_config

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.features import Origin, check_same_origin
from mindgloss.core.files import file_digest
from mindgloss.vision.decoding import Preprocessing
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.vision.params import BackboneParams, WeightsFile

ALIASES = {name: f"{name}.tv_in1k" for name in ("resnet50", "resnet101", "resnet152", "vgg16", "vgg19")}


class Backbone:
    def __init__(self, params: BackboneParams) -> None:
        self.params = params
        self.network = _load(params).eval().requires_grad_(False)
        config = resolve_model_data_config(self.network)
        self.preprocessing = Preprocessing(
            config["input_size"][-1],
            config["crop_pct"],
            config["interpolation"],
            tuple(config["mean"]),
            tuple(config["std"]),
            config["crop_mode"] == "squash",
        )

    def origin(self) -> Origin:
        weights = hashlib.sha256()
        for value in self.network.state_dict().values():
            weights.update(value.contiguous().numpy().data)
        steps = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self.preprocessing).items()}
        return {
            "name": self.params.model,
            "weights": weights.hexdigest(),
            "preprocessing": steps,
            "backbone": self.params.model_dump(mode="json"),
        }

    def classifier(self) -> tuple[list[str], np.ndarray]:
        """The ILSVRC2012 wnids, and the last layer's weights for them: (1000, width)."""
        head = self.network.get_classifier()
        if self.network.num_classes != 1000 or not hasattr(head, "weight"):
            raise InputError(f"{self.params.model} has no classifier for the 1000 ILSVRC2012 classes")
        return ilsvrc_wnids(), head.weight.flatten(1).numpy()


def backbone_of(origin: Origin) -> Backbone:
    """The backbone that made a model's features, without any further layers."""
    if "backbone" not in origin:
        raise InputError(f"the features come from {origin['name']}, not from a network that can be run here")
    backbone = Backbone(BackboneParams.model_validate(origin["backbone"] | {"layers": ()}))
    check_same_origin(origin, backbone.origin(), "backbone")
    return backbone


def _load(params: BackboneParams) -> Any:
    # timm's bare names mean newer weights than the torchvision ones that the literature uses.
    name = ALIASES.get(params.model, params.model)
    with blaming(f"backbone {name}", RuntimeError, OSError, SafetensorError), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        if not isinstance(params.weights, WeightsFile):
            return timm.create_model(name, pretrained=params.weights == "pretrained")
        if (found := file_digest(params.weights.path)) != params.weights.sha256:
            raise InputError(f"{params.weights.path}: its sha256 is {found}, not the one in the params")
        weights = load_file(params.weights.path)
        classifier = timm.get_pretrained_cfg_value(name, "classifier")
        network = timm.create_model(name, num_classes=len(weights.get(f"{classifier}.weight", ())))
        network.load_state_dict(weights)
        return network
