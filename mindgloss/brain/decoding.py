"""Fitting a decoder in each fold of a design."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mindgloss.brain.decoded import Decoded
from mindgloss.brain.decoders.base import Decoder, Training
from mindgloss.brain.decoders.linear import fit_mean, fit_ridge
from mindgloss.brain.decoders.params import DecoderParams, NetworkParams
from mindgloss.brain.decoders.whitened import fit_whitened
from mindgloss.brain.design import Design
from mindgloss.brain.splits import Fold, inner_groups
from mindgloss.core.progress import track


def _fit_network(data: Training, params: NetworkParams) -> Decoder:
    from mindgloss.brain.decoders.networks import fit_network  # the others start faster without PyTorch

    return fit_network(data, params)


DECODERS: dict[str, Callable[[Training, Any], Decoder]] = {
    "mean": fit_mean,
    "ridge": fit_ridge,
    "whitened": fit_whitened,
    "mlp": _fit_network,
    "autoencoder": _fit_network,
}


def fit_decoder(
    design: Design, features: np.ndarray, fold: Fold, params: DecoderParams, checkpoint: Path | None
) -> Decoder:
    """features: (trials, width), of each trial's stimulus."""
    rows = np.r_[fold.train, fold.val]
    groups = inner_groups(design.trials.iloc[rows])
    data = Training(design.responses[rows], features[rows], groups, np.isin(rows, fold.val), checkpoint)
    return DECODERS[params.kind](data, params)


def decode_folds(
    design: Design,
    features: np.ndarray,
    params: DecoderParams,
    work: Path | None = None,
    inspect: Callable[[Decoder, Fold], None] | None = None,
) -> list[Decoded]:
    """`work` holds the networks' checkpoints; `inspect` sees each fold's decoder before it is dropped."""
    decoded = []
    for number, fold in enumerate(track(design.folds, "Folds")):
        decoder = fit_decoder(design, features, fold, params, work and work / f"fold{number}.safetensors")
        rows, responses = design.tested(fold)
        decoded.append(Decoded(rows, decoder.predict(responses), features[np.r_[fold.train, fold.val]].mean(0)))
        if inspect:
            inspect(decoder, fold)
    return decoded


def final_rows(design: Design) -> np.ndarray:
    """What the decoder for new responses is fitted on: after cross-validation, every trial."""
    first = design.folds[0]
    return np.r_[first.train, first.val] if len(design.folds) == 1 else np.arange(len(design.trials))


def decode_all(
    design: Design,
    features: np.ndarray,
    params: DecoderParams,
    work: Path | None = None,
    inspect: Callable[[Decoder, Fold], None] | None = None,
) -> tuple[list[Decoded], list[list[Decoded]], Decoder]:
    """The folds' predictions, those of each shuffled refit, and the decoder for new responses."""
    shuffled = [
        decode_folds(design.shuffled(seed), features, params, work and work / f"shuffle{seed}")
        for seed in track(range(1, params.refits + 1), "Shuffled refits")
    ]
    own = design.shuffled(0) if params.shuffle else design
    final: list[Decoder] = []

    def keep(decoder: Decoder, fold: Fold) -> None:
        final.extend([decoder] if len(own.folds) == 1 else [])
        if inspect:
            inspect(decoder, fold)

    folds = decode_folds(own, features, params, work, keep)
    if not final:
        everything = Fold(final_rows(own), np.arange(0), np.arange(0))
        final.append(fit_decoder(own, features, everything, params, work and work / "all.safetensors"))
    return folds, shuffled, final[0]
