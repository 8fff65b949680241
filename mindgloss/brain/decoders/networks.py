"""The brain paper's `mlp` and `autoencoder`."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from mindgloss.brain.decoders.base import Decoder, Training, inverse_deviation, on_raw
from mindgloss.brain.decoders.params import NetworkParams
from mindgloss.core.devices import devices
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


def fit_network(data: Training, params: NetworkParams) -> Decoder:
    """Stops on the split's validation trials or, without any, on a tenth of the groups."""
    held_out = data.validation if data.validation.any() else data.groups % 10 == 0
    rows, checked = torch.from_numpy(np.flatnonzero(~held_out)), torch.from_numpy(np.flatnonzero(held_out))
    mean, scale = data.responses[~held_out].mean(0), inverse_deviation(data.responses[~held_out])
    device = devices()[0]
    x, y = (torch.from_numpy((data.responses - mean) * scale).to(device), torch.tensor(data.features, device=device))
    torch.manual_seed(params.seed)
    network = NETWORKS[params.kind](x.shape[1], y.shape[1], params).to(device)
    # Learning starts from the training mean, so that it is spent on what tells pictures apart.
    centre = y[rows].mean(0)
    y -= centre
    train(
        network,
        lambda batch: network.loss(x[rows[batch]], y[rows[batch]]),
        len(rows),
        params,
        lambda: -float(mse_loss(network.decode(x[checked]), y[checked])),
        data.checkpoint,
        mixed=device.type == "cuda",
    )
    w1, b1, w2, b2 = (values.detach().cpu().numpy() for values in network.decode.parameters())
    layers = [on_raw(w1.T, b1, mean, scale), (w2.T, b2 + centre.cpu().numpy())]
    return Decoder(np.arange(len(mean)), layers, relu=True)
