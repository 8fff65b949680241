"""`mindgloss compare`: from two names to the pairs of results that they mean.

Every score has a name like a path: `decode/sub-01/vgg16/ours`, with `/PPA` after it for a region
and `/layer2` for a layer. A and B are any parts of such names, so `ours` and `ridge` compare those
decoders wherever both ran. `@REV` reads a side from a Git revision.
"""

import io
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mindgloss.analysis.paired import Difference, holm, over_items, over_people
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.study.results import Result, group_results, own_results
from mindgloss.study.settings import Settings
from mindgloss.study.staleness import require_current

MEASURES = {
    "zeroshot": "hit_at_1",
    "caption": "cider",
    "brain_caption": "cider",
    "decode": "pairwise",
    "naming": "pairwise",
    "encode": "r_mean",
    "similarity": "rho",
}
LABELS = ["trial", "first_trial", "stimulus", "id", "run", "wnid"]
COLUMNS = ["a", "b", "measure", *Difference._fields]


@dataclass(frozen=True)
class Series:
    """One score of a result, for each of its items."""

    result: Result
    part: str = ""  # a region, a layer, or layer/region

    @property
    def name(self) -> str:
        """The name by which users know it."""
        return f"{self.result.name}/{self.part}".rstrip("/")


class Side:
    """A study's results, as they stand or at a Git `revision`."""

    def __init__(self, root: Path, settings: Settings, revision: str = "", measure: str | None = None) -> None:
        self.root, self.revision, self._measure = root, revision, measure
        self.groups = group_results(settings)
        self.results = [*own_results(settings), *self.groups]
        self._tables: dict[Result, pd.DataFrame] = {}

    def measure(self, result: Result) -> str:
        """The one that was asked for, or else the result's main one."""
        return self._measure or MEASURES[result.kind]

    def table(self, result: Result) -> pd.DataFrame:
        """One person's or model's items; empty if the revision has no such result."""
        if result not in self._tables:
            self._tables[result] = self._read(f"data/results/{result.name}.parquet")
        return self._tables[result]

    def _read(self, path: str) -> pd.DataFrame:
        if not self.revision:
            return pd.read_parquet(self.root / path) if (self.root / path).exists() else pd.DataFrame()
        from dvc.api import DVCFileSystem
        from dvc.exceptions import DvcException

        files = DVCFileSystem(str(self.root), rev=self.revision)
        if not files.exists(path):
            return pd.DataFrame()
        with blaming(f"{path} at {self.revision} is neither in DVC's cache nor in a remote", DvcException, OSError):
            return pd.read_parquet(io.BytesIO(files.cat_file(path)))

    def people(self, series: Series) -> list[Series]:
        """The series itself, or for a group that of each person who has it."""
        everyone = [Series(result, series.part) for result in self.groups.get(series.result, [series.result])]
        return [own for own in everyone if self._column(own) in self.table(own.result)]

    def _column(self, series: Series) -> str:
        return f"{self.measure(series.result)}_{series.part}" if series.part else self.measure(series.result)

    def items(self, series: Series) -> pd.DataFrame:
        """The items' labels, and their `value`."""
        table = self.table(series.result)
        return table.filter(LABELS).assign(value=table[self._column(series)])

    def require_current(self, wanted: list[Series]) -> None:
        """Refuse today's results if they are stale."""
        if not self.revision:
            people = [own for series in wanted for own in self.people(series)]
            require_current(self.root, [Path(f"data/results/{own.result.name}.parquet") for own in people])

    def series(self) -> Iterator[Series]:
        """Every score that there is."""
        for result in self.results:
            prefix = f"{self.measure(result)}_"
            columns = [name for own in self.groups.get(result, [result]) for name in self.table(own)]
            parts = dict.fromkeys(name.removeprefix(prefix) for name in columns if name.startswith(prefix))
            for series in (Series(result, part) for part in ["", *parts]):
                if len(self.people(series)) > bool(result.group):
                    yield series


def _is_revision(root: Path, text: str) -> bool:
    command = ["git", "rev-parse", "--quiet", "--verify", "--end-of-options", f"{text}^{{commit}}"]
    return subprocess.run(command, cwd=root, capture_output=True).returncode == 0


def _parsed(text: str, root: Path, known: set[str]) -> tuple[str, str]:
    """The name and the revision in `NAME`, `NAME@REV`, `REV` or `workspace`."""
    name, at, revision = text.partition("@")
    name = name.strip("/").removeprefix("metrics/").removesuffix(".json")
    if not at and not any(f"/{name}/" in f"/{each}/" for each in known):
        if text != "workspace" and not _is_revision(root, text):
            results = listed(sorted(each for each in known if each.count("/") < 4), 12) or "none"
            raise InputError(f"`{text}` is no part of a result's name and no Git revision; the results are {results}")
        name, revision = "", text
    if revision in ("", "workspace"):
        return name, ""
    if not _is_revision(root, revision):
        raise InputError(f"`{revision}` is no Git revision of this study")
    return name, revision


def _partner(series: Series, first: str, second: str) -> str | None:
    """The name that `second` makes of this series, if `first` means it.

    A region or a layer is meant only by a name that ends with it, and both together by one that ends with both.
    """
    name = f"/{series.name}/"
    if not first:
        return None if series.part else series.name
    if f"/{first}/" not in name or (series.part and not f"/{first}".endswith(f"/{series.part}")):
        return None
    before, _, after = name.rpartition(f"/{first}/")
    return f"{before}/{second}/{after}".strip("/")


def difference(one: Side, first: Series, other: Side, second: Series) -> Difference | None:
    """Of two series. None for groups that have fewer than two people in common."""
    if not first.result.group and not second.result.group:
        return over_items(one.items(first), other.items(second))
    theirs = {own.result.recording: own for own in other.people(second)}
    pairs = [(own, theirs[own.result.recording]) for own in one.people(first) if own.result.recording in theirs]
    people = [over_items(one.items(a), other.items(b)) for a, b in pairs]
    return over_people(people) if len(people) > 1 else None


def as_table(rows: list[tuple]) -> pd.DataFrame:
    """Rows of `COLUMNS`, with p corrected for their number."""
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"low": float, "high": float, "p": float})
    table.insert(COLUMNS.index("p") + 1, "p_corrected", holm(table["p"].to_numpy()))
    return table


def compare(root: Path, settings: Settings, a: str, b: str, measure: str | None = None) -> pd.DataFrame:
    """A less B, with a row for each pair of results that the two names mean.

    Controls are left out unless they are named.
    """
    today = Side(root, settings)
    known = {result.name for result in today.results} | {series.name for series in today.series()}
    (first, first_revision), (second, second_revision) = (_parsed(text, root, known) for text in (a, b))
    first, second = first or second, second or first
    one, other = Side(root, settings, first_revision, measure), Side(root, settings, second_revision, measure)
    partners = {series.name: series for series in other.series()}
    pairs = [(own, partners[name]) for own in one.series() if (name := _partner(own, first, second)) in partners]
    controls = {name for name, decoder in settings.brain.decoders.items() if decoder.is_control}
    unnamed = controls - {*first.split("/"), *second.split("/")}
    pairs = [(own, theirs) for own, theirs in pairs if not (own.result.is_of_brain and own.result.model in unnamed)]
    one.require_current([own for own, _ in pairs])
    other.require_current([theirs for _, theirs in pairs])
    rows = []
    for own, theirs in pairs:
        if one.measure(own.result) != other.measure(theirs.result):
            raise InputError(f"{own.name} and {theirs.name} have different measures")
        if found := difference(one, own, other, theirs):
            names = [f"{series.name}@{side.revision}".rstrip("@") for side, series in ((one, own), (other, theirs))]
            rows.append((*names, one.measure(own.result), *found))
    if not rows:
        wanted = f" and have `{measure}` for each item" if measure else ""
        raise InputError(f"no two results differ only by `{a}` and `{b}`{wanted}")
    return as_table(rows)
