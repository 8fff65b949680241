"""The opt-in int8 mode for x86 CPUs: convolutions hand each other bytes."""

from typing import NamedTuple

import torch
from torch import Tensor, fx, nn

from mindgloss.vision.fusion import FusedConv, fuse_convolutions


class Bytes(NamedTuple):
    values: Tensor
    scale: float
    zero: int


def as_floats(x: Bytes | Tensor) -> Tensor:
    return (x.values.float() - x.zero) * x.scale if isinstance(x, Bytes) else x


def _range(x: Tensor) -> tuple[float, int]:
    """The scale and zero point that hold x."""
    low, high = min(float(x.min()), 0), max(float(x.max()), 1e-6)
    return (high - low) / 255, round(-low * 255 / (high - low))


def _as_bytes(x: Bytes | Tensor, scale: float, zero: int) -> Bytes:
    return x if isinstance(x, Bytes) else Bytes((x / scale + (zero + 0.5)).clamp(0, 255).byte(), scale, zero)


class Int8Conv(FusedConv):
    """Its first call runs in float32 and fixes the ranges of its input and output."""

    ranges: list[tuple[float, int]] | None = None

    def forward(self, x: Bytes | Tensor, skip: Bytes | Tensor | None = None) -> Bytes | Tensor:  # type: ignore[override]
        conv, ops = self.conv, torch.ops.onednn
        if self.ranges is None:
            added = as_floats(x if skip is None else skip)
            out = conv(as_floats(x)) + (0 if skip is None else added)
            out = out.relu() if self.relu else out
            self.ranges = [_range(as_floats(x)), _range(added), _range(out)]
            self.scales = conv.weight.abs().amax((1, 2, 3)).clamp(min=1e-12) / 127
            self.zeros = torch.zeros(len(self.scales), dtype=torch.long)
            return out
        x, shape = _as_bytes(x, *self.ranges[0]), (conv.stride, conv.padding, conv.dilation, conv.groups)
        if x.values.shape not in self.packed:
            weight = (conv.weight / self.scales[:, None, None, None]).round().to(torch.int8).contiguous()
            self.packed[x.values.shape] = ops.qconv_prepack(weight, self.scales, *x[1:], *shape, x.values.shape)
        operands = (*x, self.packed[x.values.shape], self.scales, self.zeros)
        output = (conv.bias, *shape, *self.ranges[2], torch.uint8)
        if skip is None:
            return Bytes(
                ops.qconv2d_pointwise(*operands, *output, "relu" if self.relu else "none", [], ""), *self.ranges[2]
            )
        skip = _as_bytes(skip, *self.ranges[1])
        into = skip.values if self.reuse_skip else skip.values.clone()
        return Bytes(
            ops.qconv2d_pointwise.binary(*operands, into, *output, *skip[1:], "sum", 1.0, "relu", [], ""),
            *self.ranges[2],
        )


@torch.no_grad()
def quantise(module: fx.GraphModule, examples: Tensor) -> nn.Module:
    """`examples` are normalised pictures that set each layer's range."""
    fuse_convolutions(module, Int8Conv)
    convs = {
        n for n in module.graph.nodes if n.op == "call_module" and isinstance(module.get_submodule(n.target), Int8Conv)
    }
    for node in convs:
        for user in [user for user in node.users if user not in convs]:
            with module.graph.inserting_before(user):
                user.replace_input_with(node, module.graph.call_function(as_floats, (node,)))
    module.recompile()
    module(examples)
    return module
