"""The brain paper's captioner, Show and Tell, and the training that ours shares with it."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from mindgloss.captioning.denoising import Denoiser
from mindgloss.captioning.networks import Nic
from mindgloss.captioning.scores import score_captions
from mindgloss.captioning.search import beam_search
from mindgloss.captioning.vocabulary import Vocabulary
from mindgloss.core.devices import devices, mixed_precision
from mindgloss.core.errors import InputError
from mindgloss.core.progress import track
from mindgloss.core.scaling import FEATURE_FLOOR, fit_scaler
from mindgloss.core.stored import Arrays
from mindgloss.core.training import History, to_arrays, to_tensors, train

TOP = 3  # captions written for each picture
FIT_ROWS = 20_000  # at most; enough for the features' means and principal components


class Captioned(NamedTuple):
    """Pictures with the captions that people gave them."""

    features: np.ndarray  # (pictures, width)
    captions: list[list[str]]  # one or more for each picture

    def flat(self) -> tuple[list[str], np.ndarray]:
        """All captions in one list, and the row of each one's picture."""
        texts = [caption for group in self.captions for caption in group]
        sizes = [len(group) for group in self.captions]
        return texts, np.repeat(np.arange(len(sizes)), sizes)


class Standardiser(nn.Module):
    """`fit_scaler` as a part of the network, so that it is stored and moved with the weights."""

    mean: Tensor
    deviation: Tensor  # infinite for a constant column, which then counts for nothing

    def __init__(self, width: int, enabled: bool) -> None:
        super().__init__()
        self.enabled = enabled
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def fit(self, features: Tensor) -> None:
        """features: (pictures, width)"""
        if self.enabled:
            scaler = fit_scaler(features.cpu().numpy(), FEATURE_FLOOR)
            self.mean.copy_(torch.from_numpy(scaler.mean))
            self.deviation.copy_(1 / torch.from_numpy(scaler.scale))

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation


class ShowAndTell(nn.Module):
    """The kind `nic`: an LSTM writes captions, and beam search finds its likeliest."""

    pictures_at_once = 256

    def __init__(self, params: Any, words: Sequence[str], width: int) -> None:
        super().__init__()
        self.params, self.vocabulary, self.width = params, Vocabulary(words), width
        self.prepare, self.network = self._parts()

    def _parts(self) -> tuple[Standardiser | Denoiser, Nic]:
        words = len(self.vocabulary.words)
        network = Nic(self.width, words, self.params.hidden, self.params.dropout)
        return Standardiser(self.width, self.params.standardise), network

    @classmethod
    def fit(
        cls, params: Any, training: Captioned, validation: Captioned | None, work: Path | None
    ) -> tuple[Self, History]:
        """The model of the epoch with the best CIDEr on `validation`, or else of the last epoch."""
        texts, picture = training.flat()
        torch.manual_seed(params.seed)
        vocabulary = Vocabulary.of(texts, params.min_count)
        if len(vocabulary.words) == 2:  # END and UNKNOWN
            raise InputError(f"no word occurs {params.min_count} times in the captions; lower min_count")
        model = cls(params, vocabulary.words, training.features.shape[1]).to(devices()[0])
        model.fit_fixed_parts(training)
        targets = torch.from_numpy(vocabulary.encode(texts, params.max_words))

        def loss(rows: Tensor) -> Tensor:
            batch = model.tensor(training.features[picture[rows.numpy()]])
            return model.loss(batch, targets[rows].to(batch.device))

        validate = (lambda: model.cider(validation)) if validation else None
        checkpoint = work / "checkpoint.safetensors" if work else None
        return model, train(model, loss, len(texts), params, validate, checkpoint, mixed=True)

    def fit_fixed_parts(self, training: Captioned) -> None:
        """Take from the training set whatever is not learned by gradient descent."""
        step = math.ceil(len(training.features) / FIT_ROWS)
        self.prepare.fit(self.tensor(training.features[::step]))

    def tensor(self, features: np.ndarray) -> Tensor:
        """A copy of the features on the network's device."""
        return torch.from_numpy(np.array(features, np.float32)).to(self.network.out.weight.device)

    def loss(self, features: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy per word, for (captions, width) features and `Vocabulary.encode`'s rows."""
        return self.network.loss(self.prepare(features), targets)

    def cider(self, pictures: Captioned) -> float:
        """The CIDEr of plain beam search, which is quick enough to take after every epoch."""
        best = [captions[0] for captions in self.caption(pictures.features, quick=True)]
        return score_captions(best, pictures.captions)[0]["cider"] or 0.0

    def search(self, prepared: Tensor, beam: int) -> list[list[str]]:
        """Each picture's `beam` likeliest captions, best first."""
        found = beam_search(self.network, prepared, beam, self.params.max_words)
        return [[self.vocabulary.decode(words) for words in beams] for beams in found]

    def choose(self, prepared: Tensor) -> list[list[str]]:
        """Each picture's `TOP` captions, best first."""
        return [captions[:TOP] for captions in self.search(prepared, self.params.beam)]

    @torch.no_grad()
    def caption(self, features: np.ndarray, quick: bool = False) -> list[list[str]]:
        """The top captions of each row, best first. `quick` uses beam search alone."""
        self.eval()
        size = ShowAndTell.pictures_at_once if quick else self.pictures_at_once
        captions = []
        for start in track(range(0, len(features), size), "Captioning"):
            prepared = self.prepare(self.tensor(features[start : start + size]))
            with mixed_precision(prepared.device):
                captions += self.search(prepared, self.params.beam) if quick else self.choose(prepared)
        return captions

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """What was fitted, as entries of model.json and as arrays."""
        return {"words": self.vocabulary.words}, to_arrays(self)

    @classmethod
    def restored(cls, params: Any, header: dict[str, Any], arrays: Arrays) -> Self:
        """The inverse of `stored`."""
        model = cls(params, header["words"], header["width"])
        model.load_state_dict(to_tensors({name: arrays[name] for name in model.state_dict()}))
        return model.to(devices()[0]).eval()
