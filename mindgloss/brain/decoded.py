"""Decoded features, fold by fold, and their file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mindgloss.core.features import Origin
from mindgloss.core.stored import load_model, save_model

FORMAT = 2  # format 1 held every array of every order


class Decoded(NamedTuple):
    """One fold's test trials."""

    rows: np.ndarray  # of the trials table
    features: np.ndarray  # as decoded
    centre: np.ndarray  # the training trials' mean features


class Predictions(NamedTuple):
    """Each fold's decoded features, in the true order and in some orders of the null."""

    folds: list[Decoded]
    shuffled: list[list[Decoded]]
    origin: Origin

    def save(self, folder: Path) -> None:
        """A null that needed no refit shares the true order's features, which are written once."""
        arrays = {}
        for order, folds in enumerate([self.folds, *self.shuffled]):
            for number, fold in enumerate(folds):
                for name, values in fold._asdict().items():
                    if not order or values is not getattr(self.folds[number], name):
                        arrays[f"{order}/{number}/{name}"] = values
        header = {"format": FORMAT, "folds": len(self.folds), "shuffled": len(self.shuffled), "origin": self.origin}
        save_model(folder, header, arrays)

    @classmethod
    def load(cls, folder: Path) -> Predictions:
        """Open what `save` wrote."""
        header, arrays = load_model(folder)

        def fold(order: int, number: int) -> Decoded:
            keys = [f"{number}/{name}" for name in Decoded._fields]
            return Decoded(*(arrays.get(f"{order}/{key}", arrays[f"0/{key}"]) for key in keys))

        true, *shuffled = [
            [fold(order, number) for number in range(header["folds"])] for order in range(header["shuffled"] + 1)
        ]
        return cls(true, shuffled, header["origin"])
