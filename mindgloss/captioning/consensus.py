"""Our captioner.

1. Features are denoised (`Denoiser`), and training adds noise, so that a brain's may stand in.
2. A network proposes captions, by beam search and by sampling.
3. The nearest training pictures (`Neighbours`) lend their human captions.
4. The samples and the human captions vote (`vote_shares`), and the `Judge` takes the candidate
   that would score best if they were the references.
"""

from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from mindgloss.captioning.denoising import Denoiser, with_noise
from mindgloss.captioning.judge import Judge
from mindgloss.captioning.networks import Guided, Nic
from mindgloss.captioning.nic import TOP, Captioned, ShowAndTell
from mindgloss.captioning.params import ConsensusParams
from mindgloss.captioning.retrieval import Neighbours
from mindgloss.captioning.search import sample
from mindgloss.captioning.vocabulary import plain
from mindgloss.core.devices import mixed_precision
from mindgloss.core.features import BLOCK
from mindgloss.core.stored import Arrays


class Consensus(ShowAndTell):
    """The kind `consensus`."""

    params: ConsensusParams
    pictures_at_once = 16

    def _parts(self) -> tuple[Denoiser, Nic]:
        denoiser = Denoiser(self.width, self.params.components)
        components, words = len(denoiser.variances), len(self.vocabulary.words)
        return denoiser, Guided(components, words, self.params.hidden, self.params.dropout)

    def fit_fixed_parts(self, training: Captioned) -> None:
        super().fit_fixed_parts(training)
        prepared = [
            self.prepare(self.tensor(training.features[start : start + BLOCK])).cpu().numpy()
            for start in range(0, len(training.features), BLOCK)
        ]
        self.known_captions = [[plain(caption) for caption in group] for group in training.captions]
        self.neighbours = Neighbours.of(np.concatenate(prepared), self.known_captions)
        self.judge = Judge.of(*training.flat())

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        level = self.params.noise * torch.rand_like(features[:, :1]) ** 2  # mostly mild
        with mixed_precision(features.device, enabled=False):
            prepared = self.prepare(with_noise(features, level))
        return self.network.loss(prepared, targets)

    def choose(self, prepared: Tensor) -> list[list[str]]:
        params = self.params
        searched = self.search(prepared, params.candidates)
        drawn = sample(self.network, prepared, params.samples, params.max_words, params.temperature)
        nearest = self.neighbours.nearest(prepared.cpu().numpy(), params.neighbours)
        chosen = []
        for beams, draws, rows in zip(searched, drawn.tolist(), nearest, strict=True):
            samples = [self.vocabulary.decode(words) for words in draws]
            human = [caption for row in rows for caption in self.known_captions[row]]
            belief = vote_shares(len(beams), len(samples), len(human), params.neighbour_weight)
            candidates = beams + samples + human
            chosen.append(self.judge.best(candidates, belief, TOP, params.precision_weight))
        return chosen

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        header, arrays = super().stored()
        header["known_captions"] = self.known_captions
        arrays |= {"keys": self.neighbours.keys, "to_topics": self.neighbours.to_topics}
        arrays |= {"gram_keys": self.judge.keys, "idf": self.judge.idf}
        return header, arrays

    @classmethod
    def restored(cls, params: Any, header: dict[str, Any], arrays: Arrays) -> Self:
        model = super().restored(params, header, arrays)
        model.known_captions = header["known_captions"]
        model.neighbours = Neighbours(arrays["keys"], arrays["to_topics"])
        model.judge = Judge(arrays["gram_keys"], arrays["idf"])
        return model


def vote_shares(beams: int, samples: int, human: int, neighbour_weight: float) -> np.ndarray:
    """(beams + samples + human,): each candidate's chance of being a reference.

    Beam search finds the likeliest captions rather than typical ones, so they stand but do not vote.
    """
    shares = [0, (1 - neighbour_weight) / samples, neighbour_weight / human]
    return np.repeat(shares, [beams, samples, human])
