"""Fitting a decoder of any kind, and what comes of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mindgloss.brain.arguments import Spaces
from mindgloss.brain.decoders.layers import Layers
from mindgloss.brain.decoders.linear import fit_ridge
from mindgloss.brain.decoders.params import DecoderParams, NetworkParams, PluginParams, WhitenedParams
from mindgloss.brain.decoders.plugin import Plugin
from mindgloss.brain.decoders.training import Joining, Training
from mindgloss.brain.decoders.whitened import fit_whitened
from mindgloss.brain.encoders.noise import Identifier
from mindgloss.core.ranking import for_correlation


@dataclass(frozen=True)
class Fitted:
    """A decoder's map from responses to the joined feature spaces, and its way to identify."""

    mapping: Layers | Plugin
    joining: Joining
    mean: np.ndarray  # of the joined training features
    identifier: Identifier | None = None

    def predict(self, responses: np.ndarray) -> Spaces:
        """Each space's decoded features."""
        return self.joining.parted(self.mapping.predict(responses))

    def scores(self, responses: np.ndarray, candidates: Spaces) -> np.ndarray:
        """(trials, candidates): by the encoder, or else correlations less the training mean."""
        if self.identifier:
            return self.identifier.scores(responses, candidates)
        decoded = self.mapping.predict(responses) - self.mean
        return for_correlation(decoded) @ for_correlation(self.joining.joined(candidates) - self.mean).T


def fit_decoder(
    responses: np.ndarray, training: Training, params: DecoderParams, pools: np.ndarray, checkpoint: Path | None = None
) -> Fitted:
    """Fit (trials, voxels) responses. pools: each voxel's. A network resumes from `checkpoint`."""
    mapping: Layers | Plugin
    identifier = None
    if isinstance(params, WhitenedParams):
        mapping, identifier = fit_whitened(responses, training, params, pools)
    elif isinstance(params, NetworkParams):
        from mindgloss.brain.decoders.networks import fit_network  # the others need no PyTorch

        mapping = fit_network(responses, training, params, checkpoint)
    elif isinstance(params, PluginParams):
        mapping = Plugin(params, responses, training.features)
    elif params.kind == "ridge":
        mapping = fit_ridge(responses, training)
    else:
        mapping = Layers.constant(training.mean)
    return Fitted(mapping, training.joining, training.mean, identifier)
