"""What `mindgloss init --brain` chooses: the recordings' names, stimuli and splits, and why."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mindgloss.brain.splits import SMALL_STUDY, SplitParams, make_folds
from mindgloss.core.errors import InputError
from mindgloss.core.stimuli import pictures_of
from mindgloss.datasets.discovery import Found, discover, key_of
from mindgloss.study.layout import RAW
from mindgloss.vision.sources import Source
from mindgloss.words.texts import text_index

MANY_TRIALS = 300


@dataclass
class Plan:
    """A study of recordings alone. Entries are as params.yaml holds them, under their names."""

    pictures: dict[str, dict[str, Any]] = field(default_factory=dict)
    of_pictures: dict[str, dict[str, Any]] = field(default_factory=dict)
    of_texts: dict[str, dict[str, Any]] = field(default_factory=dict)
    with_nouns: list[str] = field(default_factory=list)  # recordings of texts that can be named
    links: dict[str, Path] = field(default_factory=dict)  # what each entry of data/raw leads to
    # For an entry whose target holds much else, the only folders in it that are read.
    parts: dict[str, set[Path]] = field(default_factory=dict)
    reasons: dict[str, list[str]] = field(default_factory=dict)  # for each recording
    slow_null: bool = False  # some recording has many trials, and is refitted in every fold

    @property
    def group(self) -> list[str]:
        """Everyone, unless no two recordings have stimuli of one kind."""
        return list(self.reasons) if max(len(self.of_pictures), len(self.of_texts)) > 1 else []

    def linked(self, path: Path, name: str) -> str:
        """`path` as the study will name it. Unless a link holds it, it gets one called `name`."""
        for link, target in self.links.items():
            read = self.parts.get(link, {target})
            if path == target or any(path.is_relative_to(folder) for folder in read):
                return (RAW / link / path.relative_to(target)).as_posix()
        # An archive is known by its ending.
        ending = "" if path.is_dir() else "".join(path.suffixes)
        link = _unused(name, [link.removesuffix(ending) for link in self.links]) + ending
        self.links[link] = path
        return (RAW / link).as_posix()

    def picture_set(self, source: Path, name: str) -> str:
        """The name of the set of pictures in `source`, which recordings may share."""
        entry = {"path": self.linked(source, "stimuli")}
        for known, other in self.pictures.items():
            if other == entry:
                return known
        name = f"{name}_stimuli" if self.pictures else "stimuli"
        name = _unused(name, [*self.pictures, *self.reasons])
        self.pictures[name] = entry
        return name


def plan_study(paths: Sequence[Path], pictures: Path | None = None) -> Plan:
    """The plan for every recording at `paths`. `pictures` serves those that hold none."""
    plan, named = Plan(), _named(paths)
    for name, found in named.items():
        plan.reasons[name] = list(found.reasons)
    beside = list(dict.fromkeys(found.pictures for found in named.values() if found.pictures))
    homes = {name: _link_recording(plan, found) for name, found in named.items()}
    for name, found in named.items():
        entry: dict[str, Any] = {"read": found.read | {"path": homes[name]}}
        plan.slow_null |= MANY_TRIALS < len(found.trials) < SMALL_STUDY
        plan.reasons[name].append(_split_reason(found))
        if found.texts and not (pictures and _shows(found, pictures)):
            text_index(found.trials, name)  # refuses a stimulus with two texts
            plan.of_texts[name] = entry
            if found.trials["wnid"][found.trials["wnid"] != ""].nunique() > 1:
                plan.with_nouns.append(name)
        else:
            source = found.pictures or _borrowed(found, pictures, beside, plan.reasons[name])
            pictures_of(found.trials["stimulus"].unique(), list(Source(source).ids()))
            plan.of_pictures[name] = {"pictures": plan.picture_set(source, name), **entry}
    return plan


def _unused(name: str, taken: Collection[str]) -> str:
    """`name`, numbered if need be. Some file systems take two letter cases for one name."""
    folded = {other.lower() for other in taken}
    choice, number = name, 1
    while choice.lower() in folded:
        number += 1
        choice = f"{name}_{number}"
    return choice


def _named(paths: Sequence[Path]) -> dict[str, Found]:
    """Each recording once, under a name of its own."""
    named: dict[str, Found] = {}
    for path in paths:
        for found in discover(path):
            if all(found.read != other.read for other in named.values()):
                named[_unused(found.name, named)] = found
    return named


def _link_recording(plan: Plan, found: Found) -> str:
    """The `path` of the recording's `read`."""
    target = Path(found.read["path"])
    path = plan.linked(target, key_of(target.name))
    if found.folders and plan.links.get(Path(path).name) == target:
        plan.parts.setdefault(Path(path).name, set()).update(found.folders)
    return path


def _shows(found: Found, source: Path) -> bool:
    """Whether `source` has a picture for each of the recording's stimuli."""
    ids = list(Source(source).ids())
    try:
        return bool(pictures_of(found.trials["stimulus"].unique(), ids))
    except InputError:
        return False


def _borrowed(found: Found, given: Path | None, beside: list[Path], reasons: list[str]) -> Path:
    """The pictures of a recording that holds none: those given, or else another recording's."""
    if given:
        reasons.append(f"Its pictures are those in {given}, as --pictures says.")
        return given.resolve()
    fitting = [source for source in beside if _shows(found, source)]
    if len(fitting) != 1:
        raise InputError(
            f"{found.read['path']}: cannot tell where its pictures are. Name their folder or "
            "archive with --pictures, or give every trial a `text`"
        )
    reasons.append(f"Its pictures are taken from {fitting[0]}, which has all of its stimuli.")
    return fitting[0]


def _split_reason(found: Found) -> str:
    try:
        method, folds = make_folds(found.trials, SplitParams())
    except InputError as fault:
        raise InputError(f"{found.name}: {fault}") from None
    count = "1 fold" if len(folds) == 1 else f"{len(folds)} folds"
    if method == "crossed":
        return f"Most stimuli come back in other runs, so runs and stimuli are both held out, in {count}."
    return f"The default split holds trials out by {method}, in {count}."
