"""Fitting a decoder in each fold of a design."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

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


class Decoded(NamedTuple):
    """One fold's test trials."""

    rows: np.ndarray  # of the trials table
    features: np.ndarray  # as decoded
    centre: np.ndarray  # the training trials' mean features


def fit_decoder(design: Design, features: np.ndarray, fold: Fold, params: DecoderParams, checkpoint: Path | None) -> Decoder:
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
