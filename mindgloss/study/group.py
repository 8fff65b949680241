"""A group's results, from the files that its people's stages wrote."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.analysis.ceilings import encoding_ceilings, similarity_ceilings
from mindgloss.analysis.group_maps import write_group_map
from mindgloss.analysis.groups import score_group
from mindgloss.analysis.tidy import main_measure
from mindgloss.brain.design_files import load_design
from mindgloss.brain.recording import Recording
from mindgloss.core.errors import InputError
from mindgloss.core.files import read_json
from mindgloss.core.tables import read_header, read_table, write_table
from mindgloss.study.results import Result, group_results
from mindgloss.study.settings import Settings


class Group:
    """The entry `name` of `brain.groups`, in the study `root`."""

    def __init__(self, root: Path, settings: Settings, name: str) -> None:
        self.root, self.settings = root, settings
        self.results = {result: own for result, own in group_results(settings).items() if result.group == name}
        self._from_others = cache(self._encoding_ceilings)  # the same for every feature space

    def scores(self, maps: Path) -> Iterator[tuple[str, dict[str, Any], bool]]:
        """Each metrics file's path in the group's folder, its content, and whether it is simulated.

        The folder `maps` gets a table of the people, and a map for each feature space.
        """
        people = dict.fromkeys(own.recording for members in self.results.values() for own in members)
        if not people:
            raise InputError("params.yaml: brain.groups: no two people of a group have a result in common")
        write_table(pd.DataFrame({"person": list(people)}), maps / "people.parquet")
        for result, members in self.results.items():
            metrics = {own.recording: read_json(self.root / f"metrics/{own.name}.json") for own in members}
            if any(own[main_measure(own)] is None for own in metrics.values()):
                scores = next(own for own in metrics.values() if own[main_measure(own)] is None)
            else:
                scores = score_group(metrics, {own.recording: self._null(own) for own in members})
            if result.kind == "encode":
                self._add_to_encoding(scores, members, maps / result.space)
            elif result.kind == "similarity":
                self._add_to_similarity(scores, members)
            simulated = any(own.get("generated_data") for own in metrics.values())
            yield f"{result._replace(group='').name}.json", scores, simulated

    def _null(self, result: Result) -> np.ndarray:
        return np.array(read_header(self.root / f"data/results/{result.name}.parquet")["null"])

    def _recordings(self, people: tuple[str, ...]) -> list[Recording]:
        return [Recording.load(self.root / "data/responses" / person) for person in people]

    def _encoding_ceilings(self, people: tuple[str, ...]) -> dict[str, float]:
        recordings = self._recordings(people)
        folders = [self.root / "data/designs" / person for person in people]
        designs = list(map(load_design, recordings, folders, strict=True))
        return encoding_ceilings(designs, [recording.voxels["roi"].to_numpy(object) for recording in recordings])

    def _add_to_encoding(self, scores: dict[str, Any], members: list[Result], folder: Path) -> None:
        people, encode = tuple(own.recording for own in members), self.settings.encode
        ceilings = self._from_others(people)
        for entry in scores["details"]:
            if entry["measure"] == "r_mean":
                entry["ceiling_lower"] = ceilings.get(entry["region"])
        voxels = [read_table(self.root / f"data/voxels/{own.recording}/{own.space}.parquet") for own in members]
        entry = write_group_map(self._recordings(people), voxels, encode.settings.fdr, encode.pictures, folder)
        scores["details"].append(entry)

    def _add_to_similarity(self, scores: dict[str, Any], members: list[Result]) -> None:
        files = [self.root / f"data/results/distances/{own.recording}/{own.space}.parquet" for own in members]
        bounds = similarity_ceilings([read_table(file) for file in files])
        for entry in scores["details"]:
            if entry.get("region") in bounds:
                entry["ceiling_lower"], entry["ceiling"] = bounds[entry["region"]]
