"""Frozen image networks from timm, with the preprocessing of their weights."""

import hashlib
from dataclasses import asdict
from difflib import get_close_matches
from typing import Any

import numpy as np
import timm
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from timm.data import resolve_model_data_config
from timm.models import get_pretrained_cfg

from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.features import Origin, check_same_origin
from mindgloss.core.files import file_digest
from mindgloss.vision.decoding import Preprocessing
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.vision.params import BackboneParams, WeightsFile

ALIASES = {name: f"{name}.tv_in1k" for name in ("resnet50", "resnet101", "resnet152", "vgg16", "vgg19")}


class Backbone:
    """A network in evaluation mode, and the preprocessing that its weights were validated with."""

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
        """What identifies this network's features, stored with them and with every model."""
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
            raise InputError(
                f"{self.params.model} has no classifier for the 1000 ILSVRC2012 classes; "
                "set classifier_weight to 0 and picture_weight to 1"
            )
        return ilsvrc_wnids(), head.weight.flatten(1).numpy()


def backbone_of(origin: Origin) -> Backbone:
    """The backbone that made a model's features, without any further layers."""
    if "backbone" not in origin:
        raise InputError(f"the features come from {origin['name']}, not from a network that can be run here")
    settings = origin["backbone"] | {"layers": ()}
    if settings["precision"] not in ("float32", "int8"):
        settings["precision"] = "auto"  # this machine may lack the 16-bit type that the other had
    backbone = Backbone(BackboneParams.model_validate(settings))
    check_same_origin(origin, backbone.origin(), "backbone")
    return backbone


def check_backbone(params: BackboneParams) -> None:
    """Refuse a wrong network, weights tag or layer, without weights or pictures.

    A network that timm's own list does not hold (`hf-hub:...`) is known only once it is fetched.
    """
    name = ALIASES.get(params.model, params.model)
    if ":" in name:
        return
    if not timm.is_model(name):
        similar = get_close_matches(name, timm.list_models())
        hint = f"; did you mean {listed(similar)}?" if similar else ""
        raise InputError(f"timm has no model {name}{hint}")
    try:
        config = get_pretrained_cfg(name)
    except RuntimeError:  # timm's answer to an unknown tag
        architecture = name.partition(".")[0]
        published = listed(timm.list_pretrained(f"{architecture}.*"), 30)
        raise InputError(f"timm has no weights {name}; it has {published or 'none'}") from None
    if params.weights == "pretrained" and not (config and config.has_weights):
        raise InputError(f"timm has no pretrained weights for {name}; give a weights file")
    if params.layers:
        with torch.device("meta"):  # shapes only, so that the largest network takes no memory
            check_layers(timm.create_model(name), params)


def check_layers(network: torch.nn.Module, params: BackboneParams) -> None:
    """Refuse the names in `params.layers` that are not modules of the network."""
    modules = [name for name, _ in network.named_modules() if name]
    if unknown := [layer for layer in params.layers if layer not in modules]:
        outer = [name for name in modules if name.count(".") < 2]
        raise InputError(f"{params.model} has no layer {listed(unknown)}; it has {listed(outer, 60)}")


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
