"""A backbone as one graph from normalised pixels to the vectors of its named layers."""

import copy
from collections import OrderedDict
from typing import Any

from timm.models import VGG, create_feature_extractor
from torch import Tensor, fx, nn
from torch.fx.experimental.optimization import fuse

from mindgloss.core.errors import blaming
from mindgloss.vision.backbones import Backbone, check_layers


def pooled(activity: Tensor, grid: int) -> Tensor:
    """Always a copy: an in-place ReLU may come next."""
    if activity.ndim == 4:
        activity = nn.functional.adaptive_avg_pool2d(activity.float(), min(grid, activity.shape[-1]))
    elif activity.ndim == 3:  # a transformer's tokens
        activity = activity.float().mean(1)
    return activity.flatten(1).float().clone()


def traced(backbone: Backbone) -> fx.GraphModule:
    """Without the classifier, and with batch norm folded into the convolutions."""
    network = copy.deepcopy(backbone.network)
    network.reset_classifier(0)
    if isinstance(network, VGG):  # timm's tracer does not look inside this block, which holds fc6 and fc7
        network.pre_logits = nn.Sequential(OrderedDict(network.pre_logits.named_children()))  # type: ignore[assignment]
    check_layers(network, backbone.params)
    wanted = {f"net.{layer}": layer for layer in backbone.params.layers} | {"last": "feature"}
    whole = nn.Sequential(OrderedDict(net=network, last=nn.Identity())).eval()
    with blaming(f"backbone {backbone.params.model}", ValueError):
        extractor = create_feature_extractor(whole, wanted).eval()
    module = fx.GraphModule(extractor, extractor.graph)
    output: Any = module.graph.output_node()
    taps = {}
    for name, node in output.args[0].items():
        with module.graph.inserting_after(node):
            taps[name] = module.graph.call_function(pooled, (node, backbone.params.grid))
    output.args = ({"feature": taps.pop("feature"), **taps},)
    for node in list(module.graph.nodes):
        if node.op == "call_module" and type(module.get_submodule(node.target)) in (nn.Identity, nn.Dropout):
            node.replace_all_uses_with(node.args[0])
            module.graph.erase_node(node)
    return fuse(module.eval(), inplace=True, no_trace=True)  # type: ignore[return-value]
