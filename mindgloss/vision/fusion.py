"""On x86 CPUs: each convolution, with its skip connection and ReLU, as one oneDNN call on packed weights."""

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx, nn


class FusedConv(nn.Module):
    def __init__(self, conv: nn.Conv2d, relu: bool, reuse_skip: bool) -> None:
        super().__init__()
        self.conv, self.relu, self.reuse_skip = conv, relu, reuse_skip
        self.geometry = (conv.padding, conv.stride, conv.dilation, conv.groups)
        self.packed: dict[torch.Size, Tensor] = {}  # the best layout depends on the input's shape

    def forward(self, x: Tensor, skip: Tensor | None = None) -> Tensor:
        ops = torch.ops.mkldnn
        if x.shape not in self.packed:
            self.packed[x.shape] = ops._reorder_convolution_weight(self.conv.weight, *self.geometry, x.shape)
        operands = (self.packed[x.shape], self.conv.bias, *self.geometry)
        if skip is None:
            return ops._convolution_pointwise(x, *operands, "relu" if self.relu else "none", [], "")
        if self.reuse_skip:
            return ops._convolution_pointwise_.binary(skip, x, *operands, "add", 1.0, "relu", [], "")
        return ops._convolution_pointwise.binary(x, skip, *operands, "add", 1.0, "relu", [], "")


def fuse_convolutions(
    module: fx.GraphModule, fused: Callable[[nn.Conv2d, bool, bool], nn.Module] = FusedConv
) -> fx.GraphModule:
    def kind(node: fx.Node | None) -> object:
        return node and (type(module.get_submodule(str(node.target))) if node.op == "call_module" else node.target)

    def next_of(node: fx.Node) -> fx.Node | None:
        return next(iter(node.users)) if len(node.users) == 1 else None

    convs: list[Any] = [node for node in module.graph.nodes if kind(node) is nn.Conv2d]
    for node in convs:
        conv = module.get_submodule(node.target)
        assert isinstance(conv, nn.Conv2d)
        if conv.padding_mode != "zeros" or isinstance(conv.padding, str):
            continue
        after: Any = next_of(node)
        absorbed, reuse_skip = [], False
        if after and kind(after) is nn.ReLU:
            absorbed = [after]
        elif after and kind(after) in (operator.add, operator.iadd) and kind(relu := next_of(after)) is nn.ReLU:
            skip = after.args[1]
            if after.args[0] is node and isinstance(skip, fx.Node) and relu:
                absorbed = [relu, after]
                reuse_skip = skip is not node.args[0] and all(user <= after for user in skip.users)
                after.prepend(node)
                node.args = (node.args[0], skip)
        if absorbed:
            absorbed[0].replace_all_uses_with(node)
        for step in absorbed:
            module.graph.erase_node(step)
        node.target = f"fused_{node.name}"
        module.add_submodule(node.target, fused(conv, bool(absorbed), reuse_skip))
    module.recompile()
    return module
