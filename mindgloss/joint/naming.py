"""Brain to word: responses are decoded into a zero-shot model's space and matched with nouns' definitions.

No picture of a candidate is used.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.decoded import Decoded
from mindgloss.brain.decoders.base import Decoder
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.decoding import decode_all, final_rows
from mindgloss.brain.design import Design
from mindgloss.brain.identification import Matched, match, means, ranks_of, summary, trial_table
from mindgloss.core.errors import InputError
from mindgloss.core.files import atomic
from mindgloss.core.ranking import Ranks, for_correlation
from mindgloss.core.ridge import RidgeSolver, one_penalty, relative_alphas
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.model import ZeroShotModel


def fit_correction(prototypes: np.ndarray, views: np.ndarray, labels: np.ndarray) -> Decoder:
    """From a noun's prototype to how the study's pictures of it differ from that, less their mean.

    The rows are training trials. Without three named nouns, only the two means are aligned.
    """
    centre, named = views.mean(0), labels != ""
    pictured = pd.DataFrame(views[named]).groupby(labels[named]).mean().to_numpy()
    x = pd.DataFrame(prototypes[named]).groupby(labels[named]).first().to_numpy()
    if len(x) < 3:
        return Decoder(np.arange(0), [(np.zeros((0, len(centre)), np.float32), -centre)])
    fit = RidgeSolver(x, relative_alphas(x)).fit(pictured - x, one_penalty)
    return Decoder(np.arange(x.shape[1]), [(fit.basis, -fit.x_mean @ fit.basis), (fit.weights, fit.y_mean - centre)])


@dataclass(frozen=True)
class Namer:
    decoder: Decoder  # into the zero-shot model's space, less the training mean
    correction: Decoder

    def scores(self, responses: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """(trials, nouns) correlations."""
        corrected = prototypes + self.correction.predict(prototypes)
        return for_correlation(self.decoder.predict(responses)) @ for_correlation(corrected).T

    def save(self, folder: Path, **notes: Any) -> None:
        with atomic(folder) as draft:
            self.decoder.save(draft / "decoder", **notes)
            self.correction.save(draft / "correction")

    @classmethod
    def load(cls, folder: Path) -> "Namer":
        return cls(Decoder.load(folder / "decoder"), Decoder.load(folder / "correction"))


def evaluate(
    model: ZeroShotModel,
    lexicon: Lexicon,
    design: Design,
    features: np.ndarray,
    params: DecoderParams,
    work: Path | None = None,
) -> tuple[dict[str, Any], pd.DataFrame, Namer]:
    """A test trial's noun is ranked among the nouns of its fold's test trials."""
    labels = design.trials["wnid"].to_numpy(object)
    usable = [n for n, fold in enumerate(design.folds) if len(set(labels[fold.test]) - {""}) > 1]
    if not usable:
        raise InputError("naming needs test trials with two or more different nouns in the `wnid` column")
    wnids, noun = np.unique(labels[labels != ""], return_inverse=True)
    views = model.view(features).astype(np.float32)
    prototypes = np.zeros_like(views)
    prototypes[labels != ""] = model.prototypes(lexicon.dictionary.lookup(wnids, "the `wnid` column"), lexicon)[0][noun]
    trained = [np.r_[fold.train, fold.val] for fold in design.folds]
    corrected = [prototypes + fit_correction(prototypes[r], views[r], labels[r]).predict(prototypes) for r in trained]

    def matched(folds: list[Decoded]) -> list[Matched]:
        return [match(folds[n], labels, corrected[n] + folds[n].centre) for n in usable]

    decoded, shuffled, decoder = decode_all(design, views, params, work)
    folds = matched(decoded)
    metrics = summary(folds, [ranks_of(matched(refit)) for refit in shuffled], design.trials, params.shuffle)
    known = [*model.seen, *ilsvrc_wnids()]
    novel = np.concatenate(
        [~np.isin(labels[fold.rows], [*known, *labels[trained[n]]]) for n, fold in zip(usable, folds, strict=True)]
    )
    ranks = Ranks(*(field[novel] for field in ranks_of(folds)))
    metrics["details"].append(
        {"measure": "zero_shot", "trials": int(novel.sum()), **(means(ranks) if novel.any() else {})}
    )

    rows = final_rows(design)
    *first, (weights, bias) = decoder.layers
    centred = Decoder(decoder.columns, [*first, (weights, bias - views[rows].mean(0))], decoder.relu)
    namer = Namer(centred, fit_correction(prototypes[rows], views[rows], labels[rows]))
    return metrics, trial_table(folds, design.trials).assign(zero_shot=novel), namer
