"""A design's folder: the folds, each stimulus's pictures, and their mean features."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import Spaces
from mindgloss.brain.design import Design
from mindgloss.brain.recording import Recording
from mindgloss.brain.runs import noise_gap
from mindgloss.brain.splits import Fold, SplitParams, make_folds
from mindgloss.core.features import Origin, feature_table, layers_of, origin_of, read_features, write_features
from mindgloss.core.stimuli import pictures_of
from mindgloss.core.tables import read_header, read_table, write_table


def write_design(
    recording: Recording,
    split: SplitParams,
    index: pd.DataFrame,
    features: Path,
    backbones: Sequence[str],
    folder: Path,
) -> None:
    """Write `folds.parquet`, `stimuli.parquet`, and in `features/` a table for each of `backbones`.

    `features` is the folder of the pictures' own tables.
    """
    hashes = dict(zip(index["id"], index["hash"], strict=True))
    pictures = pictures_of(recording.trials["stimulus"].unique(), list(hashes))
    for backbone in backbones:
        table = feature_table(list(pictures), mean_features(features, backbone, list(pictures.values())))
        write_features([table], folder / "features" / f"{backbone}.parquet", _origin(features, backbone))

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


def _tables(features: Path, backbone: str) -> dict[str, Path]:
    """The backbone's own table, or for a name like `resnet50+vgg16` those of its parts."""
    names = [backbone] if (features / f"{backbone}.parquet").exists() else backbone.split("+")
    return {name: features / f"{name}.parquet" for name in names}


def _origin(features: Path, backbone: str) -> Origin:
    origins = [origin_of(path) for path in _tables(features, backbone).values()]
    return origins[0] if len(origins) == 1 else {"name": backbone, "parts": origins}


def mean_features(features: Path, backbone: str, stimuli: list[list[str]]) -> Spaces:
    """Each feature space of a backbone, as the mean over each stimulus's pictures: (stimuli, width)."""
    sizes = np.array([len(ids) for ids in stimuli])
    members = [id for ids in stimuli for id in ids]
    tables, spaces = _tables(features, backbone), {}
    for name, path in tables.items():
        last, *earlier = layers_of(path)
        for layer in [*earlier, last]:
            sums = np.add.reduceat(read_features(path, members, layer), sizes.cumsum() - sizes)
            joined_name = f"{name}.{'last' if layer == last else layer}"
            spaces[layer if len(tables) == 1 else joined_name] = (sums / sizes[:, None]).astype(np.float32)
    return spaces


def load_design(recording: Recording, folder: Path) -> Design:
    """The design that `write_design` wrote for this recording."""
    folds = [
        Fold(*(part["row"][part["role"] == role].to_numpy() for role in Fold._fields))
        for _, part in read_table(folder / "folds.parquet").groupby("fold")
    ]
    trials = recording.trials.merge(read_table(folder / "stimuli.parquet"), "left", "stimulus")
    trials["stimulus"] = trials.pop("same_as")
    return Design.of_folds(recording.responses, trials, folds, **read_header(folder / "folds.parquet"))


def trial_features(design: Design, path: Path) -> Spaces:
    """Each feature space of a design's table, with a row for each trial."""
    return {layer: read_features(path, design.trials["stimulus"], layer) for layer in layers_of(path)}
