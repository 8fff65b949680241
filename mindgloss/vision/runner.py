"""A backbone made ready for one device, in the fastest precision that keeps its features."""

import copy
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from PIL import Image

from mindgloss.core.devices import has_bfloat16
from mindgloss.core.errors import InputError
from mindgloss.vision.backbones import Backbone
from mindgloss.vision.decoding import Preprocessing, to_pixels
from mindgloss.vision.fusion import fuse_convolutions
from mindgloss.vision.graph import traced
from mindgloss.vision.layers import Hooked, layers_with_channels_last
from mindgloss.vision.quantised import quantise

Layers = dict[str, np.ndarray]
SAFE_COSINE = 0.9995  # on the probe, to stay above 0.999 on pictures
GPU_BATCH = 128


class Runner:
    """Call it with a batch of pixels; `precision` tells what it computes in."""

    def __init__(self, backbone: Backbone, device: torch.device) -> None:
        steps = backbone.preprocessing
        self.device = device
        self.shift = -(torch.tensor(steps.mean) / torch.tensor(steps.std)).to(device)
        self.scale = 1 / (255 * torch.tensor(steps.std, device=device))
        self.dtype = torch.float32
        self._name = backbone.params.model
        self._probe = _probe(steps.size)
        channels_last = layers_with_channels_last(backbone)
        self.module: Any  # the plain network at first, and then its traced graph
        self.module = Hooked(backbone, channels_last).to(device)
        self._expected = self._forward(self._probe)
        self.tuned = self._try_tracing(backbone, channels_last)
        self._exact_module = self.module
        # A small batch stays in a core's cache; a large dense layer wants more rows for each read of it.
        dense = max(weight.numel() for weight in self.module.parameters()) > 2**24
        self.batch = GPU_BATCH if device.type == "cuda" else 8 if dense else 2
        x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        self.quantised = backbone.params.precision == "int8"
        if self.quantised:
            if not (x86 and torch.cpu._is_vnni_supported()):
                raise InputError("`precision: int8` needs an x86 CPU with VNNI, and no visible GPU")
            if not self.tuned:
                raise InputError(f"`precision: int8` needs a network that can be traced, and {self._name} is none")
            self.module = quantise(self.module, self._normalised(_photographs(steps)))
            return
        if backbone.params.precision == "auto" and (device.type == "cuda" or has_bfloat16(device)):
            self._try_precision(torch.float16 if device.type == "cuda" else torch.bfloat16)
        if x86 and self.tuned:
            self.module = fuse_convolutions(self.module)

    @property
    def precision(self) -> str:
        """float32, float16, bfloat16 or int8."""
        return "int8" if self.quantised else str(self.dtype).removeprefix("torch.")

    def _try_tracing(self, backbone: Backbone, channels_last: set[str]) -> bool:
        """Take the tuned path if it gives the plain one's features on this device."""
        plain = self.module
        with suppress(Exception):  # the tracer fails in as many ways as there are networks
            self.module = traced(backbone, channels_last)
            self.module.to(self.device, memory_format=torch.channels_last)
            if self._keeps_features():
                return True
        self.module = plain
        return False

    def _try_precision(self, dtype: torch.dtype) -> None:
        self.module, self.dtype = copy.deepcopy(self.module).to(dtype), dtype
        with suppress(RuntimeError):  # some networks make float32 tensors of their own
            if self._keeps_features():
                return
        self.module, self.dtype = self._exact_module, torch.float32

    def _keeps_features(self) -> bool:
        found = self._forward(self._probe)
        pairs = ((values, found[name]) for name, values in self._expected.items())
        return all(np.vdot(a, b) >= SAFE_COSINE * np.linalg.norm(a) * np.linalg.norm(b) for a, b in pairs)

    def _normalised(self, pixels: np.ndarray) -> torch.Tensor:
        batch = torch.from_numpy(pixels)
        if self.device.type == "cuda":
            batch = batch.pin_memory().to(self.device, non_blocking=True)
        return torch.addcmul(self.shift, batch.float(), self.scale).to(self.dtype).permute(0, 3, 1, 2)

    @torch.inference_mode()
    def _forward(self, pixels: np.ndarray) -> Layers:
        return {name: values.cpu().numpy() for name, values in self.module(self._normalised(pixels)).items()}

    def __call__(self, pixels: np.ndarray) -> Layers:
        """(pictures, size, size, 3) bytes -> (pictures, width) for each layer."""
        layers = self._in_batches(pixels)
        if all(np.isfinite(values).all() for values in layers.values()):
            return layers
        if self.dtype != torch.float16:
            raise InputError(f"backbone {self._name} gives features that are not finite; check its weights")
        # float16 ends at 65,504, which some networks pass on some pictures.
        self.module, self.dtype = self._exact_module, torch.float32
        return self(pixels)

    def _in_batches(self, pixels: np.ndarray) -> Layers:
        size = self.batch
        try:
            return concatenated([self._forward(pixels[i : i + size]) for i in range(0, len(pixels), size)])
        except torch.OutOfMemoryError:
            if size == 1:
                raise
            self.batch = size // 2
        return self._in_batches(pixels)


def concatenated(parts: list[Layers]) -> Layers:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _probe(size: int) -> np.ndarray:
    """A fixed picture with edges and colour, so that the choice does not depend on the user's pictures."""
    views = [(-2, -1.5, 1, 1.5), (-0.8, 0, -0.6, 0.2), (-1.5, -0.3, -0.9, 0.3)]
    return np.stack([np.asarray(Image.effect_mandelbrot((size, size), view, 30)) for view in views], -1)[None]


def _photographs(steps: Preprocessing) -> np.ndarray:
    """Views of scikit-learn's two sample photographs, to set int8's ranges whatever the user's pictures are."""
    from sklearn.datasets import load_sample_images

    views = [
        photo[:, start:][::step, ::step]
        for photo in load_sample_images().images
        for start in (0, 200)
        for step in (1, 3)
    ]
    return np.stack([to_pixels(Image.fromarray(view), steps) for view in views])
