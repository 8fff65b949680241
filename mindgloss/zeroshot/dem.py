"""The definitions paper's model: a class's words are mapped into the space of picture features."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from mindgloss.core.errors import InputError
from mindgloss.core.ranking import rank_truth
from mindgloss.core.training import History, best_epoch, to_arrays, to_tensors, train
from mindgloss.words.candidates import nouns_by_key
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.encoders import Words, encoder_class, two_layers
from mindgloss.zeroshot.model import ZeroShotModel
from mindgloss.zeroshot.params import DemParams
from mindgloss.zeroshot.seen import SeenClasses

NOUNS_AT_ONCE = 1024


class Map(nn.Module):
    """F(y) = ReLU(W2 ReLU(W1 phi(y)))"""

    def __init__(self, params: DemParams, dimensions: int, width: int) -> None:
        super().__init__()
        self.phi = encoder_class(params.encoder)(dimensions, params.inner)
        self.layers = two_layers(self.phi.width, params.hidden, width)
        self.penalty = params.penalty
        with torch.no_grad():  # an output that starts below zero for every class would never learn
            self.layers.get_parameter("2.weight").abs_()

    def forward(self, words: Words) -> Tensor:
        return self.layers(self.phi(words)).relu()

    def loss(self, words: Words, means: Tensor, weights: Tensor) -> Tensor:
        """With weights = class size / mean class size, this is the loss over pictures less a constant."""
        distances = (means - self(words)).square().sum(1)
        return (weights * distances).mean() + self.penalty * sum(w.square().sum() for w in self.layers.parameters())


def nearness(features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    """Minus the squared distance."""
    return 2 * features @ prototypes.T - (prototypes**2).sum(1) - (features**2).sum(1, keepdims=True)


def _fit(
    params: DemParams,
    words: Words,
    seen: SeenClasses,
    rows: Tensor,
    judge: Callable[[Map], float] | None,
    checkpoint: Path | None,
) -> tuple[Map, History]:
    torch.manual_seed(params.seed)
    network = Map(params, words.name.shape[1], seen.means.shape[1])
    means, sizes = torch.tensor(seen.means), torch.tensor(seen.sizes).float()
    weights = sizes / sizes[rows].mean()

    def loss(batch: Tensor) -> Tensor:
        return network.loss(words.take(rows[batch]), means[rows[batch]], weights[rows[batch]])

    return network, train(network, loss, len(rows), params, (lambda: judge(network)) if judge else None, checkpoint)


class Dem(ZeroShotModel):
    """Its arrays are the weights of one `Map` for each seed, as `<seed>/<name>`."""

    @classmethod
    def fit(
        cls, params: DemParams, seen: SeenClasses, lexicon: Lexicon, work: Path | None = None
    ) -> tuple[Dem, History]:
        """Held-out seen classes choose the number of epochs; then all seen classes are trained on."""
        if len(seen.wnids) < 4:
            raise InputError(f"{len(seen.wnids)} seen classes are too few to hold some out")
        if not lexicon.vectors.words:
            raise InputError("vectors: the kind `dem` needs word vectors")
        words = Words.of(nouns_by_key(seen.wnids, lexicon.dictionary, "seen classes"), lexicon.vectors)
        order = torch.from_numpy(np.random.default_rng(0).permutation(len(seen.wnids)))
        count = min(max(2, round(params.held_out * len(order))), len(order) - 1)
        held_out = order[:count].sort().values
        checked = np.isin(seen.sample_class, held_out)  # the pictures of the held-out classes
        truth = np.searchsorted(held_out.numpy(), seen.sample_class[checked])

        def judge(network: Map) -> float:
            ranks = rank_truth(nearness(seen.sample[checked], network(words.take(held_out)).numpy()), truth)
            return float((1 / ranks.rank).mean())

        _, history = _fit(params, words, seen, order[count:], judge, work and work / "held_out.safetensors")
        arrays: dict[str, np.ndarray] = {}
        for seed in range(params.seeds):
            final = params.model_copy(update={"epochs": best_epoch(history), "seed": params.seed + seed})
            network, _ = _fit(final, words, seen, order, None, work and work / f"seed{seed}.safetensors")
            arrays |= {f"{seed}/{name}": values for name, values in to_arrays(network).items()}
        return cls(params, seen.wnids, seen.origin, lexicon.vectors.fingerprint, arrays), history

    @property
    def width(self) -> int:
        return len(self.arrays["0/layers.2.weight"])

    @torch.no_grad()
    def _prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        network = Map(self.params, lexicon.vectors.matrix.shape[1], self.width).eval()
        prototypes = np.empty((self.params.seeds, len(nouns), self.width), np.float32)
        for seed in range(self.params.seeds):
            weights = {name: self.arrays[f"{seed}/{name}"] for name in network.state_dict()}
            network.load_state_dict(to_tensors(weights))
            for start in range(0, len(nouns), NOUNS_AT_ONCE):
                block = slice(start, start + NOUNS_AT_ONCE)
                prototypes[seed, block] = network(Words.of(nouns[block], lexicon.vectors)).numpy()
        return prototypes

    def knows(self, nouns: Sequence[Noun], lexicon: Lexicon) -> list[bool]:
        # Whatever the encoder reads, a noun that it knows nothing of comes out as one without words.
        blank, *prototypes = self._prototypes([Noun("", [""], ""), *nouns], lexicon)[0]
        return [not np.allclose(prototype, blank, atol=1e-6) for prototype in prototypes]

    def scores(self, features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        return nearness(features, prototypes)
