import math

import numpy as np
import pytest
import torch

from mindgloss.words.dictionary import Noun
from mindgloss.words.vectors import WordVectors
from mindgloss.zeroshot.dem import Map
from mindgloss.zeroshot.encoders import ENCODERS, Words
from mindgloss.zeroshot.params import DemParams

VECTORS = WordVectors(["red", "fox", "wild", "dog"], np.array([[2, 0], [0, 4], [1, -3], [3, 1]], np.float32))
FOX = Noun("", ["red fox"], "a wild dog")  # n = (1, 2); mean v(g) = (2, -1)
LONG = Noun("", ["dog"], "dog dog red wild fox")
UNKNOWN = Noun("", ["blorp"], "zzz")


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def lstm_by_hand():
    """With every weight 0.5, all gates get the same input."""
    hidden = cell = 0
    for total in (-2, 4):
        gate = 0.5 * (total + hidden) + 1
        cell = sigmoid(gate) * (cell + math.tanh(gate))
        hidden = sigmoid(gate) * math.tanh(cell)
    return hidden


SHARE = sigmoid(0.5 * 3.5 - 0.5 * 0.5)  # of `dog`: s = 0.5 relu(0.5 (3 + 4)), against 0.5 relu(0.5 (3 - 2))
BY_HAND = {
    "name_only": [1, 2],
    "definition_only": [2, -1],
    "simple_average": [1, 2, 2, -1],
    "deep_average": [1, 2, 0.25, 0.25],
    "attention": [1, 2, 1 + 2 * SHARE, -3 + 4 * SHARE],
    "lstm": [1, 2, lstm_by_hand()],
}


@pytest.mark.parametrize("name", ENCODERS)
def test_formula_by_hand(name):
    encoder = ENCODERS[name](2, 1)
    for weights in encoder.parameters():
        torch.nn.init.constant_(weights, 0.5)
    assert encoder(Words.of([FOX], VECTORS))[0].tolist() == pytest.approx(BY_HAND[name], abs=1e-6)
    assert encoder.width == len(BY_HAND[name])


@pytest.mark.parametrize("name", ENCODERS)
def test_padding_changes_nothing_and_unknown_words_give_zero(name):
    torch.manual_seed(0)
    encoder, words = ENCODERS[name](2, 5), Words.of([LONG, FOX, UNKNOWN], VECTORS)
    words.definition[~words.mask] = 99
    torch.testing.assert_close(encoder(words)[1], encoder(Words.of([FOX], VECTORS))[0])
    assert not encoder(words)[2].any()


def test_the_class_mean_loss_is_the_per_picture_loss_less_a_constant():
    torch.manual_seed(0)
    params = DemParams(kind="dem", encoder="attention", backbone="", vectors="", hidden=6, inner=3, penalty=0.1)
    network, words = Map(params, 2, 4), Words.of([FOX, LONG], VECTORS)
    pictures, label = torch.rand(7, 4), torch.tensor([0, 0, 1, 0, 0, 1, 0])
    means = torch.stack([pictures[label == c].mean(0) for c in (0, 1)])
    w1, w2 = network.layers.parameters()
    mapped = torch.relu(torch.relu(network.phi(words) @ w1.T) @ w2.T)
    plain = (pictures - mapped[label]).square().sum(1).mean() + 0.1 * (w1.square().sum() + w2.square().sum())
    ours = network.loss(words, means, torch.tensor([5, 2]) / 3.5)
    torch.testing.assert_close(ours + (pictures - means[label]).square().sum(1).mean(), plain)
    torch.testing.assert_close(*(torch.autograd.grad(loss, list(network.parameters())) for loss in (ours, plain)))
