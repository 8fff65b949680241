"""What every stage script needs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from mindgloss.core.errors import InputError, blaming, refusing
from mindgloss.core.files import digest, file_digest, remove, write_json
from mindgloss.core.plugins import plugins_of
from mindgloss.core.schema import read_params, validated
from mindgloss.study.pin import require_pin
from mindgloss.study.stamps import ENTRIES, Stamps
from mindgloss.study.watching import WITHOUT_RAW_DATA, people_read, watch

if TYPE_CHECKING:
    from mindgloss.study.settings import Settings

PARAMS = Path("params.yaml")
CACHE = Path(".cache")  # outside DVC's outputs, which it deletes before a stage runs


def run(main: Callable[..., None]) -> None:
    """Call `main` with the command line's arguments, if this mindgloss is the one that the study pins."""
    app = typer.Typer(pretty_exceptions_enable=False, add_completion=False)
    app.command()(main)
    with refusing(), plugins_of(Path()):
        require_pin(Path())
        app()


def setting(schema: Any, *keys: str) -> Any:
    """The part of params.yaml under `keys`, or its default, as a `schema`."""
    params = read_params(PARAMS)
    try:
        value = reduce(getitem, keys, params)
    except KeyError:
        with blaming(f"{PARAMS}: has no {'.'.join(keys)}", KeyError):
            value = reduce(getitem, keys, whole_settings().model_dump())
    found = validated(schema, value, ".".join(keys))
    if isinstance(getattr(found, "path", None), Path):  # raw data, which may have changed since `check`
        if not found.path.exists() and not found.path.is_symlink():
            raise InputError(f"{found.path} is missing\n{WITHOUT_RAW_DATA}")
        watch(Path(), found.path, people_read(params))
    return found


def whole_settings() -> Settings:
    """All of params.yaml, for the few stages that span several sections."""
    from mindgloss.study.settings import load_settings

    return load_settings(PARAMS)


def write_metrics(metrics: dict[str, Any], path: Path, simulated: bool = False) -> None:
    """DVC's tables pass over lists, so `details` keeps intervals and breakdowns out of them."""
    generated = simulated or validated(bool, read_params(PARAMS).get("generated_data", False), "generated_data")
    write_json(({"generated_data": True} if generated else {}) | metrics, path)


@contextmanager
def resumable(settings: object, *inputs: Path) -> Iterator[Path]:
    """A folder that outlives a kill, but no change of the settings, the inputs or the stage's stamp."""
    files = [file for path in inputs for file in sorted(path.rglob("*") if path.is_dir() else [path]) if file.is_file()]
    script, arguments = Path(sys.argv[0]).stem, sys.argv[1:]
    stamp = Stamps(Path()).text(f"{script}/{arguments[0]}" if script in ENTRIES else script)
    stage = CACHE / "work" / f"{script}-{digest(arguments)}"
    work = stage / digest(settings, stamp, [file_digest(file) for file in files])
    if not work.exists():
        remove(stage)
        work.mkdir(parents=True)
    yield work
    remove(stage)
