"""A study joined to its pictures' features and dealt into folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.brain.recording import Recording
from mindgloss.brain.splits import Fold, SplitParams, make_folds, shuffled_within_runs
from mindgloss.core.features import feature_table, layers_of, origin_of, read_features, write_features
from mindgloss.core.stimuli import pictures_of
from mindgloss.core.tables import read_header, read_table, write_table


def write_design(
    recording: Recording, split: SplitParams, index: pd.DataFrame, features: Sequence[Path], folder: Path
) -> None:
    """`folds.parquet`, `stimuli.parquet`, and under each feature table's name the stimuli's mean features."""
    hashes = dict(zip(index["id"], index["hash"], strict=True))
    pictures = pictures_of(recording.trials["stimulus"].unique(), list(hashes))
    # Copies of one picture are one stimulus, or they could fall on both sides of a split.
    first: dict[frozenset[str], str] = {}
    same_as = {name: first.setdefault(frozenset(hashes[id] for id in ids), name) for name, ids in pictures.items()}
    sizes = np.array([len(members) for members in pictures.values()])
    members = [id for group in pictures.values() for id in group]
    for path in features:
        layers = {
            layer: np.add.reduceat(read_features(path, members, layer), sizes.cumsum() - sizes) / sizes[:, None]
            for layer in layers_of(path)
        }
        write_features([feature_table(list(pictures), layers)], folder / "features" / path.name, origin_of(path))
    stimuli = {"stimulus": list(pictures), "pictures": list(pictures.values()), "same_as": list(same_as.values())}
    write_table(pd.DataFrame(stimuli), folder / "stimuli.parquet")
    method, folds = make_folds(recording.trials.assign(stimulus=recording.trials["stimulus"].map(same_as)), split)
    rows = [(n, role, row) for n, fold in enumerate(folds) for role, part in fold._asdict().items() for row in part]
    table = pd.DataFrame(rows, columns=["fold", "role", "row"])
    write_table(table, folder / "folds.parquet", method=method, average_repeats=split.average_repeats)


@dataclass(frozen=True)
class Design:
    responses: np.ndarray
    trials: pd.DataFrame
    folds: list[Fold]
    method: str
    average_repeats: bool = False

    @classmethod
    def load(cls, recording: Recording, folder: Path) -> "Design":
        folds = [
            Fold(*(part["row"][part["role"] == role].to_numpy() for role in Fold._fields))
            for _, part in read_table(folder / "folds.parquet").groupby("fold")
        ]
        trials = recording.trials.merge(read_table(folder / "stimuli.parquet"), "left", "stimulus")
        trials["stimulus"] = trials.pop("same_as")
        return cls(recording.responses, trials, folds, **read_header(folder / "folds.parquet"))

    def shuffled(self, seed: int) -> "Design":
        """Responses trade places within runs: the same as permuting the stimuli, but the folds stay whole."""
        return replace(self, responses=self.responses[shuffled_within_runs(self.trials["run"], seed)])

    def tested(self, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
        """The fold's test rows and their responses; with repeats averaged, each picture's first row."""
        if not self.average_repeats:
            return fold.test, self.responses[fold.test]
        stimuli = self.trials.iloc[fold.test].groupby("stimulus", sort=False)
        repeats = [fold.test[rows] for rows in stimuli.indices.values()]
        return np.array([rows[0] for rows in repeats]), np.stack([self.responses[rows].mean(0) for rows in repeats])
