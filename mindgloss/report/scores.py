"""The metrics files as tables: each model beside its controls and the papers' figures."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, cast

from mindgloss.analysis.tidy import main_measure, tidy
from mindgloss.core.files import read_json
from mindgloss.study.results import group_results
from mindgloss.study.settings import Settings

PAPER_HITS = {  # Hit@1 and Hit@5 on ILSVRC2010's 360 classes
    "name_only": (0.115, 0.257),
    "definition_only": (0.096, 0.236),
    "simple_average": (0.130, 0.288),
    "deep_average": (0.126, 0.283),
    "attention": (0.121, 0.275),
    "lstm": (0.116, 0.262),
}
PAPER_PATTERN_R = {"mlp": (0.197, 0.068), "autoencoder": (0.352, 0.345)}  # train and test, on BOLD5000
CAPTION_KEYS = {"bleu_1": "BLEU-1", "bleu_4": "BLEU-4", "rouge_l": "ROUGE-L", "cider": "CIDEr"}
PARTS = {"weight": "Weight", "unique": "Unique variance", "shared": "Shared variance"}
RANK_KEYS = {"pairwise": "Pairwise", "top_1": "Top-1", "top_5": "Top-5"}


@dataclass
class Cell:
    value: float | int | str | None = None
    low: float | None = None
    high: float | None = None

    @property
    def text(self) -> str:
        if isinstance(self.value, float):
            return f"{self.value:.3f}"
        return "" if self.value is None else str(self.value)


@dataclass
class Row:
    name: str
    cells: list[Cell]
    kind: str = "model"  # or "best", "total", "control", "paper"


@dataclass
class Scores:
    part: str
    title: str
    columns: list[str]
    rows: list[Row] = field(default_factory=list)
    note: str = ""
    label: str = ""  # marks generated data

    def add(self, name: str, values: Iterable[Any], kind: str = "model") -> None:
        cells = [value if isinstance(value, Cell) else Cell(value) for value in values]
        self.rows.append(Row(name, cells + [Cell()] * (len(self.columns) - len(cells)), kind))

    def mark_best(self, column: str) -> None:
        """Mark the one model, of two or more, that has the highest score in `column`."""
        models = [row for row in self.rows if row.kind == "model"]
        values = [cast(float, row.cells[self.columns.index(column)].value) for row in models]
        if len(models) > 1 and values.count(max(values)) == 1:
            models[values.index(max(values))].kind = "best"


class Metrics:
    def __init__(self, path: Path) -> None:
        self.top = read_json(path)
        self.details = {entry["measure"]: entry for entry in self.top["details"]}
        self.regions = [entry for entry in self.top["details"] if entry["measure"] == "region"]
        self.label = " (generated data)" if self.top.get("generated_data") else ""

    def cells(self, keys: Iterable[str]) -> list[Cell]:
        found = [self.details.get(key) or {"value": self.top.get(key)} for key in keys]
        return [Cell(entry["value"], entry.get("low"), entry.get("high")) for entry in found]


def _cautions(found: Iterable[Metrics]) -> str:
    """Why a p-value is missing, and whether the split leaks."""
    sentences = []
    for m in found:
        if reason := m.top.get("reason"):
            sentences.append(f" Where p is missing, {reason}.")
        if m.details.get("split", {}).get("leaks"):
            sentences.append(" This split lets runs lie on both sides: judge the scores by shuffled, not by chance.")
        if "caution" in m.details:
            sentences.append(f" {m.details['caution']['text']}.")
    return "".join(dict.fromkeys(sentences))


def _p(p: float | None) -> float | str | None:
    return "< 0.001" if p is not None and p < 0.001 else p


def _kind(region: str) -> str:
    return "total" if region == "all" else "model"


def _zeroshot(s: Settings, folder: Path) -> Iterator[Scores]:
    keys = ["hit_at_1", "hit_at_5", "hit_at_10", "seen_and_unseen_hit_at_5"]
    table = Scores("zeroshot", "Zero-shot recognition", ["Hit@1", "Hit@5", "Hit@10", "Hit@5, seen classes too"])
    for name in s.zeroshot.models:
        m = Metrics(folder / f"zeroshot/{name}.json")
        table.add(name, m.cells(keys))
    table.add("shuffled", [m.details[key].get("shuffled") for key in keys], "control")
    table.add("chance", [m.details[key]["chance"] for key in keys], "control")
    for encoder in dict.fromkeys(model.encoder for model in s.zeroshot.models.values() if model.kind == "dem"):
        if encoder in PAPER_HITS:
            table.add(f"paper: {encoder}", PAPER_HITS[encoder], "paper")
    table.mark_best("Hit@1")
    size = m.details["test_set"]
    table.note = f"{size['pictures']} pictures of {size['classes']} unseen classes. The paper used ILSVRC2010's 360."
    if size["in_ilsvrc2012"]:
        table.note += f" {size['in_ilsvrc2012']} classes are in ILSVRC2012: for its backbones they are not zero-shot."
    table.label = m.label
    yield table


def _caption(s: Settings, folder: Path) -> Iterator[Scores]:
    for dataset in dict.fromkeys(model.dataset for model in s.caption.models.values()):
        table = Scores("caption", f"Captions, {dataset}", [*CAPTION_KEYS.values(), "Distinct", "Novel"])
        for name in (name for name, model in s.caption.models.items() if model.dataset == dataset):
            m = Metrics(folder / f"caption/{name}.json")
            table.add(name, m.cells([*CAPTION_KEYS, "distinct", "novel"]))
        table.mark_best("CIDEr")
        for control in ("nearest_picture", "fixed_sentence"):
            table.add(
                control.replace("_", " "),
                map(m.details[f"cider_over_{control}"]["control"].get, CAPTION_KEYS),
                "control",
            )
        table.note = (
            f"{m.details['pictures']['value']} test pictures. {m.details['stimuli_left_out']['value']} brain "
            "stimuli were kept out of training. The brain paper gives no caption score."
        )
        table.label = m.label
        yield table


def _identification(table: Scores, s: Settings, files: dict[str, Path], patterns: bool) -> dict[str, Metrics]:
    found = {name: Metrics(path) for name, path in files.items()}
    for name, m in found.items():
        control = s.brain.decoders[name].is_control
        cells = [*m.cells(RANK_KEYS), m.top.get("pairwise_shuffled"), *m.cells(["p_value"])]
        if patterns:
            cells += [m.details["pattern_r_train"]["pattern_r_mean"], *m.cells(["pattern_r"])]
        else:
            cells += [] if control else [m.details["zero_shot"].get("pairwise"), m.details["zero_shot"]["trials"]]
        table.add(name, cells, "control" if control else "model")
    table.mark_best("Pairwise")
    table.add("chance", [m.details[key]["chance"] for key in RANK_KEYS], "control")
    size = m.details["candidates"]
    table.note = f"{size['trials']} held-out trials, each among {size['value']:.0f} candidates."
    table.note, table.label = table.note + _cautions(found.values()), m.label
    return found


def _decode(s: Settings, folder: Path) -> Iterator[Scores]:
    for study, backbone in s.decoded():
        columns = [*RANK_KEYS.values(), "Pairwise, shuffled", "p", "Pattern r, train", "Pattern r, test"]
        table = Scores("decode", f"Decoding {study} into {backbone}", columns)
        found = _identification(
            table, s, {n: folder / f"decode/{study}/{backbone}/{n}.json" for n in s.brain.decoders}, True
        )
        for kind in sorted({decoder.kind for decoder in s.brain.decoders.values()} & PAPER_PATTERN_R.keys()):
            table.add(f"paper: {kind}, BOLD5000", [*[None] * 5, *PAPER_PATTERN_R[kind]], "paper")
        yield table
        if regional := {name: m.regions for name, m in found.items() if m.regions}:
            regions = Scores(
                "decode_regions",
                f"Pairwise by region, {study} into {backbone}",
                ["Voxels", *regional],
                label=table.label,
            )
            for entries in zip(*regional.values(), strict=True):
                regions.add(entries[0]["region"], [entries[0]["voxels"], *(entry["pairwise"] for entry in entries)])
            regions.add("chance", [None, *[0.5] * len(regional)], "control")
            yield regions


def _brain_caption(s: Settings, folder: Path) -> Iterator[Scores]:
    for study, decoder in product(s.brain_caption.references, s.brain_caption.decoders):
        m = Metrics(folder / f"brain_caption/{study}/{decoder}.json")
        table = Scores(
            "words",
            f"Brain to caption, {study}, {decoder}",
            [*CAPTION_KEYS.values(), "Brain's CIDEr minus this"],
            label=m.label,
        )
        table.add("from the brain", m.cells(CAPTION_KEYS))
        for key, name in {"picture": "from the picture", "shuffled": "shuffled", "mean": "mean"}.items():
            scores = map(m.details[f"cider_over_{key}"]["control"].get, CAPTION_KEYS)
            table.add(name, [*scores, *m.cells([f"cider_over_{key}"])], "control")
        yield table


def _naming(s: Settings, folder: Path) -> Iterator[Scores]:
    for study in s.named():
        columns = [*RANK_KEYS.values(), "Pairwise, shuffled", "p", "Pairwise, zero-shot nouns", "Their trials"]
        table = Scores("words", f"Brain to word, {study}", columns)
        _identification(table, s, {name: folder / f"naming/{study}/{name}.json" for name in s.naming.decoders}, False)
        yield table


def _encode(s: Settings, folder: Path) -> Iterator[Scores]:
    for study, backbone in s.encoded():
        m = Metrics(folder / f"encode/{study}/{backbone}.json")
        keys = {
            "voxels": "Voxels",
            "r_mean": "Mean r",
            "r_mean_shuffled": "Shuffled",
            "ceiling": "Ceiling",
            "significant": "Significant",
            "layer": "Heaviest layer",
        }
        keys = {key: title for key, title in keys.items() if m.regions[0][key] is not None}
        table = Scores("encode", f"Predicting {study} from {backbone}", list(keys.values()), label=m.label)
        layers = Scores(
            "encode_layers", f"Mean r by layer, {study} from {backbone}", list(m.regions[0]["by_layer"]), label=m.label
        )
        shares = Scores("encode_layers", f"Each space's part, {study} from {backbone}", list(PARTS.values()))
        for region in m.regions:
            table.add(region["region"], map(region.get, keys), _kind(region["region"]))
            layers.add(region["region"], region["by_layer"].values(), _kind(region["region"]))
        for layer in layers.columns:
            shares.add(layer, [m.regions[0].get(part, {}).get(layer) for part in PARTS])
        table.note, shares.label = _cautions([m]), m.label
        yield table
        if len(layers.columns) > 1:
            yield from [layers, shares]


def _similarity(s: Settings, folder: Path) -> Iterator[Scores]:
    for study, backbone in s.encoded():
        m = Metrics(folder / f"similarity/{study}/{backbone}.json")
        columns = ["Rho", "Shuffled", "p", "Ceiling"]
        table = Scores("similarity", f"Similarity of {study} and {backbone}", columns, [], _cautions([m]), m.label)
        for entry in (entry for entry in m.top["details"] if entry["layer"] == "all"):
            rho = Cell(entry["value"], entry["low"], entry["high"])
            table.add(entry["region"], [rho, entry["shuffled"], entry["p"], entry["ceiling"]], _kind(entry["region"]))
        yield table


def _groups(s: Settings, folder: Path) -> Iterator[Scores]:
    columns = ["Measure", "Mean", "Chance", "Shuffled", "People", "p, over people", "p, in these people"]
    for group in s.brain.groups:
        found = {
            result._replace(group="").name: Metrics(folder / f"{result.name}.json")
            for result in group_results(s)
            if result.group == group
        }
        table = Scores("group", f"The group {group}", columns, note=_cautions(found.values()))
        for name, m in found.items():
            for row in tidy(m.top).query("region == 'all' and layer == 'all'").to_dict("records"):
                if row["measure"] == main_measure(m.top):
                    beside = [None if math.isnan(row[key]) else row[key] for key in ("chance", "shuffled")]
                    tests = [m.top["people"], _p(m.top["p"]), _p(m.top.get("p_in_these_people"))]
                    table.add(name, [row["measure"], Cell(row["value"], row["low"], row["high"]), *beside, *tests])
                    table.label = table.label or m.label
        yield table


def score_tables(s: Settings, folder: Path) -> list[Scores]:
    """For the parts that are switched on."""
    parts = [
        (_zeroshot, s.zeroshot.models),
        (_caption, True),
        (_decode, s.brain.decoders),
        (_brain_caption, True),
        (_naming, s.naming.decoders),
        (_encode, True),
        (_similarity, True),
        (_groups, True),
    ]
    return [table for part, on in parts if on for table in part(s, folder)]
