"""The tuned path: a backbone as one graph from normalised pixels to the vectors of its named layers."""

import warnings
from collections import OrderedDict
from typing import Any

from timm.models import VGG, create_feature_extractor
from torch import fx, nn
from torch.fx.experimental.optimization import fuse

from mindgloss.vision.backbones import Backbone
from mindgloss.vision.layers import pooled, without_classifier


def traced(backbone: Backbone, channels_last: set[str]) -> fx.GraphModule:
    """Without the classifier, and with batch norm folded into the convolutions."""
    network = without_classifier(backbone)
    if isinstance(network, VGG):  # timm's tracer does not look inside this block, which holds fc6 and fc7
        network.pre_logits = nn.Sequential(OrderedDict(network.pre_logits.named_children()))  # type: ignore[assignment]
    wanted = {f"net.{layer}": layer for layer in backbone.params.layers} | {"last": "feature"}
    whole = nn.Sequential(OrderedDict(net=network, last=nn.Identity())).eval()
    with warnings.catch_warnings(action="ignore"):  # about training mode, which is never used
        extractor = create_feature_extractor(whole, wanted).eval()
    module = fx.GraphModule(extractor, extractor.graph)
    output: Any = module.graph.output_node()
    taps = {}
    for name, node in output.args[0].items():
        with module.graph.inserting_after(node):
            taps[name] = module.graph.call_function(pooled, (node, backbone.params.grid, name in channels_last))
    output.args = ({"feature": taps.pop("feature"), **taps},)
    for node in list(module.graph.nodes):
        if node.op == "call_module" and type(module.get_submodule(node.target)) in (nn.Identity, nn.Dropout):
            node.replace_all_uses_with(node.args[0])
            module.graph.erase_node(node)
    return fuse(module.eval(), inplace=True, no_trace=True)  # type: ignore[return-value]
