"""The definitions paper's six encoders, phi: from a class's name and definition to one vector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mindgloss.core.errors import InputError, listed
from mindgloss.core.plugins import load_plugin
from mindgloss.words.dictionary import Noun
from mindgloss.words.vectors import WordVectors


class Words(NamedTuple):
    """The word vectors of some classes' names and definitions."""

    name: Tensor  # (classes, dimensions): n, the mean of all words in the lemmas
    definition: Tensor  # (classes, longest, dimensions): v(g_1) .. v(g_L), then padding
    mask: Tensor  # (classes, longest): False on padding

    @classmethod
    def of(cls, nouns: Sequence[Noun], vectors: WordVectors) -> Words:
        """Unknown words are left out; where none is known, a mean is zero."""
        rows = [vectors.rows(noun.definition) for noun in nouns]
        mask = np.arange(max(1, *map(len, rows))) < np.array([len(row) for row in rows])[:, None]
        definition = np.zeros((*mask.shape, vectors.matrix.shape[1]), np.float32)
        definition[mask] = vectors.matrix[[word for row in rows for word in row]]
        name = np.stack([vectors.mean(" ".join(noun.lemmas)) for noun in nouns])
        return cls(*map(torch.from_numpy, (name, definition, mask)))

    def take(self, rows: Tensor) -> Words:
        """Some of the classes, without needless padding."""
        longest = max(1, int(self.mask[rows].sum(1).max()))
        return Words(self.name[rows], self.definition[rows, :longest], self.mask[rows, :longest])

    def weighted(self, weights: Tensor) -> Tensor:
        """(classes, dimensions): the definition's vectors summed with (classes, longest) weights."""
        return torch.einsum("cl,cld->cd", weights * self.mask, self.definition)

    def mean(self) -> Tensor:
        """(classes, dimensions): the mean vector of each definition."""
        return self.weighted(1 / self.mask.sum(1, keepdim=True).clamp(min=1))


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Wb ReLU(Wa x)"""
    return nn.Sequential(nn.Linear(inputs, hidden, bias=False), nn.ReLU(), nn.Linear(hidden, outputs, bias=False))


class Encoder(nn.Module):
    """phi: `forward(words)` gives (classes, width).

    `dimensions` is the length of a word vector, and `inner` the width of the encoder's own layers.
    """

    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__()
        self.width = dimensions


class NameOnly(Encoder):
    """n"""

    def forward(self, words: Words) -> Tensor:
        return words.name


class DefinitionOnly(Encoder):
    """mean v(g)"""

    def forward(self, words: Words) -> Tensor:
        return words.mean()


class SimpleAverage(Encoder):
    """[n; mean v(g)]"""

    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(2 * dimensions, inner)

    def forward(self, words: Words) -> Tensor:
        return torch.cat([words.name, words.mean()], 1)


class DeepAverage(Encoder):
    """[n; Wb ReLU(Wa mean v(g))]"""

    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(2 * dimensions, inner)
        self.deep = two_layers(dimensions, inner, dimensions)

    def forward(self, words: Words) -> Tensor:
        return torch.cat([words.name, self.deep(words.mean())], 1)


class Attention(Encoder):
    """[n; sum a_i v(g_i)], where a is the softmax of Wb ReLU(Wa [n; v(g_i)])"""

    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(2 * dimensions, inner)
        self.score = two_layers(2 * dimensions, inner, 1)

    def forward(self, words: Words) -> Tensor:
        pairs = torch.cat([words.name[:, None].expand_as(words.definition), words.definition], 2)
        scores = pairs.new_full(words.mask.shape, torch.finfo(pairs.dtype).min)
        scores[words.mask] = self.score(pairs[words.mask])[:, 0]
        return torch.cat([words.name, words.weighted(scores.softmax(1))], 1)


class Lstm(Encoder):
    """[n; an LSTM's last state after v(g_1) .. v(g_L)]"""

    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(dimensions + inner, inner)
        self.lstm = nn.LSTM(dimensions, inner, batch_first=True)

    def forward(self, words: Words) -> Tensor:
        lengths = words.mask.sum(1)
        packed = nn.utils.rnn.pack_padded_sequence(
            words.definition, lengths.clamp(min=1).cpu(), batch_first=True, enforce_sorted=False
        )
        _, (hidden, _) = self.lstm(packed)  # (1, classes, inner)
        has_words = (lengths > 0)[:, None]
        return torch.cat([words.name, hidden[0] * has_words], 1)


ENCODERS: dict[str, type[Encoder]] = {
    "name_only": NameOnly,
    "definition_only": DefinitionOnly,
    "simple_average": SimpleAverage,
    "deep_average": DeepAverage,
    "attention": Attention,
    "lstm": Lstm,
}


def encoder_class(name: str) -> type[Encoder]:
    """One of the paper's encoders, or else the class `Encoder` of `plugins/<name>.py`."""
    if name in ENCODERS:
        return ENCODERS[name]
    try:
        return load_plugin(name, "Encoder")
    except InputError as fault:
        raise InputError(f"{fault}; the built-in encoders are {listed(ENCODERS)}") from None
