"""Results in the terminal."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console
from rich.table import Column, Table

from mindgloss.core.progress import console
from mindgloss.report.methods import credits
from mindgloss.report.scores import score_tables
from mindgloss.study.settings import Settings


def _printable(text: object) -> str:
    """A file name may hold control characters, which a terminal would obey, or letters that it cannot show."""
    escaped = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))
    return escaped.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)


def print_results(results: Iterable[dict[str, Any]], as_json: bool) -> None:
    for result in results:
        if as_json:
            print(json.dumps(result))
            continue
        print(_printable(result["id"]) if "id" in result else f"trial {result['trial']}")
        for caption in result.get("captions", []):
            print(f"  {_printable(caption)}")
        for stimulus in result.get("stimuli", []):
            print(_printable(f"  {stimulus['score']:7.3f}  {stimulus['name']}"))
        for noun in result.get("top") or result.get("nouns", []):
            print(
                _printable(f"  {noun['score']:7.3f}  {noun['name']} ({noun['wnid'] or 'yours'}): {noun['definition']}")
            )


def note_generated(settings: Settings) -> None:
    if settings.generated_data:
        console.print("This study's models learned from generated data: they are a demonstration only.")


def print_summary(settings: Settings, metrics: Path) -> None:
    out = Console(markup=False, highlight=False, width=max(Console().width, 110))
    out.print(credits(settings), style="bold")
    for scores in (table for table in score_tables(settings, metrics) if "_" not in table.part):  # no breakdowns
        table = Table(
            Column(no_wrap=True), *scores.columns, title=scores.title + scores.label, title_justify="left", min_width=70
        )
        for row in scores.rows:
            if row.kind != "paper":
                table.add_row(
                    row.name, *(cell.text for cell in row.cells), style="dim" if row.kind == "control" else ""
                )
        out.print(table)
        if scores.note:
            out.print(scores.note.strip(), style="dim")


def print_comparisons(comparisons: pd.DataFrame) -> None:
    """Two lines for each pair of results, and any notes at the end."""
    for row in comparisons.to_dict("records"):
        print(_printable(f"{row['a']} minus {row['b']}"))
        line = f"  {row['measure']} {row['first']:.3f} - {row['second']:.3f} = {row['difference']:+.3f}"
        if pd.notna(row["p"]):
            line += f" (95% interval {row['low']:+.3f} to {row['high']:+.3f}), p = {row['p']:.2g}"
            if len(comparisons) > 1:
                line += f", corrected {row['p_corrected']:.2g}"
        print(f"{line}, over {row['paired']} {row['unit']}")
    for note in filter(None, comparisons["note"].unique()):
        print(f"Note: {note}.")
