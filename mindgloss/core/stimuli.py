"""When two names mean the same stimulus, and which pictures a name means.

A name is first taken as it is written. Only if that finds nothing is it read more freely: in
another letter case, and then without the `rep_` that BOLD5000 puts before a repeated showing.
"""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from mindgloss.core.errors import InputError, listed

REPEAT_MARK = re.compile(r"(?<![^/\\])rep_(?=[^/\\]+$)")  # at the start of a path's last part
EXTENSION = re.compile(r"\.[a-z][a-z0-9]{2,3}$")


def unmarked(name: str) -> str:
    """`name` without the mark of a repeated showing: `coco/rep_a.jpg` gives `coco/a.jpg`."""
    return REPEAT_MARK.sub("", name)


def _spelling(name: str) -> str:
    """One spelling for names that differ only by the system that wrote them.

    macOS decomposes accents and kana, Windows writes backslashes, and spreadsheets put in
    no-break spaces.
    """
    name = re.sub(r"\s", " ", unicodedata.normalize("NFC", name)).strip()
    return name.replace("\\", "/").removeprefix("./").strip("/")


def _folded(name: str) -> str:
    """A spelling that also ignores letter case and width, so that it may join two pictures."""
    return unicodedata.normalize("NFKC", _spelling(name)).lower()


def _ends_with(path: str, ending: str) -> bool:
    return f"/{path}".endswith(f"/{ending}")


def _last_part(path: str) -> str:
    return path.rpartition("/")[2]


def same_stimuli(labels: Iterable[Any]) -> list[Any]:
    """A label for each trial, such that all showings of one stimulus have the same one.

    It is the first of their labels that has no `rep_`. Names that differ in letter case, folder or
    extension stay apart, since they may be two pictures. Labels that are not text stay as they are.

    >>> same_stimuli(["rep_a.jpg", "b.jpg", "a.jpg", "a.png"])
    ['a.jpg', 'b.jpg', 'a.jpg', 'a.png']
    """
    labels = list(labels)
    keys = [unmarked(_spelling(label)) if isinstance(label, str) else label for label in labels]
    chosen: dict[Hashable, Any] = {}
    for key, label in zip(keys, labels, strict=True):
        if not (isinstance(label, str) and REPEAT_MARK.search(label)):
            chosen.setdefault(key, label)
    return [chosen.setdefault(key, label) for key, label in zip(keys, labels, strict=True)]


def text_key(text: str) -> str:
    """What two texts share if they are one stimulus: all but letter case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


class PictureNames:
    """Finds pictures by the end of their path, with or without its extension.

    With `folders`, the end of a folder's path finds every picture below it.
    """

    def __init__(self, ids: Iterable[str], folders: bool) -> None:
        # The folded last part of a path -> each path that ends so -> the ids that it stands for.
        self.paths: dict[str, dict[str, list[str]]] = {}
        self.known: set[str] = set()
        for id in ids:
            self.known.add(id)
            paths = {id, re.sub(r"(?<=[^/])\.[^./]+$", "", id)}
            if folders:
                paths.update(id[: slash.start()] for slash in re.finditer("/", id))
            for path in paths:
                namesakes = self.paths.setdefault(_last_part(_folded(path)), {})
                namesakes.setdefault(path, []).append(id)

    def find(self, name: str) -> dict[str, list[str]]:
        """Each path that `name` may mean, with the ids of its pictures."""
        if name in self.known:
            return {name: [name]}
        for reading in (name, unmarked(name)):
            namesakes = self.paths.get(_last_part(_folded(reading)), {})
            for spell in (_spelling, _folded):
                # BIDS events may name the folder `stimuli`, which ids lack if it is the source.
                for ending in (spell(reading), spell(reading).removeprefix("stimuli/")):
                    paths = [path for path in namesakes if _ends_with(spell(path), ending)]
                    if paths:
                        return {path: namesakes[path] for path in paths}
        return {}


def pictures_of(stimuli: Iterable[str], ids: Sequence[str]) -> dict[str, list[str]]:
    """The ids of each stimulus's pictures, in the order of `ids`.

    A stimulus is the end of a picture's path, with or without the extension, or the end of a
    folder's path. One that has no picture, or could be several, is refused.
    """
    names = PictureNames(ids, folders=True)
    found = {stimulus: names.find(stimulus) for stimulus in stimuli}
    if missing := [stimulus for stimulus, paths in found.items() if not paths]:
        raise InputError(f"{len(missing)} of {len(found)} stimuli have no picture: {listed(missing)}")
    pictures = {}
    for stimulus, paths in found.items():
        # `cat/cat.jpg` lies in the folder `cat`: the widest match wins if it holds the others.
        widest = max(paths.values(), key=len)
        if any(not set(members) <= set(widest) for members in paths.values()):
            raise InputError(f"the stimulus {stimulus} could be any of {listed(sorted(paths))}")
        pictures[stimulus] = widest
    return pictures


def picture_of_each(names: Iterable[str], ids: Iterable[str], source: object, what: str) -> dict[str, str]:
    """The id of the one picture that each file name means.

    `source` and `what`, such as "captioned pictures", go into the message of a refusal.
    """
    pictures = PictureNames(ids, folders=False)
    found = {name: sorted(set().union(*pictures.find(name).values())) for name in names}
    if missing := [name for name, matches in found.items() if not matches]:
        raise InputError(f"{source}: {len(missing)} {what} are missing: {listed(missing)}")
    if several := [name for name, matches in found.items() if len(matches) > 1]:
        examples = listed(found[several[0]])
        raise InputError(f"{source}: {len(several)} names fit several pictures: {examples}")
    return {name: matches[0] for name, matches in found.items()}


def _stem_path(name: str) -> str:
    return EXTENSION.sub("", _folded(name))


def bare_name(name: str) -> str:
    """A file's name without folder, extension, letter case or mark: what other crops of it share."""
    return unmarked(_last_part(_stem_path(name)))


def namesakes_of(stimuli: Iterable[str], files: Iterable[str], source: object) -> dict[str, str]:
    """The file that each stimulus is named after, for those that have one.

    Neither list need hold whole paths, so one name must end with the other, extensions aside.
    A stimulus that fits two files, or a file that fits two different stimuli, is refused.
    """
    by_bare_name: dict[str, list[str]] = {}
    for file in files:
        by_bare_name.setdefault(bare_name(file), []).append(file)
    file_of: dict[str, str] = {}
    stimuli_of: dict[str, list[str]] = {}
    for stimulus in stimuli:
        fitting = _fitting(stimulus, by_bare_name.get(bare_name(stimulus), []))
        if len(fitting) > 1:
            raise InputError(f"{source}: more than one picture fits {stimulus}: {listed(fitting)}")
        if fitting:
            file_of[stimulus] = fitting[0]
            stimuli_of.setdefault(fitting[0], []).append(stimulus)
    for file, names in stimuli_of.items():
        longest = max((unmarked(_folded(name)) for name in names), key=len)
        for name in names:
            ending = unmarked(_folded(name))
            if not (_ends_with(longest, ending) or _ends_with(_stem_path(longest), ending)):
                raise InputError(f"{source}: more than one stimulus fits {file}: {listed(names)}")
    return file_of


def _fitting(stimulus: str, files: list[str]) -> list[str]:
    """Those of `files` that fit the most literal reading of `stimulus` that any fits."""
    if stimulus in files:
        return [stimulus]
    for reading in (stimulus, unmarked(stimulus)):
        for spell in (_spelling, _folded, _stem_path):
            name = spell(reading)
            found = [file for file in files if _ends_with(name, spell(file)) or _ends_with(spell(file), name)]
            if found:
                return found
    return []
