"""Files that appear whole or not at all."""

import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from mindgloss.core.errors import InputError, blaming, listed

FORMAT = 1  # of everything that mindgloss stores, unless the file's own module says otherwise
NEWEST_FORMAT = 2
POINTERS = (b"version https://git-lfs", b"/annex/objects/", b".git/annex/objects/")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a name beside `path` to write a file or a folder to; it becomes `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".partial-{path.name}")
    remove(draft)
    try:
        with blaming(path, SafetensorError):  # its way to tell of a full disk
            yield draft
        if draft.is_dir():
            remove(path)
        draft.replace(path)
    finally:
        remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def downloaded(path: Path) -> Path:
    """Refuse a missing file, and the stubs that git-annex and Git LFS leave in a file's place."""
    if not path.exists() and not path.is_symlink():
        raise InputError(f"{path}: no such file or folder")
    small = path.is_file() and path.stat().st_size < 512
    if not path.exists() or (small and any(mark in path.read_bytes() for mark in POINTERS)):
        raise InputError(f"{path}: only a link or pointer; its content was not downloaded")
    return path


def refuse_linked_folders(root: Path) -> None:
    """DVC does not look behind a link inside a dependency, so changes there would go unnoticed."""
    for folder, names, _ in os.walk(root):
        if links := [name for name in names if Path(folder, name).is_symlink() and not name.startswith(".")]:
            raise InputError(
                f"{folder}: DVC cannot see changes behind the linked folders {listed(links)}; "
                "link their files instead, as `cp -rs` does"
            )


def check_format(version: object, path: Path) -> None:
    if version not in range(1, NEWEST_FORMAT + 1):
        raise InputError(f"{path}: stored in format {version}, but this mindgloss reads formats up to {NEWEST_FORMAT}")


def write_json(value: object, path: Path) -> None:
    with atomic(path) as draft:
        text = json.dumps(value, indent=1, allow_nan=False, ensure_ascii=False)
        draft.write_text(text + "\n", encoding="utf-8", newline="\n")


def parse_json(data: bytes, source: object) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(merged := dict(pairs)) < len(pairs):
            repeated = [key for key, n in Counter(key for key, _ in pairs).items() if n > 1]
            raise InputError(f"{source}: {len(repeated)} repeated keys: {listed(repeated)}")
        return merged

    with blaming(f"{source}: not valid JSON", ValueError, RecursionError):
        return json.loads(data, object_pairs_hook=unique)


def read_json(path: Path) -> Any:
    return parse_json(downloaded(path).read_bytes(), path)


def digest(*values: object) -> str:
    """A short name for work that is determined by `values`."""
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with downloaded(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
