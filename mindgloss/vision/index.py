"""A picture set's index: each picture's id, content hash and label."""

import hashlib
from collections.abc import Iterable

import pandas as pd

from mindgloss.core.errors import InputError, listed
from mindgloss.core.progress import console, track
from mindgloss.vision.decoding import open_picture
from mindgloss.vision.sources import UNREADABLE, Source


def content_hash(data: bytes) -> str:
    """Tells a picture from its replacement under the same name."""
    return hashlib.sha256(data).hexdigest()[:32]


def by_folder(source: Source) -> Iterable[tuple[str, str]]:
    """Each id with its label: the name of the folder or archive that holds it."""
    return ((id, f"/{id}".split("/")[-2].removesuffix(".tar").removesuffix(".zip")) for id in source.ids())


def build_index(
    source: Source, labelled: Iterable[tuple[str, str]] | None = None, skip_bad: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The index, and with `skip_bad` what is wrong with each picture that it leaves out."""
    rows, skipped = [], []
    for id, label in track(by_folder(source) if labelled is None else labelled, "Indexing pictures"):
        try:
            if id.lower().endswith(UNREADABLE):
                raise InputError(f"{source.where(id)}: this format cannot be read; convert it to PNG")
            data = source.read(id)
            if skip_bad:
                open_picture(data, source.where(id))
            rows.append((id, content_hash(data), label))
        except InputError as fault:
            if not skip_bad:
                raise
            console.print(f"skipped {fault}")
            skipped.append(str(fault))
    if source.left_out:
        kinds = listed(f"{ending} ({count})" for ending, count in source.left_out.most_common())
        console.print(f"{source.path}: left out files that are not named as pictures: {kinds}")
    if not rows:
        raise InputError(f"{source.path}: holds no picture that can be read")
    return pd.DataFrame(rows, columns=["id", "hash", "label"]), skipped
