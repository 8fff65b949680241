"""The report's figures: a row for each thing compared, and a point for each person."""

import io
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mindgloss.core.tsv import write_tsv

MOST_ROWS = 25  # in a figure; its table of numbers has them all
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]  # Okabe and Ito's
INK, GREY = "#1c2530", "#8a94a0"
STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,  # a name with dollar signs stays text
    "pdf.fonttype": 42,  # so that a journal can edit the text
    "svg.hashsalt": "mindgloss",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
}


def _draw_beside(axes: Any, scores: pd.DataFrame) -> None:
    """Chance, the shuffled control and the ceilings; a group's where there is one."""
    source = scores[scores["group"] != ""] if (scores["group"] != "").any() else scores
    rows = source.groupby("y")[["chance", "shuffled", "ceiling", "ceiling_lower"]].mean()
    if rows["chance"].notna().any():
        axes.axvline(rows["chance"].mean(), color=GREY, linestyle="--", linewidth=1, label="chance")
    if rows["shuffled"].notna().any():
        axes.plot(rows["shuffled"], rows.index, "x", color=GREY, markersize=4, label="shuffled")
    for column, label, line in [("ceiling", "noise ceiling", "-"), ("ceiling_lower", "ceiling's lower bound", ":")]:
        known = rows[column].dropna()
        if len(known):
            axes.vlines(known, known.index - 0.4, known.index + 0.4, "#7a5c00", line, linewidth=2, label=label)


def _draw_scores(axes: Any, scores: pd.DataFrame) -> None:
    """People are points. Intervals are the groups', or without a group each person's own."""
    people = scores[scores["group"] == ""].groupby("recording", sort=False)
    groups = scores[scores["group"] != ""].groupby("group", sort=False)
    offsets = np.linspace(-0.3, 0.3, len(people) + len(groups) + 2)[1:-1]
    for number, (name, own) in enumerate(people):
        is_named = len(people) <= len(COLOURS)
        colour, y = COLOURS[number if is_named else 0], own["y"] + offsets[number]
        label = name if is_named else None if number else "a person"
        axes.plot(own["value"], y, "o", color=colour, markersize=4.5, label=label, clip_on=False, zorder=3)
        if not len(groups):
            axes.hlines(y, own["low"], own["high"], colour, linewidth=1.2)
    for number, (name, own) in enumerate(groups):
        y, marker = own["y"] + offsets[len(people) + number], "Ds^v"[number % 4]
        axes.plot(own["value"], y, marker, color=INK, markersize=5, label=f"mean of {name}", clip_on=False, zorder=4)
        axes.hlines(y, own["low"], own["high"], INK, linewidth=1.2)


def write_figure(scores: pd.DataFrame, title: str, axis: str, stem: Path) -> bytes:
    """Write `stem` as .svg, .pdf and .tsv, and give the SVG.

    scores: rows of `score_frame`, with the column `row` that says where each is drawn.
    """
    write_tsv(scores.dropna(axis=1, how="all"), stem.with_name(f"{stem.name}.tsv"))
    labels = scores["row"].unique().tolist()
    if len(labels) > MOST_ROWS:
        title += f" (the first {MOST_ROWS} of {len(labels)})"
    if scores["generated_data"].any():
        title += "\nGenerated or simulated data"
    labels = labels[:MOST_ROWS]
    scores = scores.assign(y=pd.Index(labels).get_indexer(scores["row"])).query("y >= 0")
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(5, 1.5 + 0.3 * len(labels)), layout="constrained")
        axes = figure.subplots()
        _draw_scores(axes, scores)
        _draw_beside(axes, scores)
        axes.set(xlabel=axis, yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.5, -0.5))
        axes.tick_params(axis="y", length=0)
        axes.grid(axis="y", color="#eef1f3")
        axes.set_axisbelow(True)
        figure.suptitle(title, x=0.01, ha="left", fontsize=10, wrap=True)
        if axes.get_legend_handles_labels()[1]:
            figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=8)
        figure.savefig(stem.with_name(f"{stem.name}.pdf"), metadata={"CreationDate": None})
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
    stem.with_name(f"{stem.name}.svg").write_bytes(svg.getvalue())
    return svg.getvalue()
