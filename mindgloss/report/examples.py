"""Examples, curves and maps for the report. Examples are drawn by seed, whether right or wrong."""

import base64
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mindgloss.core.tables import read_table
from mindgloss.study.results import group_results
from mindgloss.study.settings import Settings
from mindgloss.words.dictionary import Dictionary


def data_uri(data: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


class Examples:
    """Of the study in `root`."""

    def __init__(self, settings: Settings, root: Path) -> None:
        self.settings, self.metrics, self.data = settings, root / "metrics", root / "data"
        self.results, self.indexes = self.data / "results", self.data / "index"

    @cached_property
    def nouns(self) -> dict[str, Any]:
        return Dictionary.load(self.data / "words/wordnet.parquet").nouns

    def _examples(self, table: pd.DataFrame, pictures: str) -> list[dict[str, Any]]:
        """Some of the rows whose picture, named by `id` or among `pictures`, has a preview."""
        previews = dict(read_table(self.indexes / pictures / "previews.parquet").itertuples(index=False))
        groups = table["pictures"] if "pictures" in table else ([id] for id in table["id"])
        shown = table.assign(jpeg=[next((previews[id] for id in ids if id in previews), None) for ids in groups])
        shown = shown[shown["jpeg"].notna()]
        return [row | {"preview": data_uri(row["jpeg"], "jpeg")} for row in self._drawn(shown)]

    def _text_examples(self, table: pd.DataFrame, texts: str) -> list[dict[str, Any]]:
        """Some of the rows, each with the `text` of its stimulus."""
        text_of = read_table(self.indexes / texts / "index.parquet").set_index("id")["text"]
        return [row | {"text": text_of[row["stimulus"]]} for row in self._drawn(table)]

    def _drawn(self, table: pd.DataFrame) -> list[dict[str, Any]]:
        report = self.settings.report
        drawn = table.sample(min(len(table), report.examples), random_state=report.seed)
        return drawn.to_dict("records")

    def recognised(self) -> list[dict[str, Any]]:
        s = self.settings.zeroshot
        return self._examples(read_table(self.results / f"zeroshot/{s.default}.parquet"), s.unseen)

    def hit_curves(self) -> dict[str, pd.DataFrame]:
        return {name: pd.read_csv(self.metrics / f"plots/hits/{name}.csv") for name in self.settings.zeroshot.models}

    def captioned(self) -> list[dict[str, Any]]:
        s = self.settings.caption
        return self._examples(read_table(self.results / f"caption/{s.default}.parquet"), s.models[s.default].dataset)

    def read_out(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """For each study, trials with their brain captions, their decoded nouns, or both."""
        s = self.settings
        parts = {
            "brain_caption": (s.brain_caption.references, s.brain_caption.decoders),
            "naming": (s.named(), s.naming.decoders),
        }
        for study, params in s.brain.studies.items():
            tables = [
                read_table(
                    self.results
                    / part
                    / study
                    / f"{s.brain.default if s.brain.default in decoders else decoders[0]}.parquet"
                )
                for part, (studies, decoders) in parts.items()
                if study in studies and decoders
            ]
            if tables:
                joined = tables[0].set_index("trial").combine_first(tables[-1].set_index("trial")).astype(object)
                examples = self._text_examples if study in s.texts.recordings else self._examples
                yield study, examples(joined.where(joined.notna(), None), params.pictures)

    def group_maps(self) -> Iterator[tuple[str, str]]:
        """One picture for each group and feature space, on the cortex where that can be drawn."""
        for result in group_results(self.settings):
            pictures = sorted((self.data / "groups" / result.group / result.space).glob("*.png"))
            if result.kind == "encode" and pictures:
                yield f"The group {result.group}, from {result.space}", data_uri(pictures[0].read_bytes(), "png")

    def maps(self) -> Iterator[tuple[str, str]]:
        for study, backbone in self.settings.encoded():
            for path in sorted((self.results / "maps" / study / backbone).glob("*.png")):
                yield f"{study} from {backbone}: {path.stem}", data_uri(path.read_bytes(), "png")
