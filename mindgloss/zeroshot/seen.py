"""The seen classes' pictures, reduced in one pass to what training needs."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mindgloss.core.errors import InputError, listed
from mindgloss.core.features import Origin, feature_blocks, origin_of
from mindgloss.core.progress import track
from mindgloss.core.stored import load_model, save_model

SAMPLE = 20  # pictures kept of each class


@dataclass(frozen=True)
class SeenClasses:
    """Each class's mean features and size, and its first `SAMPLE` pictures."""

    wnids: list[str]  # or "NAME: DEFINITION", for a class of the user's own
    origin: Origin
    means: np.ndarray  # (classes, width)
    sizes: np.ndarray  # (classes,)
    sample: np.ndarray  # (pictures, width)
    sample_class: np.ndarray  # (pictures,)

    @classmethod
    def of(cls, index: pd.DataFrame, features: Path | pd.DataFrame) -> SeenClasses:
        """index: the `id` and `label` of each picture. A file of features is read a block at a time."""
        label, wnids = pd.factorize(index["label"], sort=True)
        ids = pd.Index(index["id"].to_numpy(object), dtype=object)
        sampled = index.groupby("label").cumcount().to_numpy() < SAMPLE
        found = np.zeros(len(index), bool)
        sums, sample, sample_class = np.zeros(()), [], []
        for block_ids, block in track(feature_blocks(features), "Averaging classes"):
            rows = ids.get_indexer(block_ids)
            block, rows = block[rows >= 0], rows[rows >= 0]
            members = (np.ones(len(rows), np.float32), (label[rows], np.arange(len(rows))))
            sums = sums + csr_array(members, shape=(len(wnids), len(rows))) @ block
            sample.append(block[sampled[rows]])
            sample_class.append(label[rows][sampled[rows]])
            found[rows] = True
        if not found.all():
            raise InputError(f"{features}: no features for {(~found).sum()} pictures: {listed(ids[~found])}")
        sizes = np.bincount(label)
        means = (sums / sizes[:, None]).astype(np.float32)
        return cls(list(wnids), origin_of(features), means, sizes, np.concatenate(sample), np.concatenate(sample_class))

    def save(self, folder: Path) -> None:
        """Write them as a model's folder."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        save_model(folder, {"wnids": self.wnids, "origin": self.origin}, arrays)

    @classmethod
    def load(cls, folder: Path) -> SeenClasses:
        """The classes that `save` wrote."""
        header, arrays = load_model(folder)
        return cls(header["wnids"], header["origin"], **arrays)
