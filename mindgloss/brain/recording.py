"""One person's responses, in the form that every reader gives, and new responses beside them."""

import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.cleaning import (
    columns_of_regions,
    completed_trials,
    copied,
    matching,
    usable_parts,
    zscored_within_runs,
)
from mindgloss.brain.response_range import check_in_range, response_range
from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import atomic
from mindgloss.core.tables import read_header, read_table, write_table

FEWEST_TO_SCALE = 8  # trials in a new run; fewer say too little of a voxel's mean and deviation
GRID_TOLERANCE_MM = 1e-3


@dataclass(frozen=True)
class Recording:
    """Responses in the order of acquisition, with a table of their trials and one of their voxels."""

    responses: np.ndarray  # (trials, voxels)
    # stimulus, run, wnid, split, repeated; session, onset and text where the source has them
    trials: pd.DataFrame
    # roi (several are joined by |), and any columns that give a voxel's place, such as i, j, k
    voxels: pd.DataFrame
    # `affine`, `shape` and `mni` where there is a grid; `simulated`; counts of what was left out
    notes: dict[str, Any] = field(default_factory=dict)
    anatomy: dict[str, Path] = field(default_factory=dict)  # files to draw maps on

    def tidied(self, scale: bool, only: re.Pattern[str] | None = None) -> Recording:
        """A copy that is ready for models, with float32 responses.

        1. The columns `trial` and `voxel` number the rows and columns as they were read.
        2. Voxels that are constant or not finite are left out. A NaN in a trial that `split` or
           `only` leaves out costs that trial instead.
        3. With `scale`, each voxel is z-scored within each run.
        4. Only the trials whose stimulus matches `only` are kept.
        """
        trials = completed_trials(self.trials)
        matches = matching(trials["stimulus"], only)
        in_a_split = (trials["split"] != "").to_numpy()
        wanted = matches & in_a_split if (matches & in_a_split).any() else matches
        whole, usable = usable_parts(self.responses, wanted)
        rows, columns = np.flatnonzero(matches & whole), np.flatnonzero(usable)
        if scale:
            runs = [run["trial"].to_numpy() for _, run in trials[whole].groupby("run", dropna=False)]
            responses = zscored_within_runs(self.responses, runs, rows, columns)
        else:
            responses = copied(self.responses, rows, columns)
        voxels = self.voxels.reset_index(drop=True).reset_index(names="voxel")
        counts = {
            "voxels_read": len(usable),
            "voxels_left_out": int((~usable).sum()),
            "trials_with_nan": int((matches & ~whole).sum()),
        }
        return replace(
            self,
            responses=responses,
            trials=trials.iloc[rows].reset_index(drop=True),
            voxels=voxels.iloc[columns].reset_index(drop=True),
            notes=self.notes | counts | {"scaled": scale},
        )

    def regions(self) -> dict[str, np.ndarray]:
        """The column numbers of each region."""
        return columns_of_regions(self.voxels["roi"].to_numpy(object))

    def columns(self) -> dict[str, Any]:
        """What a stored decoder must know to take new responses; see `as_trained`."""
        return {
            "voxels_read": self.notes["voxels_read"],
            "voxels": self.voxels["voxel"].tolist(),
            "scaled": self.notes.get("scaled", False),
            "response_range": response_range(self.responses),
        }

    def save(self, folder: Path) -> None:
        """Write the folder whole or not at all."""
        with atomic(folder) as draft:
            write_table(self.trials, draft / "trials.parquet")
            write_table(self.voxels, draft / "voxels.parquet", notes=self.notes, anatomy=list(self.anatomy))
            np.save(draft / "responses.npy", self.responses)
            for name, path in self.anatomy.items():
                shutil.copyfile(path, draft / name)

    @classmethod
    def load(cls, folder: Path) -> Recording:
        """Open what `save` wrote. The responses stay on disk until they are used."""
        header = read_header(folder / "voxels.parquet")
        return cls(
            read_matrix(folder / "responses.npy"),
            read_table(folder / "trials.parquet"),
            read_table(folder / "voxels.parquet"),
            header["notes"],
            {name: folder / name for name in header["anatomy"]},
        )


def read_matrix(path: Path) -> np.ndarray:
    """A .npy file of (trials, voxels), mapped into memory. A vector is a single trial."""
    try:
        matrix = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError) as fault:
        raise InputError(f"{path}: not a whole .npy array of numbers ({fault})") from None
    if matrix.ndim not in (1, 2) or matrix.dtype.kind not in "fiu" or not matrix.size:
        found = f"{matrix.dtype} {matrix.shape}"
        raise InputError(f"{path}: expected numbers of shape (trials, voxels), got {found}")
    return np.atleast_2d(np.asarray(matrix))


def as_trained(responses: np.ndarray, header: dict[str, Any]) -> np.ndarray:
    """New responses at the voxels that a decoder knows, (trials, voxels), or a refusal.

    `responses` has a column for each voxel that was read, or for each that was kept. `header`
    holds what `Recording.columns` gave at training.
    """
    responses = np.atleast_2d(responses)
    read, voxels = header["voxels_read"], header["voxels"]
    if responses.ndim != 2 or not len(responses) or responses.shape[1] not in (read, len(voxels)):
        raise InputError(f"expected responses of shape (trials, {read}), got {responses.shape}")
    if responses.dtype.kind not in "fiu":
        raise InputError(f"expected responses that are real numbers, got {responses.dtype}")
    kept = responses[:, voxels] if responses.shape[1] == read else responses
    finite = np.isfinite(kept).all(1)
    if not finite.all():
        raise InputError(f"trial {finite.argmin()} holds NaN or infinity in a voxel that is used")
    if "response_range" in header:  # models of format 1 did not record it
        check_in_range(kept, header["response_range"], header["scaled"])
    return kept


def aligned(new: Recording, own: Recording) -> np.ndarray:
    """The responses of `new` at the voxels of `own`, scaled as its own were: (trials, voxels)."""
    columns = _matching_columns(new, own)
    rows = np.arange(len(new.responses))
    is_scaled, must_be_scaled = new.notes.get("scaled", False), own.notes.get("scaled", False)
    if is_scaled and not must_be_scaled:
        raise InputError("the new responses were read with `scale`, but the study's were not")
    if is_scaled == must_be_scaled:
        return copied(new.responses, rows, columns)
    runs = [np.asarray(run) for run in new.trials.groupby("run").indices.values()]
    shortest = min(len(run) for run in runs)
    if shortest < FEWEST_TO_SCALE:
        raise InputError(
            f"the study was read with `scale`, but a run of the new responses has only {shortest} "
            f"trials, and z-scoring it takes {FEWEST_TO_SCALE}"
        )
    return zscored_within_runs(new.responses, runs, rows, columns)


def _matching_columns(new: Recording, own: Recording) -> np.ndarray:
    """For each voxel of `own`, the column of `new` at the same place."""
    places = sorted(set(own.voxels.columns) - {"voxel", "roi"})
    new_places = sorted(set(new.voxels.columns) - {"voxel", "roi"})
    if places != new_places:
        raise InputError(
            f"the new voxels are placed by {listed(new_places) or 'their order alone'}, "
            f"but the study's by {listed(places) or 'their order alone'}"
        )
    if not _same_grid(new.notes, own.notes):
        raise InputError("the new responses are on another grid than the study's")
    if not places and new.notes["voxels_read"] != own.notes["voxels_read"]:
        raise InputError(
            f"the new responses have {new.notes['voxels_read']} voxels and the study has "
            f"{own.notes['voxels_read']}; with no mask to place them, they must be the same ones"
        )
    keys = places or ["voxel"]
    wanted = pd.MultiIndex.from_frame(own.voxels[keys])
    columns = pd.MultiIndex.from_frame(new.voxels[keys]).get_indexer(wanted)
    if (columns < 0).any():
        lacking = (columns < 0).sum()
        raise InputError(f"the new responses lack {lacking} of the study's voxels; use the same mask")
    if not places and new.regions() and own.regions():
        differs = new.voxels["roi"].to_numpy()[columns] != own.voxels["roi"].to_numpy()
        if differs.any():
            raise InputError(f"{differs.sum()} of the new voxels lie in other regions than the study's")
    return columns


def _same_grid(new: dict[str, Any], own: dict[str, Any]) -> bool:
    """Whether the notes of two recordings describe one grid, or none."""
    if any(new.get(key) != own.get(key) for key in ("shape", "surface")):
        return False
    if "affine" not in new or "affine" not in own:
        return ("affine" in new) == ("affine" in own)
    return np.allclose(new["affine"], own["affine"], rtol=0, atol=GRID_TOLERANCE_MM)
