"""One person's responses, in the form that every reader gives."""

import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError
from mindgloss.core.files import atomic
from mindgloss.core.tables import read_header, read_table, write_table

OPTIONAL = ["run", "wnid", "split"]  # columns of trials that are empty where a study has none


@dataclass(frozen=True)
class Recording:
    responses: np.ndarray  # (trials, voxels)
    trials: pd.DataFrame  # stimulus, run, wnid, split, repeated
    voxels: pd.DataFrame  # roi (several are joined by |), and i, j, k where there is a grid
    # `affine`, `shape` and `mni` where there is a grid; `simulated`; counts of what was left out
    notes: dict[str, Any] = field(default_factory=dict)
    anatomy: dict[str, Path] = field(default_factory=dict)  # files to draw maps on

    def tidied(self, scale: bool, only: re.Pattern[str] | None = None) -> "Recording":
        """Number the trials and voxels, and leave out the voxels that are constant or not finite."""
        trials = self.trials.reset_index(drop=True)
        trials = trials.assign(**{column: "" for column in OPTIONAL if column not in trials})
        # BOLD5000 puts rep_ before some showings of a repeated picture.
        names = trials["stimulus"].str.replace(r"(^|/)rep_([^/]+)$", r"\1\2", regex=True)
        marked = (names != trials["stimulus"]) | trials.get("repeated", False)
        trials = trials.assign(stimulus=names, repeated=names.duplicated(keep=False) | names.isin(names[marked]))
        from_name = trials["stimulus"].str.extract(r"(?:^|/)(n\d{8})_", expand=False).fillna("")
        trials["wnid"] = trials["wnid"].where(trials["wnid"] != "", from_name)
        usable = np.isfinite(self.responses).all(0) & (self.responses != self.responses[0]).any(0)
        if not usable.any():
            raise InputError(f"all {len(usable)} voxels are constant or hold NaN")
        responses = np.ascontiguousarray(self.responses[:, usable], np.float32)
        for rows in trials.groupby("run").indices.values() if scale else []:
            responses[rows] = standardised(responses[rows])
        kept = np.array([not only or bool(only.search(name)) for name in names])
        if not kept.any():
            raise InputError(f"no stimulus matches `only: {only and only.pattern}`")
        return replace(
            self,
            responses=responses if kept.all() else responses[kept],
            trials=trials.reset_index(names="trial")[kept].reset_index(drop=True),
            voxels=self.voxels.reset_index(drop=True).reset_index(names="voxel")[usable].reset_index(drop=True),
            notes=self.notes | {"voxels_read": len(usable), "voxels_left_out": int((~usable).sum())},
        )

    def regions(self) -> dict[str, np.ndarray]:
        """Each region's columns."""
        names = self.voxels["roi"].str.split("|").explode()
        return {str(name): part.index.to_numpy() for name, part in names.groupby(names) if name}

    def columns(self) -> dict[str, Any]:
        """What a stored decoder must know to take new responses."""
        return {"voxels_read": self.notes["voxels_read"], "voxels": self.voxels["voxel"].tolist()}

    def save(self, folder: Path) -> None:
        with atomic(folder) as draft:
            write_table(self.trials, draft / "trials.parquet")
            write_table(self.voxels, draft / "voxels.parquet", notes=self.notes, anatomy=list(self.anatomy))
            np.save(draft / "responses.npy", self.responses)
            for name, path in self.anatomy.items():
                shutil.copyfile(path, draft / name)

    @classmethod
    def load(cls, folder: Path) -> "Recording":
        header = read_header(folder / "voxels.parquet")
        return cls(
            np.asarray(np.load(folder / "responses.npy", mmap_mode="r")),
            read_table(folder / "trials.parquet"),
            read_table(folder / "voxels.parquet"),
            header["notes"],
            {name: folder / name for name in header["anatomy"]},
        )


def standardised(rows: np.ndarray) -> np.ndarray:
    deviation = rows.std(0)
    return (rows - rows.mean(0)) / np.where(deviation > 0, deviation, 1)


def read_matrix(path: Path) -> np.ndarray:
    """A .npy file of trials x voxels."""
    try:
        matrix = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError) as fault:
        raise InputError(f"{path}: not a whole .npy array of numbers ({fault})") from None
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu" or not matrix.size:
        raise InputError(f"{path}: expected numbers of shape (trials, voxels), got {matrix.dtype} {matrix.shape}")
    return np.asarray(matrix)


def as_trained(responses: np.ndarray, columns: dict[str, Any]) -> np.ndarray:
    """The voxels that a decoder knows, from new responses with all the voxels that were read."""
    if responses.ndim != 2 or responses.shape[1] not in (columns["voxels_read"], len(columns["voxels"])):
        raise InputError(f"expected responses of shape (trials, {columns['voxels_read']}), got {responses.shape}")
    kept = responses[:, columns["voxels"]] if responses.shape[1] == columns["voxels_read"] else responses
    if not np.isfinite(kept).all():
        raise InputError(
            f"trial {np.flatnonzero(~np.isfinite(kept).all(1))[0]} holds NaN or infinity in a voxel that is used"
        )
    return kept


def aligned(new: Recording, own: Recording) -> np.ndarray:
    """Another recording's responses at this one's voxels."""
    if any(new.notes.get(key) != own.notes.get(key) for key in ("affine", "shape", "scaled")):
        raise InputError("the new responses are on another grid than the study's, or differ in `scale`")
    keys = ["i", "j", "k"] if "affine" in own.notes else ["voxel"]
    columns = pd.MultiIndex.from_frame(new.voxels[keys]).get_indexer(pd.MultiIndex.from_frame(own.voxels[keys]))
    if (columns < 0).any():
        raise InputError(f"the new responses lack {(columns < 0).sum()} of the study's voxels; use the same mask")
    return new.responses[:, columns]
