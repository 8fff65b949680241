"""The `mean` control, and ridge."""

import numpy as np

from mindgloss.brain.decoders.base import Decoder, Training, inverse_deviation, on_raw
from mindgloss.brain.decoders.params import LinearParams
from mindgloss.core.ridge import RidgeSolver, best_device, one_penalty, relative_alphas


def fit_mean(data: Training, params: LinearParams) -> Decoder:
    return Decoder(np.arange(0), [(np.zeros((0, data.features.shape[1]), np.float32), data.features.mean(0))])


def fit_ridge(data: Training, params: LinearParams) -> Decoder:
    scale = inverse_deviation(data.responses)
    x = data.responses * scale
    solver = RidgeSolver(x, relative_alphas(x), data.groups, best_device(x, data.features.shape[1]))
    fit = solver.fit(data.features, one_penalty)
    first = on_raw(fit.basis, 0.0, data.responses.mean(0), scale)
    return Decoder(np.arange(x.shape[1]), [first, (fit.weights, fit.y_mean)])
