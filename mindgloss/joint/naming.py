"""Brain to word: responses are decoded into a zero-shot model's space and matched with definitions.

No picture of a candidate is used.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import ONLY_SPACE
from mindgloss.brain.decoder import BrainDecoder
from mindgloss.brain.decoders.layers import Layers
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.decoding import Answer, CrossValidation
from mindgloss.brain.design import Design
from mindgloss.brain.identification import Columns, means, null_means, ranked, reported, summary, trial_table
from mindgloss.core.errors import InputError
from mindgloss.core.files import atomic
from mindgloss.core.ranking import for_correlation
from mindgloss.core.ridge import RidgeSolver, one_penalty, relative_alphas
from mindgloss.core.stored import load_model, save_model
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.model import ZeroShotModel


def fit_correction(prototypes: np.ndarray, views: np.ndarray, labels: np.ndarray) -> Layers:
    """From a noun's prototype to how the study's stimuli of it differ from that, less their mean.

    The rows are training trials. Without three named nouns, only the two means are aligned.
    """
    centre, named = views.mean(0), labels != ""
    shown = pd.DataFrame(views[named]).groupby(labels[named]).mean().to_numpy()
    x = pd.DataFrame(prototypes[named]).groupby(labels[named]).first().to_numpy()
    if len(x) < 3:
        return Layers.constant(-centre)
    fit = RidgeSolver(x, relative_alphas(x)).fit(shown - x, one_penalty)
    return Layers(np.arange(x.shape[1]), [(fit.basis, -fit.x_mean @ fit.basis), (fit.weights, fit.y_mean - centre)])


@dataclass(frozen=True)
class Namer:
    """Scores any nouns for new responses."""

    decoder: BrainDecoder  # into the space of the prototypes
    centre: np.ndarray  # the training trials' mean there
    correction: Layers

    def scores(self, responses: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """(trials, nouns) correlations."""
        corrected = prototypes + self.correction.predict(prototypes)
        return for_correlation(self.decoder.predict(responses) - self.centre) @ for_correlation(corrected).T

    def save(self, folder: Path, **notes: Any) -> None:
        """`notes` go into the model.json of the folder `decoder`."""
        header, arrays = self.correction.stored()
        with atomic(folder) as draft:
            self.decoder.save(draft / "decoder", **notes)
            save_model(draft / "correction", header, arrays | {"centre": self.centre})

    @classmethod
    def load(cls, folder: Path) -> Namer:
        """Open what `save` wrote."""
        header, arrays = load_model(folder / "correction")
        centre = arrays.get("centre", np.zeros(1, np.float32))  # format 1 had it in the decoder
        return cls(BrainDecoder.load(folder / "decoder"), centre, Layers.restored(header, arrays))


class Naming(NamedTuple):
    """The scores of naming, and the model for new responses."""

    metrics: dict[str, Any]
    items: pd.DataFrame  # a row for each test trial that has a noun
    null: np.ndarray  # the pairwise score in each order of the null
    namer: Namer


def evaluate(
    model: ZeroShotModel,
    lexicon: Lexicon,
    design: Design,
    features: np.ndarray,
    params: DecoderParams,
    work: Path | None = None,
) -> Naming:
    """Name the trials by a zero-shot model. features: (trials, width), of each trial's picture."""
    labels = design.trials["wnid"].to_numpy(object)
    views = model.view(features).astype(np.float32)
    prototypes = np.zeros_like(views)
    if (labels != "").any():
        wnids, noun = np.unique(labels[labels != ""], return_inverse=True)
        nouns = lexicon.dictionary.lookup(wnids, "the `wnid` column")
        prototypes[labels != ""] = model.prototypes(nouns, lexicon)[0][noun]
    return score_naming(design, views, prototypes, [*model.seen, *ilsvrc_wnids()], params, work)


def score_naming(
    design: Design,
    views: np.ndarray,
    prototypes: np.ndarray,
    known: list[str],
    params: DecoderParams,
    work: Path | None = None,
) -> Naming:
    """Rank each test trial's noun among the nouns of its fold's test trials.

    views: (trials, width), what is decoded. prototypes: the same shape, of each trial's noun.
    known: the nouns that are not zero-shot, besides those of a fold's training trials.
    """
    labels = design.trials["wnid"].to_numpy(object)
    candidates = [_candidates(fold.fitted, fold.test, labels, views, prototypes) for fold in design.folds]
    if all(len(names) < 2 for names, _ in candidates):
        raise InputError("naming needs test trials with two or more different nouns in the `wnid` column")
    if params.kind == "encoder":  # nouns are matched with decoded features
        params = params.model_copy(update={"kind": "whitened"})

    def judge(answer: Answer) -> Columns:
        names, vectors = candidates[answer.fold]
        rows, decoded, centre = answer.decoded
        named = (labels[rows] != "") & (len(names) > 1)
        scores = for_correlation(decoded[named] - centre) @ vectors.T
        return ranked(rows[named], scores, np.searchsorted(names, labels[rows[named]]), names)

    voxels = design.responses.shape[1]
    tested = CrossValidation(design, {ONLY_SPACE: views}, params, np.zeros(voxels, int), judge, work).run()
    trials, null = tested.true.trials, [outcome.trials for outcome in tested.null]
    metrics = summary(trials, null, tested.reason, design, labels, params.shuffle)

    is_novel = ~np.isin(labels[trials["row"]], known)
    for number, fold in enumerate(design.folds):
        is_novel &= (trials["fold"] != number) | ~np.isin(labels[trials["row"]], labels[fold.fitted])
    novel = {}
    if is_novel.any():
        novel = means({name: values[is_novel] for name, values in reported(trials, null, params.shuffle).items()})
        if null:
            novel["pairwise_shuffled"] = float(np.mean([order["pairwise"][is_novel] for order in null]))
    metrics["details"].append({"measure": "zero_shot", "trials": int(is_novel.sum()), **novel})

    rows = design.final_rows
    decoder = BrainDecoder.of(tested.decoder, params, "matrix", voxels)
    namer = Namer(decoder, views[rows].mean(0), fit_correction(prototypes[rows], views[rows], labels[rows]))
    items = trial_table(trials, design).assign(zero_shot=is_novel)
    return Naming(metrics, items, null_means(null, "pairwise"), namer)


def _candidates(
    train: np.ndarray, test: np.ndarray, labels: np.ndarray, views: np.ndarray, prototypes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A fold's held-out nouns, sorted, and their corrected prototypes, ready for correlation."""
    named = test[labels[test] != ""]
    names, first = np.unique(labels[named], return_index=True)
    if not len(names):  # `ranked` needs a column, though no trial will be scored
        return np.array([""], object), np.zeros((1, views.shape[1]), np.float32)
    vectors = prototypes[named[first]]
    correction = fit_correction(prototypes[train], views[train], labels[train])
    return names, for_correlation(vectors + correction.predict(vectors))
