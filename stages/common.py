"""What every stage script needs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import typer

from mindgloss.core.errors import blaming, refusing
from mindgloss.core.files import digest, file_digest, remove, write_json
from mindgloss.core.imports import code_of
from mindgloss.core.schema import read_params, validated

PARAMS = Path("params.yaml")
CACHE = Path(".cache")  # outside DVC's outputs, which it deletes before a stage runs


def run(main: Callable[..., None]) -> None:
    app = typer.Typer(pretty_exceptions_enable=False, add_completion=False)
    app.command()(main)
    with refusing():
        app()


def setting(schema: Any, *keys: str) -> Any:
    with blaming(f"{PARAMS}: has no {'.'.join(keys)}", KeyError):
        return validated(schema, reduce(getitem, keys, read_params(PARAMS)), ".".join(keys))


def write_metrics(metrics: dict[str, Any], path: Path, simulated: bool = False) -> None:
    """DVC's tables pass over lists, so `details` keeps intervals and breakdowns out of them."""
    label = {"generated_data": True} if simulated or setting(bool, "generated_data") else {}
    write_json(label | metrics, path)


@contextmanager
def resumable(settings: object, *inputs: Path) -> Iterator[Path]:
    """A folder that outlives a kill, but no change of the settings, the inputs or the stage's code."""
    files = [file for path in inputs for file in sorted(path.rglob("*") if path.is_dir() else [path]) if file.is_file()]
    script = Path(sys.argv[0]).resolve()
    stage = CACHE / "work" / f"{script.stem}-{digest(sys.argv[1:])}"
    work = stage / digest(settings, [file_digest(file) for file in (*files, *code_of(script, script.parents[1]))])
    if not work.exists():
        remove(stage)
        work.mkdir(parents=True)
    yield work
    remove(stage)
