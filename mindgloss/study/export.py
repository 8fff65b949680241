"""`mindgloss export`: scores, predictions and weights in forms that other tools open."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import ONLY_SPACE
from mindgloss.brain.decoded import Predictions
from mindgloss.brain.decoder import BrainDecoder
from mindgloss.brain.decoders.layers import Layers
from mindgloss.brain.encoder import VoxelEncoder
from mindgloss.brain.recording import Recording
from mindgloss.brain.spaces import has_places, write_values
from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import atomic
from mindgloss.core.stored import load_model
from mindgloss.core.tables import read_table
from mindgloss.core.tsv import write_tsv
from mindgloss.study.results import Result, group_results, own_results, score_frame
from mindgloss.study.settings import Settings
from mindgloss.study.staleness import require_current

FORMS = ("parquet", "tsv", "image")
PARTS = ("scores", "predictions", "weights")
MOST_VALUES = 2**31  # in one image, outside the mask too: 8 GB
OUTSIDE_ONE = ("p", "q", "p_corrected")  # so that nothing outside the mask looks significant


class Export:
    """Writes the results of the study in `root` into `folder`, in one of `FORMS`."""

    def __init__(self, root: Path, folder: Path, form: str) -> None:
        self.data, self.folder, self.form = root / "data", folder, form

    def table(self, table: pd.DataFrame, name: str) -> None:
        """As TSV or else as Parquet."""
        path = self.folder / f"{name}.{'tsv' if self.form == 'tsv' else 'parquet'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        if self.form == "tsv":
            write_tsv(table, path)
        else:
            table.rename(columns=str).to_parquet(path, index=False)

    def _by_voxel(self, maps: np.ndarray, names: Sequence[str], recording: Recording, name: str) -> None:
        """(maps, voxels) as an image if that is asked for and can be, else with a row for each voxel."""
        if self.form != "image" or not has_places(recording):
            self.table(recording.voxels[["voxel"]].join(pd.DataFrame(maps.T, columns=names)), name)
            return
        if len(maps) * np.prod(recording.notes.get("shape", 1)) > MOST_VALUES:
            raise InputError(f"{name}: an image of {len(maps)} maps would exceed 8 GB; export it as parquet")
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_values(maps, recording, self.folder / name, names)

    def _voxel_scores(self, voxels: pd.DataFrame, recording: Recording, result: Result) -> None:
        self.table(voxels, f"{result.name}/voxels")
        for score in voxels.drop(columns=recording.voxels.columns).select_dtypes(["number", "bool"]):
            stem = self.folder / result.name / score
            write_values(voxels[score].to_numpy(), recording, stem, outside=score in OUTSIDE_ONE)

    def _recording(self, name: str) -> Recording:
        return Recording.load(self.data / "responses" / name)

    def scores(self, result: Result) -> None:
        """Each item's scores, and each voxel's."""
        self.table(read_table(self.data / f"results/{result.name}.parquet"), f"{result.name}/items")
        path = f"{result.recording}/{result.space}.parquet"
        if result.kind == "similarity":
            self.table(read_table(self.data / "results/distances" / path), f"{result.name}/distances")
        if result.kind == "encode":
            voxels = read_table(self.data / "voxels" / path).drop(columns="null")
            self._voxel_scores(voxels, self._recording(result.recording), result)

    def group_scores(self, result: Result, person: str) -> None:
        """Each voxel's scores, if the group has a map. `person` is one of its people."""
        path = self.data / "groups" / result.group / result.space / "voxels.parquet"
        if result.kind == "encode" and path.exists():
            voxels, own = read_table(path), self._recording(person)
            self._voxel_scores(voxels, replace(own, voxels=voxels[own.voxels.columns]), result)

    def predictions(self, result: Result) -> None:
        """Of the held-out trials, in the order of `items`."""
        folder, name = self.data / "models" / result.name / "predictions", f"{result.name}/predictions"
        trials = read_table(self.data / f"results/{result.name}.parquet", ["trial", "stimulus"])
        if result.kind == "encode":
            names = [f"trial_{trial}" for trial in trials["trial"]]
            self._by_voxel(load_model(folder)[1]["responses"], names, self._recording(result.recording), name)
        else:
            decoded = np.concatenate([fold.features for fold in Predictions.load(folder).folds])
            self.table(trials.join(pd.DataFrame(decoded).add_prefix("feature_")), name)

    def weights(self, result: Result) -> None:
        """For each feature space, a row or a place for each voxel."""
        recording = self._recording(result.recording)
        for space, weights in _weights(self.data / "models" / result.name, result.kind):
            names = [f"feature_{number}" for number in range(len(weights))]
            layer = "last" if space == ONLY_SPACE else space
            self._by_voxel(weights, names, recording, f"{result.name}/weights/{layer}")


def _weights(folder: Path, kind: str) -> Iterator[tuple[str, np.ndarray]]:
    """Each space's (width, voxels). Networks and plugins have no such weights."""
    if kind == "encode":
        encoder = VoxelEncoder.load(folder / "encoder")
        for number, space in enumerate(encoder.shapes_.widths):
            yield space, encoder.fit_.coefficients(number).T
        return
    decoder = BrainDecoder.load(folder / "decoder")
    mapping = decoder.fitted_.mapping
    if isinstance(mapping, Layers) and not mapping.relu:
        for space, weights in decoder.fitted_.joining.parted(mapping.as_matrix(decoder.n_features_in_)).items():
            yield space, weights.T


def export(root: Path, settings: Settings, folder: Path, form: str, parts: Sequence[str], only: str) -> list[Path]:
    """Write these `parts` of every result whose name holds `only` into a new `folder`. Gives the files."""
    for given, known in [([form], FORMS), (parts, PARTS)]:
        if unknown := set(given) - set(known):
            raise InputError(f"{listed(sorted(unknown))}: is not among {listed(known)}")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: is not empty; export to a new folder")
    groups = group_results(settings)
    results = [each for each in [*own_results(settings), *groups] if f"/{only}/".replace("//", "/") in f"/{each.name}/"]
    if not results:
        raise InputError(f"no result's name holds `{only}`")
    require_current(root, [Path("metrics")])
    controls = [name for name, decoder in settings.brain.decoders.items() if decoder.is_control]
    with atomic(folder.resolve()) as draft:
        files, scores = Export(root, draft, form), score_frame(settings, root / "metrics")
        files.table(scores[scores["result"].isin([result.name for result in results])], "scores")
        for result in results:
            has_model = result.kind in ("decode", "encode") and not result.group and result.model not in controls
            if "scores" in parts and result.group:
                files.group_scores(result, groups[result][0].recording)
            elif "scores" in parts:
                files.scores(result)
            if "predictions" in parts and has_model:
                files.predictions(result)
            if "weights" in parts and has_model:
                files.weights(result)
    return sorted(path for path in folder.rglob("*") if path.is_file())
