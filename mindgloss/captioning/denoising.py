"""Feature vectors made fit for the captioner, whether they come from a picture or, noisy and shrunken, a brain."""

import torch
from torch import Tensor, nn


class Denoiser(nn.Module):
    """Principal components, each shrunk as far as the vector's own noise drowns it (a Wiener filter)."""

    mean: Tensor
    axes: Tensor  # (width, components)
    variances: Tensor
    floor: Tensor  # the variance, per dimension, that clean vectors have outside the components

    def __init__(self, width: int, components: int) -> None:
        super().__init__()
        components = min(components, width // 2)
        shapes = {"mean": (width,), "axes": (width, components), "variances": (components,), "floor": (1,)}
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def fit(self, features: Tensor) -> None:
        """Find the principal components of clean (pictures, width) features."""
        self.mean = features.mean(0)
        centred = features - self.mean
        torch.manual_seed(0)
        _, singular, axes = torch.svd_lowrank(centred, min(self.axes.shape[1], len(centred) // 2 + 1), niter=3)
        self.axes[:, : len(singular)], self.variances[: len(singular)] = axes, singular**2 / len(centred)
        self.floor[:] = self._outside(centred, centred @ self.axes).mean()

    def _outside(self, centred: Tensor, components: Tensor) -> Tensor:
        """(pictures, 1): the variance per dimension that lies outside the components."""
        energy = centred.square().sum(1, keepdim=True) - components.square().sum(1, keepdim=True)
        return energy / (self.axes.shape[0] - self.axes.shape[1])

    def forward(self, features: Tensor) -> Tensor:
        """(pictures, width) -> (pictures, components), with a mean square of 1 in each row."""
        centred = features - self.mean
        components = centred @ self.axes
        # White noise is as strong inside the components as outside, where there is little signal.
        noise = (self._outside(centred, components) - self.floor).clamp(min=0)
        # The Wiener gain, variance / (variance + noise), times variance ** -0.25, which half whitens.
        kept = components * self.variances**0.75 / (self.variances + noise + 1e-12)
        # A fixed length undoes a decoder's shrinkage towards the mean.
        return nn.functional.normalize(kept.float(), dim=1) * len(self.variances) ** 0.5


def with_noise(features: Tensor, level: Tensor | float) -> Tensor:
    """At level sqrt(3), a vector correlates 0.5 with what it was."""
    return features + torch.randn_like(features) * features.std(1, keepdim=True) * level
