"""Faults in the user's input, told in one line."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Something the user can mend. The message names the file, the place and the cause."""


def listed(names: Iterable[object], most: int = 10) -> str:
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


@contextmanager
def blaming(source: object, *faults: type[Exception]) -> Iterator[None]:
    """Turn a library's complaint about a file into an InputError that names the file."""
    try:
        yield
    except InputError:
        raise
    except faults as fault:
        raise InputError(f"{source}: {' '.join(str(fault).split()) or type(fault).__name__}") from fault


@contextmanager
def refusing() -> Iterator[None]:
    """End the program with one line, not a traceback, on bad input or a failing disk."""
    try:
        yield
    except (InputError, OSError) as fault:
        sys.exit(f"error: {fault}")
