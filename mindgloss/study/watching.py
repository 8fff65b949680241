"""Folders of raw data, made fit for DVC to watch."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from mindgloss.core.errors import InputError
from mindgloss.core.files import atomic, refuse_linked_folders
from mindgloss.study.text_recordings import with_text_recordings

IGNORED = Path("data/.dvcignore")  # Git ignores it: each machine has fetched other files
WITHOUT_RAW_DATA = (
    "Nothing was deleted. To go on from pulled results without the raw data: dvc repro --pull --allow-missing"
)
HEADING = "# Written by mindgloss: links whose content was not downloaded, which DVC cannot hash.\n"


def dangling_links(folder: Path) -> Iterator[Path]:
    """The links below `folder` that lead nowhere, as DataLad leaves for files that were not fetched."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_symlink():
                if not Path(entry).exists():
                    yield Path(entry)
            elif entry.is_dir() and entry.name != ".git":
                yield from dangling_links(Path(entry))


def _to_ignore(link: Path, people: Collection[str] | None) -> Path:
    """A whole folder for a person whom no recording reads, which keeps the list short."""
    if people is not None:
        for folder in reversed(link.parents):
            if folder.name.startswith("sub-") and folder.name.removeprefix("sub-") not in people:
                return folder
    return link


def _pattern(path: Path) -> str:
    """A line of .dvcignore that matches this path alone."""
    text = re.sub(r"([\\*?\[\] ])", r"\\\1", path.relative_to(IGNORED.parent).as_posix())
    return "/" + text.replace("\n", "?")


def watch(root: Path, folder: Path, people: Collection[str] | None = None) -> None:
    """Refuse what DVC would overlook in `folder`, and let it pass over files that were not fetched.

    `folder` is named from the study's `root`. A reader refuses an unfetched file that it needs, so
    no result depends on one. `people` are the BIDS subjects that the study reads, if that is known.
    """
    if not (root / folder).is_dir():
        return
    refuse_linked_folders(root / folder)
    links = [link.relative_to(root / folder) for link in dangling_links(root / folder)]
    inside = Path(os.path.relpath(root / folder, root))
    if not inside.is_relative_to(IGNORED.parent):
        if links:
            raise InputError(
                f"{folder / links[0]}: its content was not downloaded, and DVC can pass over such files "
                f"only under data/; link {folder} into data/raw and name it there"
            )
        return
    file = root / IGNORED
    before = set(file.read_text("utf-8").splitlines()) if file.exists() else set()
    of_other_folders = {line for line in before if not line.startswith(_pattern(inside) + "/")}
    lines = of_other_folders | {_pattern(inside / _to_ignore(link, people)) for link in links}
    if lines != before:
        with atomic(file) as draft:
            draft.write_text(HEADING + "".join(f"{line}\n" for line in sorted(lines - {HEADING.strip()})), "utf-8")


def people_read(params: dict) -> set[str] | None:
    """The subjects that the recordings in `params` name; None if one of them names no subject."""
    recordings = with_text_recordings(params).get("brain", {}).get("studies", {}).values()
    subjects = [recording.get("read", {}).get("subject") for recording in recordings]
    if None in subjects or not subjects:
        return None
    # YAML reads 01 as the number 1, and a reader may match either spelling.
    spelt = [str(subject).removeprefix("sub-") for subject in subjects]
    return {subject.zfill(width) for subject in spelt for width in range(6)}
