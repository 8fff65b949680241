"""The brain paper's `mlp` and `autoencoder`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from mindgloss.brain.decoders.layers import Layers, on_raw
from mindgloss.brain.decoders.params import NetworkParams
from mindgloss.brain.decoders.training import Training
from mindgloss.core.devices import devices
from mindgloss.core.scaling import fit_scaler
from mindgloss.core.training import train


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Mlp(nn.Module):
    def __init__(self, voxels: int, width: int, params: NetworkParams) -> None:
        super().__init__()
        self.decode = _perceptron(voxels, params.hidden, width)

    def loss(self, responses: Tensor, features: Tensor) -> Tensor:
        return mse_loss(self.decode(responses), features)


class Autoencoder(Mlp):
    def __init__(self, voxels: int, width: int, params: NetworkParams) -> None:
        super().__init__(voxels, width, params)
        self.rebuild = _perceptron(width, params.hidden, voxels)
        self.brain_weight = params.brain_weight

    def loss(self, responses: Tensor, features: Tensor) -> Tensor:
        decoded = self.decode(responses)
        return mse_loss(decoded, features) + self.brain_weight * mse_loss(self.rebuild(decoded), responses)


NETWORKS = {"mlp": Mlp, "autoencoder": Autoencoder}


def fit_network(responses: np.ndarray, training: Training, params: NetworkParams, checkpoint: Path | None) -> Layers:
    """Stops on the split's validation trials or, without any, on a tenth of the inner groups."""
    held_out = training.validation if training.validation.any() else training.groups % 10 == 0
    rows = torch.from_numpy(np.flatnonzero(~held_out))
    checked = torch.from_numpy(np.flatnonzero(held_out))
    scaler = fit_scaler(responses[~held_out])
    # Learning starts from the training mean, so that it is spent on what tells pictures apart.
    centre = training.features[~held_out].mean(0)
    device = devices()[0]
    x = torch.from_numpy(scaler(responses)).to(device)
    y = torch.from_numpy(training.features - centre).to(device)
    torch.manual_seed(params.seed)
    network = NETWORKS[params.kind](x.shape[1], y.shape[1], params).to(device)
    train(
        network,
        lambda batch: network.loss(x[rows[batch]], y[rows[batch]]),
        len(rows),
        params,
        lambda: -float(mse_loss(network.decode(x[checked]), y[checked])),
        checkpoint,
        mixed=device.type == "cuda",
    )
    w1, b1, w2, b2 = (values.detach().cpu().numpy() for values in network.decode.parameters())
    return Layers(np.arange(x.shape[1]), [on_raw(w1.T, b1, scaler), (w2.T, b2 + centre)], relu=True)
