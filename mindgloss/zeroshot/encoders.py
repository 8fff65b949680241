"""The definitions paper's six encoders, phi: from a class's name and definition to one vector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mindgloss.words.dictionary import Noun
from mindgloss.words.vectors import WordVectors


class Words(NamedTuple):
    name: Tensor  # (classes, dimensions): n, the mean of all words in the lemmas
    definition: Tensor  # (classes, longest, dimensions): v(g_1) .. v(g_L), then padding
    mask: Tensor  # (classes, longest): False on padding

    @classmethod
    def of(cls, nouns: Sequence[Noun], vectors: WordVectors) -> "Words":
        """Unknown words are left out; where none is known, a mean is zero."""
        rows = [vectors.rows(noun.definition) for noun in nouns]
        mask = np.arange(max(1, *map(len, rows))) < np.array([len(row) for row in rows])[:, None]
        definition = np.zeros((*mask.shape, vectors.matrix.shape[1]), np.float32)
        definition[mask] = vectors.matrix[[word for row in rows for word in row]]
        name = np.stack([vectors.mean(" ".join(noun.lemmas)) for noun in nouns])
        return cls(*map(torch.from_numpy, (name, definition, mask)))

    def take(self, rows: Tensor) -> "Words":
        longest = max(1, int(self.mask[rows].sum(1).max()))
        return Words(self.name[rows], self.definition[rows, :longest], self.mask[rows, :longest])

    def weighted(self, weights: Tensor) -> Tensor:
        return torch.einsum("cl,cld->cd", weights * self.mask, self.definition)

    def mean(self) -> Tensor:
        return self.weighted(1 / self.mask.sum(1, keepdim=True).clamp(min=1))


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    """Wb ReLU(Wa x)"""
    return nn.Sequential(nn.Linear(inputs, hidden, bias=False), nn.ReLU(), nn.Linear(hidden, outputs, bias=False))


class Encoder(nn.Module):
    """`width` is the length of phi."""

    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__()
        self.width = dimensions


class NameOnly(Encoder):
    def forward(self, words: Words) -> Tensor:
        return words.name


class DefinitionOnly(Encoder):
    def forward(self, words: Words) -> Tensor:
        return words.mean()


class SimpleAverage(Encoder):
    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(2 * dimensions, inner)

    def forward(self, words: Words) -> Tensor:
        return torch.cat([words.name, words.mean()], 1)


class DeepAverage(Encoder):
    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(2 * dimensions, inner)
        self.deep = two_layers(dimensions, inner, dimensions)

    def forward(self, words: Words) -> Tensor:
        return torch.cat([words.name, self.deep(words.mean())], 1)


class Attention(Encoder):
    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(2 * dimensions, inner)
        self.score = two_layers(2 * dimensions, inner, 1)

    def forward(self, words: Words) -> Tensor:
        pairs = torch.cat([words.name[:, None].expand_as(words.definition), words.definition], 2)
        scores = pairs.new_full(words.mask.shape, torch.finfo(pairs.dtype).min)
        scores[words.mask] = self.score(pairs[words.mask])[:, 0]
        return torch.cat([words.name, words.weighted(scores.softmax(1))], 1)


class Lstm(Encoder):
    def __init__(self, dimensions: int, inner: int) -> None:
        super().__init__(dimensions + inner, inner)
        self.lstm = nn.LSTM(dimensions, inner, batch_first=True)

    def forward(self, words: Words) -> Tensor:
        lengths = words.mask.sum(1)
        packed = nn.utils.rnn.pack_padded_sequence(words.definition, lengths.clamp(min=1).cpu(), True, False)
        return torch.cat([words.name, self.lstm(packed)[1][0][0] * (lengths > 0)[:, None]], 1)


ENCODERS: dict[str, type[Encoder]] = {
    "name_only": NameOnly,
    "definition_only": DefinitionOnly,
    "simple_average": SimpleAverage,
    "deep_average": DeepAverage,
    "attention": Attention,
    "lstm": Lstm,
}
