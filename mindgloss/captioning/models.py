"""The captioners: the paper's, and ours."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mindgloss.captioning.consensus import Judge
from mindgloss.captioning.denoising import FIT_ROWS, Denoiser, with_noise
from mindgloss.captioning.networks import Guided, Nic
from mindgloss.captioning.params import CaptionerParams, ConsensusParams
from mindgloss.captioning.retrieval import Neighbours
from mindgloss.captioning.search import beam_search, sample
from mindgloss.captioning.vocabulary import Vocabulary, plain
from mindgloss.core.devices import devices, mixed_precision
from mindgloss.core.features import BLOCK, Origin
from mindgloss.core.progress import track
from mindgloss.core.schema import validated
from mindgloss.core.stored import Arrays, load_model, save_model
from mindgloss.core.training import to_arrays, to_tensors

TOP = 3


class Standardiser(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int, enabled: bool) -> None:
        super().__init__()
        self.enabled = enabled
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def fit(self, features: Tensor) -> None:
        if self.enabled:
            # The floor keeps a unit that is silent in training from exploding later.
            self.mean, self.deviation = (features.mean(0), features.std(0).clamp(min=0.1 * float(features.std())))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation


class Captioner(nn.Module):
    """`nic`: beam search over Show and Tell."""

    pictures_at_once = 256

    def __init__(self, params: Any, words: Sequence[str], width: int, origin: Origin) -> None:
        super().__init__()
        self.params, self.vocabulary, self.width, self.origin = params, Vocabulary(words), width, origin
        self.prepare, self.network = self._parts()

    def _parts(self) -> tuple[Standardiser | Denoiser, Nic]:
        network = Nic(self.width, len(self.vocabulary.words), self.params.hidden, self.params.dropout)
        return Standardiser(self.width, self.params.standardise), network

    def tensor(self, features: np.ndarray) -> Tensor:
        return torch.from_numpy(np.array(features, np.float32)).to(self.network.out.weight.device)

    def look_at(self, features: np.ndarray, captions: Sequence[str], picture: np.ndarray) -> None:
        """Take from the training set whatever is not learned by descent."""
        self.prepare.fit(self.tensor(features[:: -(-len(features) // FIT_ROWS)]))

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return self.network.loss(self.prepare(features), targets)

    def search(self, prepared: Tensor, beam: int) -> list[list[str]]:
        found = beam_search(self.network, prepared, beam, self.params.max_words)
        return [[self.vocabulary.decode(words) for words in beams] for beams in found]

    def _choose(self, prepared: Tensor) -> list[list[str]]:
        return [captions[:TOP] for captions in self.search(prepared, self.params.beam)]

    @torch.no_grad()
    def caption(self, features: np.ndarray, quick: bool = False) -> list[list[str]]:
        """The top captions of each row, best first. `quick` uses beam search alone."""
        self.eval()
        size = Captioner.pictures_at_once if quick else self.pictures_at_once
        captions = []
        for start in track(range(0, len(features), size), "Captioning"):
            prepared = self.prepare(self.tensor(features[start : start + size]))
            with mixed_precision(prepared.device):
                captions += self.search(prepared, self.params.beam) if quick else self._choose(prepared)
        return captions

    def _memory(self) -> tuple[dict[str, Any], Arrays]:
        return {}, {}

    def _recall(self, header: dict[str, Any], arrays: Arrays) -> None:
        """Take back what `_memory` gave."""

    def save(self, folder: Path, **notes: Any) -> None:
        header, arrays = self._memory()
        own = {"params": self.params.model_dump(), "width": self.width, "origin": self.origin}
        save_model(folder, own | notes | header | {"words": self.vocabulary.words}, to_arrays(self) | arrays)


class Consensus(Captioner):
    """Ours: the network's samples and the nearest training pictures' captions vote among themselves."""

    params: ConsensusParams
    pictures_at_once = 16

    def _parts(self) -> tuple[Denoiser, Nic]:
        denoiser = Denoiser(self.width, self.params.components)
        words = len(self.vocabulary.words)
        return denoiser, Guided(len(denoiser.variances), words, self.params.hidden, self.params.dropout)

    def look_at(self, features: np.ndarray, captions: Sequence[str], picture: np.ndarray) -> None:
        super().look_at(features, captions, picture)
        blocks = (self.tensor(features[start : start + BLOCK]) for start in range(0, len(features), BLOCK))
        prepared = torch.cat([self.prepare(block).cpu() for block in blocks]).numpy()
        self.known_captions: list[list[str]] = [[] for _ in features]
        for caption, row in zip(captions, picture, strict=True):
            self.known_captions[row].append(plain(caption))
        self.neighbours = Neighbours.of(prepared, self.known_captions)
        self.judge = Judge.of(captions, picture)

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        level = self.params.noise * torch.rand_like(features[:, :1]) ** 2  # mostly mild
        with mixed_precision(features.device, False):
            prepared = self.prepare(with_noise(features, level))
        return self.network.loss(prepared, targets)

    def _choose(self, prepared: Tensor) -> list[list[str]]:
        p = self.params
        drawn = sample(self.network, prepared, p.samples, p.max_words, p.temperature).tolist()
        nearest = self.neighbours.nearest(prepared.cpu().numpy(), p.neighbours)
        chosen = []
        for beams, samples, neighbours in zip(self.search(prepared, p.candidates), drawn, nearest, strict=True):
            own = [self.vocabulary.decode(words) for words in samples]
            human = [caption for row in neighbours for caption in self.known_captions[row]]
            shares = [0, (1 - p.neighbour_weight) / len(own), p.neighbour_weight / max(len(human), 1)]
            belief = np.repeat(shares, [len(beams), len(own), len(human)])
            chosen.append(self.judge.best(beams + own + human, belief, TOP, p.precision_weight))
        return chosen

    def _memory(self) -> tuple[dict[str, Any], Arrays]:
        arrays = {**self.neighbours._asdict(), "gram_keys": self.judge.keys, "idf": self.judge.idf}
        return {"known_captions": self.known_captions}, arrays

    def _recall(self, header: dict[str, Any], arrays: Arrays) -> None:
        self.known_captions = header["known_captions"]
        self.neighbours = Neighbours(*map(arrays.pop, Neighbours._fields))
        self.judge = Judge(arrays.pop("gram_keys"), arrays.pop("idf"))


CAPTIONERS: dict[str, type[Captioner]] = {"nic": Captioner, "consensus": Consensus}


def load_captioner(folder: Path) -> Captioner:
    header, arrays = load_model(folder)
    params: CaptionerParams = validated(CaptionerParams, header["params"], str(folder))
    model = CAPTIONERS[params.kind](params, header["words"], header["width"], header["origin"])
    model._recall(header, arrays)
    model.load_state_dict(to_tensors(arrays))
    return model.to(devices()[0]).eval()
