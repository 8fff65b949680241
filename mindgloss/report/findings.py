"""What the report opens with: for each question a figure, and its answer in a sentence or two."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mindgloss.analysis.people import few_people
from mindgloss.core.files import read_json
from mindgloss.study.comparing import Series, Side, as_table, difference
from mindgloss.study.results import Result, score_frame
from mindgloss.study.settings import Settings

MOST_SENTENCES = 4


class View(NamedTuple):
    """One kind of figure."""

    kind: str
    measure: str
    by: str  # the column of `score_frame` that gives the rows
    title: str
    axis: str
    is_finding: bool = True  # otherwise it is folded away with the tables


PAIRWISE, MEAN_R, RHO = "Pairwise accuracy", "Mean held-out r", "Spearman's rho"
VIEWS = [
    View("decode", "pairwise", "model", "Which stimulus was shown?", PAIRWISE),
    View("decode", "pairwise", "region", "Identification from each region", PAIRWISE, False),
    View("encode", "r_mean", "region", "How well are the voxels predicted?", MEAN_R),
    View("encode", "r_mean", "layer", "Each feature space alone", MEAN_R, False),
    View("encode", "unique", "layer", "Variance that only one space explains", "Unique share of variance", False),
    View("similarity", "rho", "region", "Are similar stimuli represented alike?", RHO),
    View("similarity", "rho", "layer", "Similarity with each feature space", RHO, False),
    View("naming", "pairwise", "model", "Which noun was shown?", PAIRWISE),
    View("brain_caption", "cider", "model", "How good are captions from the brain?", "CIDEr"),
    View("zeroshot", "hit_at_1", "model", "Can unseen classes be named?", "Hit@1"),
    View("caption", "cider", "model", "How good are captions of pictures?", "CIDEr"),
]


@dataclass
class Finding:
    """A figure's numbers, with what they say."""

    view: View
    space: str
    scores: pd.DataFrame
    sentences: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Of its files."""
        return "-".join(filter(None, [self.view.kind, self.space, self.view.measure, "by", self.view.by]))

    @property
    def title(self) -> str:
        """The question, and the feature space that it was asked of."""
        return f"{self.view.title} ({self.space})" if self.space else self.view.title


def p_text(p: float) -> str:
    """As a paper would give it."""
    digits = 3 if p > 0.1 else 2
    return "p < 0.001" if p < 0.001 else f"p = {p:.{digits}g}"


def _sentence(row: Any, axis: str, metrics: dict[str, Any]) -> str:
    """One person's, group's or model's main score, with all that qualifies it."""
    who = f"{row.people} people ({row.group})" if row.group else row.recording
    text = f"{', '.join(filter(None, [who, row.model]))}: {axis} {row.value:.3f}"
    if pd.notna(row.low):
        text += f" (95% interval {row.low:.2f} to {row.high:.2f})"
    controls = [f"chance is {row.chance:.2g}"] if pd.notna(row.chance) else []
    if pd.notna(row.shuffled):
        controls.append(f"shuffled gives {row.shuffled:.3f}")
    if controls:
        text += f", where {' and '.join(controls)}"
    if pd.notna(row.p):
        text += f"; {p_text(row.p)}{' over people' if row.group else ''}"
    parts = [text]
    if "p_in_these_people" in metrics:
        alone = f"{metrics['people_significant']} of {row.people} reach p ≤ 0.05 alone"
        parts.append(f"In these people {p_text(metrics['p_in_these_people'])}, and {alone}")
    if reason := metrics.get("reason"):
        parts.append(f"There is no p-value, as {reason}")
    if row.leaks:
        parts.append("This split lets runs lie on both sides, so judge the score by `shuffled`, not by chance")
    return ". ".join(parts) + "."


class Findings:
    """Of the study in `root`."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.settings = root, settings
        self.scores = score_frame(settings, root / "metrics")
        self._side = Side(root, settings)
        self._in_a_group = {own.name for members in self._side.groups.values() for own in members}

    def _default(self, kind: str) -> str:
        """The model whose score is told, or "" for a kind that has only one."""
        s = self.settings
        models = [result.model for result in self._side.results if result.kind == kind]
        default = {"zeroshot": s.zeroshot.default, "caption": s.caption.default}.get(kind, s.brain.default)
        return default if default in models else next(iter(models), "")

    def _drawn(self, view: View, scores: pd.DataFrame) -> pd.DataFrame:
        usual = {"model": self._default(view.kind), "region": "all", "layer": "all"}
        for column in usual.keys() - {view.by}:
            scores = scores[scores[column] == usual[column]]
        drawn = scores[scores["measure"] == view.measure].assign(row=scores[view.by])
        # A caption has no chance level, so its controls get rows of their own.
        controls = scores[(scores["model"] == usual["model"]) & scores["measure"].str.match("cider_(?!over)")]
        names = controls["measure"].str.removeprefix("cider_").str.replace("_", " ") + " (control)"
        return pd.concat([drawn, controls.assign(row=names)])

    def _sentences(self, view: View, drawn: pd.DataFrame) -> list[str]:
        is_told = drawn["main"] & (drawn["model"] == self._default(view.kind)) & ~drawn["result"].isin(self._in_a_group)
        told = drawn[is_told & (drawn["region"] == "all")]
        sentences = [
            _sentence(row, view.axis, read_json(self.root / f"metrics/{row.result}.json"))
            for row in told[:MOST_SENTENCES].itertuples()
        ]
        if len(told) > MOST_SENTENCES:
            sentences.append(f"The tables below have {len(told) - MOST_SENTENCES} more.")
        return sentences

    def __iter__(self) -> Iterator[Finding]:
        for view in VIEWS:
            for space, scores in self.scores[self.scores["kind"] == view.kind].groupby("space", sort=False):
                drawn = self._drawn(view, scores)
                if view.is_finding and len(drawn):
                    yield Finding(view, str(space), drawn, self._sentences(view, drawn))
                elif drawn["row"].nunique() > 1:
                    yield Finding(view, str(space), drawn)

    def _is_rival(self, result: Result) -> bool:
        if not result.is_of_brain:
            models = self.settings.caption.models
            return result.kind == "zeroshot" or models[result.model].dataset == models[self._default("caption")].dataset
        return not self.settings.brain.decoders[result.model].is_control

    def comparisons(self) -> pd.DataFrame:
        """The default model less each other one that is no control.

        A group stands for its people, unless they are too few for it to show a difference.
        """
        large = [members for members in self._side.groups.values() if not few_people(len(members), sides=2)]
        passed_over = {own for members in large for own in members}
        rows = []
        for rival in self._side.results:
            own = rival._replace(model=self._default(rival.kind))
            if own != rival and rival not in passed_over and self._is_rival(rival):
                found = difference(self._side, Series(own), self._side, Series(rival))
                rows += [(own.name, rival.model, self._side.measure(own), *found)] if found else []
        return as_table(rows)
