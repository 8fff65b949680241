"""Ours: kernel ridge from a noun's descriptions onto the backbone's own classifier weights.

1. Each seen class gets a target in the space of picture features (`class_targets`).
2. Each noun is described by several views, which a kernel compares (`Kernel.similarity`).
3. Kernel ridge maps the views to the targets (`kernel_ridge`). Its answer is a noun's prototype.
4. A picture's score for a noun is the cosine between its features and that prototype.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mindgloss.core.errors import InputError
from mindgloss.core.features import Origin
from mindgloss.core.ranking import unit
from mindgloss.core.ridge import RidgeSolver
from mindgloss.words.candidates import nouns_by_key
from mindgloss.words.dictionary import Dictionary, Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.descriptions import dense_views, is_described, shared_ancestry
from mindgloss.zeroshot.model import ZeroShotModel
from mindgloss.zeroshot.params import KernelParams
from mindgloss.zeroshot.seen import SeenClasses


class Kernel(ZeroShotModel):
    """Its arrays are `centre`, `kernel_mean`, `dual` and the seen classes' `view0`, `view1`, ..."""

    params: KernelParams

    @classmethod
    def fit(
        cls, params: KernelParams, pictures: SeenClasses, lexicon: Lexicon, work: Path | None = None
    ) -> tuple[Kernel, list[dict[str, float]]]:
        """The model, and its loss as a history of one epoch. It is too quick to need `work`."""
        if not (params.classifier_weight or params.picture_weight):
            raise InputError("one of classifier_weight and picture_weight must be above 0")
        centre = powered(pictures.sample, params.power).mean(0)
        if not params.centre:
            centre = np.zeros_like(centre)
        targets = class_targets(pictures, centre, params)
        nouns = nouns_by_key(targets, lexicon.dictionary, "seen classes")
        views = dense_views(nouns, lexicon, params)
        arrays = {"centre": centre} | {f"view{number}": view for number, view in enumerate(views)}
        fingerprint = lexicon.vectors.fingerprint
        model = cls(params, list(targets), pictures.origin, fingerprint, arrays, pictures.wnids)

        kernel = model.similarity(nouns, views, lexicon.dictionary).astype(np.float64)
        if np.ptp(kernel) < 1e-6:
            raise InputError("no view tells the seen classes apart; give `sentences` or `vectors`")
        dual, loss = kernel_ridge(kernel, np.stack(list(targets.values())), params.penalty)
        model.arrays["kernel_mean"] = kernel.mean(0).astype(np.float32)
        model.arrays["dual"] = dual.astype(np.float32)
        return model, [{"epoch": 1, "loss": loss}]

    @property
    def width(self) -> int:
        return len(self.arrays["centre"])

    def similarity(self, nouns: Sequence[Noun], views: list[np.ndarray], dictionary: Dictionary) -> np.ndarray:
        """The kernel, (nouns, seen): exp(sharpness * (cosine - 1)). `views` are the `dense_views`.

        The cosine is between two nouns' joined views, each centred on the seen classes and scaled
        to a squared length of its weight. A view that knows nothing of a noun is left out of it.
        """
        params = self.params
        seen = nouns_by_key(self.seen, dictionary)
        own_energy = params.ancestor_weight * _has_ancestors(nouns)  # squared lengths so far
        seen_energy = params.ancestor_weight * _has_ancestors(seen)
        products = own_energy[:, None] * shared_ancestry(nouns, seen, dictionary)
        weights = [*(view.weight for view in params.sentences), params.word_weight]
        for number, (weight, view) in enumerate(zip(weights, views, strict=True)):
            seen_view = self.arrays[f"view{number}"]
            own = _directions(view, seen_view.mean(0))
            theirs = _directions(seen_view, seen_view.mean(0))
            products += weight * own @ theirs.T
            own_energy += weight * own.any(1)
            seen_energy += weight * theirs.any(1)
        cosines = products / np.sqrt(np.outer(own_energy, seen_energy)).clip(min=1e-9)
        return np.exp(params.sharpness * (cosines - 1))

    def _prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        kernel = self.similarity(nouns, dense_views(nouns, lexicon, self.params), lexicon.dictionary)
        prototypes = unit((kernel - self.arrays["kernel_mean"]) @ self.arrays["dual"])
        seen = set(self.seen)
        prototypes[[noun.key in seen for noun in nouns]] *= self.params.seen_scale
        return prototypes[None]

    def knows(self, nouns: Sequence[Noun], lexicon: Lexicon) -> list[bool]:
        return [is_described(noun, lexicon, self.params) for noun in nouns]

    def view(self, features: np.ndarray) -> np.ndarray:
        return unit(powered(features, self.params.power) - self.arrays["centre"])

    def scores(self, features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        return self.view(features) @ prototypes.T


def class_targets(pictures: SeenClasses, centre: np.ndarray, params: KernelParams) -> dict[str, np.ndarray]:
    """Each class's (width,) target: its classifier weights and its mean picture, mixed."""
    targets = {}
    if params.classifier_weight:
        for wnid, direction in classifier_directions(pictures.origin, len(centre)).items():
            targets[wnid] = params.classifier_weight * direction
    if params.picture_weight:
        directions = unit(powered(pictures.sample, params.power) - centre)
        for number, key in enumerate(pictures.wnids):
            mean = unit(directions[pictures.sample_class == number].mean(0))
            targets[key] = unit(targets.get(key, 0) + params.picture_weight * mean)
    return targets


def classifier_directions(origin: Origin, width: int) -> dict[str, np.ndarray]:
    """Each ILSVRC2012 class's weights in the backbone's classifier, less their mean, of length 1."""
    from mindgloss.vision.backbones import backbone_of  # scoring starts faster without timm

    wnids, weights = backbone_of(origin).classifier()
    if weights.shape[1] != width:
        raise InputError(f"features: has {width} columns, but {origin['name']} makes {weights.shape[1]}")
    return dict(zip(wnids, unit(weights - weights.mean(0)), strict=True))


def kernel_ridge(kernel: np.ndarray, targets: np.ndarray, penalty: float) -> tuple[np.ndarray, float]:
    """The (seen, width) dual coefficients for a (seen, seen) kernel, and the cross-validated loss.

    Kernel ridge is ridge on the kernel's square root.
    """
    values, axes = np.linalg.eigh(kernel)
    kept = values > 1e-6
    inverse_root = axes[:, kept] / np.sqrt(values[kept])
    fit = RidgeSolver(kernel @ inverse_root, [penalty]).fit(targets)
    return inverse_root @ fit.basis @ fit.weights, float(fit.errors.sum())


def powered(features: np.ndarray, power: float) -> np.ndarray:
    """sign(x) |x| ** power. Below 1, it keeps a few large activations from deciding a cosine."""
    return np.sign(features) * np.abs(features) ** power


def _has_ancestors(nouns: Sequence[Noun]) -> np.ndarray:
    return np.array([bool(noun.parents) for noun in nouns], np.float32)


def _directions(view: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """Rows of length 1 as seen from `centre`. A row of zeros stays zero."""
    return unit(view - centre) * view.any(1, keepdims=True)
