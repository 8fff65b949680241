"""LSTM language models that a feature vector drives."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn

from mindgloss.captioning.vocabulary import END, PAD

State = tuple[Tensor, ...]  # each (captions, ...): hidden, cell, then whatever the picture adds


class Nic(nn.Module):
    """Show and Tell: the picture is the LSTM's first input, and only that."""

    def __init__(self, width: int, words: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.picture = nn.Linear(width, hidden)
        self.embed = nn.Embedding(words, hidden)
        self.lstm = nn.LSTM(hidden, hidden, batch_first=True)
        self.drop = nn.Dropout(dropout)
        self.out = nn.Linear(hidden, words)
        nn.init.normal_(self.embed.weight, std=0.1)

    def start(self, features: Tensor) -> State:
        blank = features.new_zeros(len(features), self.lstm.hidden_size)
        return self._advance(self.drop(self.picture(features))[:, None], (blank, blank))[1]

    def _advance(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        # cuDNN's mixed precision is float16, whose gradients would need scaling.
        with torch.autocast("cuda", enabled=False) if inputs.is_cuda else nullcontext():
            outputs, (hidden, cell) = self.lstm(inputs.float(), (state[0][None].float(), state[1][None].float()))
        return outputs, (hidden[0], cell[0], *state[2:])

    def read(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        """words (captions, steps) -> (captions, steps, hidden), from which `out` predicts the next ones."""
        return self._advance(self.drop(self.embed(words)), state)

    def step(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        outputs, state = self.read(words[:, None], state)
        return self.out(outputs[:, 0]).float().log_softmax(-1), state

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy per word. Captions of like length run together, so that little padding is computed."""
        lengths = (targets != PAD).sum(1)
        outputs, wanted = [], []
        for rows in lengths.argsort(stable=True).chunk(2):
            words = targets[rows, : int(lengths[rows].max())].long()
            inputs = nn.functional.pad(words[:, :-1].clamp(min=END), (1, 0), value=END)
            outputs.append(self.read(inputs, self.start(features[rows]))[0][words != PAD])
            wanted.append(words[words != PAD])
        # Whole blocks of rows, as oneDNN compiles a kernel for each new shape.
        padding = -int(lengths.sum()) % 64
        logits = self.out(self.drop(nn.functional.pad(torch.cat(outputs), (0, 0, 0, padding))))
        return nn.functional.cross_entropy(logits, nn.functional.pad(torch.cat(wanted), (0, padding), value=PAD))


class Guided(Nic):
    """The picture joins every word on its way in and gates it on its way out; word vectors serve both ways."""

    def __init__(self, width: int, words: int, hidden: int, dropout: float) -> None:
        super().__init__(width, words, hidden, dropout)
        self.picture = nn.Linear(width, 2 * hidden)
        self.gate = nn.Linear(hidden, hidden)
        del self.embed
        nn.init.normal_(self.out.weight, std=0.05)

    def start(self, features: Tensor) -> State:
        blank = features.new_zeros(len(features), self.lstm.hidden_size)
        return blank, blank, *self.picture(self.drop(features)).chunk(2, -1)

    def read(self, words: Tensor, state: State) -> tuple[Tensor, State]:
        inputs = 4 * nn.functional.embedding(words, self.out.weight) + state[2][:, None]
        outputs, state = self._advance(self.drop(inputs), state)
        return outputs + self.gate(outputs).sigmoid() * state[3][:, None], state
