"""Which results a study's params call for, and all their scores as one table."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mindgloss.analysis.tidy import KEYS, NUMBERS, main_measure, tidy
from mindgloss.core.files import read_json
from mindgloss.study.settings import Settings


class Result(NamedTuple):
    """One metrics file. The parts that its kind lacks are empty."""

    kind: str  # zeroshot, caption, decode, naming, brain_caption, encode or similarity
    recording: str = ""
    space: str = ""
    model: str = ""
    group: str = ""

    @property
    def is_of_brain(self) -> bool:
        """Whether it belongs to a recording or a group."""
        return bool(self.recording or self.group)

    @property
    def name(self) -> str:
        """Its path under metrics/ and data/results/, without the ending."""
        parts = ["group", self.group] if self.group else []
        return "/".join(filter(None, [*parts, self.kind, self.recording, self.space, self.model]))


def own_results(s: Settings) -> Iterator[Result]:
    """Every result but those of groups."""
    yield from (Result("zeroshot", model=name) for name in s.zeroshot.models)
    yield from (Result("caption", model=name) for name in s.caption.models)
    for (recording, space), decoder in product(s.decoded(), s.brain.decoders):
        yield Result("decode", recording, space, decoder)
    for recording, decoder in product(s.brain_caption.references, s.brain_caption.decoders):
        yield Result("brain_caption", recording, model=decoder)
    for recording, decoder in product(s.named(), s.naming.decoders):
        yield Result("naming", recording, model=decoder)
    for kind, (recording, space) in product(("encode", "similarity"), s.encoded()):
        yield Result(kind, recording, space)


def group_results(s: Settings) -> dict[Result, list[Result]]:
    """Each result that two or more people of a group have, with theirs."""
    members: dict[Result, list[Result]] = {}
    for (group, people), result in product(s.brain.groups.items(), own_results(s)):
        if result.recording in people:
            members.setdefault(result._replace(recording="", group=group), []).append(result)
    return {result: theirs for result, theirs in members.items() if len(theirs) > 1}


def score_frame(s: Settings, metrics: Path) -> pd.DataFrame:
    """A row for each result, measure, region and layer. `main` marks the measure that a result is known by."""
    tables = []
    for result in [*own_results(s), *group_results(s)]:
        found = read_json(metrics / f"{result.name}.json")
        table = tidy(found).assign(result=result.name, **result._asdict())
        table["main"] = table["measure"] == main_measure(found)
        table["people"] = found.get("people", 1 if result.recording else 0)
        table["leaks"] = any(entry.get("leaks") for entry in found["details"])
        table["generated_data"] = found.get("generated_data", False)
        tables.append(table)
    columns = ["result", *Result._fields, *KEYS, *NUMBERS, "main", "people", "leaks", "generated_data"]
    return pd.concat(tables, ignore_index=True)[columns] if tables else pd.DataFrame(columns=columns)
