"""A design's folder: the folds, each stimulus's pictures, and their mean features."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.brain.design import Design
from mindgloss.brain.recording import Recording
from mindgloss.brain.runs import noise_gap
from mindgloss.brain.splits import Fold, SplitParams, make_folds
from mindgloss.core.features import feature_table, layers_of, origin_of, read_features, write_features
from mindgloss.core.stimuli import pictures_of
from mindgloss.core.tables import read_header, read_table, write_table


def write_design(
    recording: Recording, split: SplitParams, index: pd.DataFrame, features: Sequence[Path], folder: Path
) -> None:
    """Write `folds.parquet`, `stimuli.parquet`, and in `features/` a table for each of `features`."""
    hashes = dict(zip(index["id"], index["hash"], strict=True))
    pictures = pictures_of(recording.trials["stimulus"].unique(), list(hashes))
    for path in features:
        _write_mean_features(path, pictures, folder / "features" / path.name)

    # Copies of one picture are one stimulus, or they could fall on both sides of a split.
    first_with: dict[frozenset[str], str] = {}
    same_as = {}
    for name, ids in pictures.items():
        same_as[name] = first_with.setdefault(frozenset(hashes[id] for id in ids), name)
    stimuli = {"stimulus": list(pictures), "pictures": list(pictures.values()), "same_as": list(same_as.values())}
    write_table(pd.DataFrame(stimuli), folder / "stimuli.parquet")

    trials = recording.trials.assign(stimulus=recording.trials["stimulus"].map(same_as))
    method, folds = make_folds(trials, split, noise_gap(recording.responses))
    roles = [
        (number, role, row)
        for number, fold in enumerate(folds)
        for role, rows in fold._asdict().items()
        for row in rows
    ]
    table = pd.DataFrame(roles, columns=["fold", "role", "row"])
    write_table(table, folder / "folds.parquet", method=method, average_repeats=split.average_repeats)


def _write_mean_features(source: Path, pictures: dict[str, list[str]], path: Path) -> None:
    sizes = np.array([len(ids) for ids in pictures.values()])
    members = [id for ids in pictures.values() for id in ids]
    layers = {}
    for layer in layers_of(source):
        sums = np.add.reduceat(read_features(source, members, layer), sizes.cumsum() - sizes)
        layers[layer] = sums / sizes[:, None]
    write_features([feature_table(list(pictures), layers)], path, origin_of(source))


def load_design(recording: Recording, folder: Path) -> Design:
    """The design that `write_design` wrote for this recording."""
    folds = [
        Fold(*(part["row"][part["role"] == role].to_numpy() for role in Fold._fields))
        for _, part in read_table(folder / "folds.parquet").groupby("fold")
    ]
    trials = recording.trials.merge(read_table(folder / "stimuli.parquet"), "left", "stimulus")
    trials["stimulus"] = trials.pop("same_as")
    return Design.of_folds(recording.responses, trials, folds, **read_header(folder / "folds.parquet"))


def trial_features(design: Design, path: Path) -> dict[str, np.ndarray]:
    """Each feature space of a design's table, with a row for each trial."""
    return {layer: read_features(path, design.trials["stimulus"], layer) for layer in layers_of(path)}
