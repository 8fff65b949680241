"""Progress bars and notes, on standard error so that results can be piped."""

from collections.abc import Iterable, Iterator

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def track[T](items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    quiet = not console.is_terminal
    with Progress(*columns, console=console, transient=True, disable=quiet, redirect_stdout=False) as bar:
        yield from bar.track(items, total=total, description=what.replace("[", r"\["))
