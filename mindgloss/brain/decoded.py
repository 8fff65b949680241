"""Decoded features, fold by fold, and their file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mindgloss.core.features import Origin
from mindgloss.core.stored import load_model, save_model


class Decoded(NamedTuple):
    """One fold's test trials."""

    rows: np.ndarray  # of the trials table
    features: np.ndarray  # as decoded
    centre: np.ndarray  # the training trials' mean features


class Predictions(NamedTuple):
    folds: list[Decoded]
    shuffled: list[list[Decoded]]  # the same from refits on shuffled stimuli
    origin: Origin

    def save(self, folder: Path) -> None:
        arrays = {
            f"{fit}/{number}/{name}": values
            for fit, folds in enumerate([self.folds, *self.shuffled])
            for number, fold in enumerate(folds)
            for name, values in fold._asdict().items()
        }
        header = {"folds": len(self.folds), "shuffled": len(self.shuffled), "origin": self.origin}
        save_model(folder, header, arrays)

    @classmethod
    def load(cls, folder: Path) -> "Predictions":
        header, arrays = load_model(folder)
        fits = [
            [
                Decoded(*(arrays[f"{fit}/{number}/{name}"] for name in Decoded._fields))
                for number in range(header["folds"])
            ]
            for fit in range(header["shuffled"] + 1)
        ]
        return cls(fits[0], fits[1:], header["origin"])
