"""Ours: kernel ridge from a noun's descriptions onto the backbone's own classifier weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mindgloss.core.errors import InputError
from mindgloss.core.features import Origin
from mindgloss.core.ranking import unit
from mindgloss.core.ridge import RidgeSolver
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.descriptions import dense_views, shared_ancestry
from mindgloss.zeroshot.model import ZeroShotModel
from mindgloss.zeroshot.params import KernelParams
from mindgloss.zeroshot.seen import SeenClasses


class Kernel(ZeroShotModel):
    params: KernelParams

    @classmethod
    def fit(
        cls, params: KernelParams, pictures: SeenClasses, lexicon: Lexicon, work: Path | None = None
    ) -> tuple["Kernel", list[dict[str, float]]]:
        if not (params.classifier_weight or params.picture_weight):
            raise InputError("one of classifier_weight and picture_weight must be above 0")
        centre = _powered(pictures.sample, params.power).mean(0) * params.centre
        model = cls(params, [], pictures.origin, lexicon.vectors.fingerprint, {"centre": centre}, pictures.wnids)
        targets: dict[str, np.ndarray] = {}
        if params.classifier_weight:
            wnids, weights = _classifier(pictures.origin)
            targets = dict(zip(wnids, params.classifier_weight * unit(weights - weights.mean(0)), strict=True))
        for number, wnid in enumerate(pictures.wnids if params.picture_weight else []):
            mean = model.view(pictures.sample[pictures.sample_class == number]).mean(0)
            targets[wnid] = unit(targets.get(wnid, 0) + params.picture_weight * unit(mean))
        model.seen = list(targets)
        nouns = lexicon.dictionary.lookup(model.seen, "seen classes")
        model.arrays |= {f"view{n}": view for n, (_, view) in enumerate(dense_views(nouns, lexicon, params))}

        # Kernel ridge is ridge on the kernel's square root.
        kernel = model._kernel(nouns, lexicon).astype(np.float64)
        values, axes = np.linalg.eigh(kernel)
        inverse_root = axes[:, values > 1e-6] / np.sqrt(values[values > 1e-6])
        y = np.stack(list(targets.values()))
        fit = RidgeSolver(kernel @ inverse_root, [params.penalty]).fit(y)
        model.arrays["kernel_mean"] = kernel.mean(0).astype(np.float32)
        model.arrays["dual"] = (inverse_root @ fit.basis @ fit.weights).astype(np.float32)
        return model, [{"epoch": 1, "loss": float(fit.errors.sum())}]

    def _kernel(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        """(nouns, seen): exp(sharpness * (cosine - 1)) between the nouns' views, weighted and joined.

        A view that knows nothing of a noun is left out of that noun's vector.
        """
        seen = lexicon.dictionary.lookup(self.seen)
        own_length = self.params.ancestor_weight * np.array([[bool(noun.parents)] for noun in nouns], np.float32)
        their_length = np.full(len(seen), self.params.ancestor_weight, np.float32)
        products = own_length * shared_ancestry(nouns, seen, lexicon.dictionary)
        for number, (weight, view) in enumerate(dense_views(nouns, lexicon, self.params)):
            known = self.arrays[f"view{number}"]
            own, theirs = (unit(rows - known.mean(0)) * rows.any(1, keepdims=True) for rows in (view, known))
            products += weight * own @ theirs.T
            own_length += weight * own.any(1, keepdims=True)
            their_length += weight * theirs.any(1)
        return np.exp(self.params.sharpness * (products / np.sqrt(own_length * their_length).clip(1e-9) - 1))

    def _prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        prototypes = unit((self._kernel(nouns, lexicon) - self.arrays["kernel_mean"]) @ self.arrays["dual"])
        prototypes[np.isin([noun.wnid for noun in nouns], self.seen)] *= self.params.seen_scale
        return prototypes[None]

    def view(self, features: np.ndarray) -> np.ndarray:
        return unit(_powered(features, self.params.power) - self.arrays["centre"])

    def scores(self, features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        return self.view(features) @ prototypes.T


def _classifier(origin: Origin) -> tuple[list[str], np.ndarray]:
    from mindgloss.vision.backbones import backbone_of  # scoring starts faster without timm

    return backbone_of(origin).classifier()


def _powered(features: np.ndarray, power: float) -> np.ndarray:
    return np.sign(features) * np.abs(features) ** power
