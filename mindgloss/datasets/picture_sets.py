"""A picture set: its settings, and its pictures with their labels."""

from pathlib import Path
from typing import Literal

from mindgloss.core.schema import Schema
from mindgloss.datasets.imagenet import LAYOUTS, Labelled
from mindgloss.vision.index import by_folder
from mindgloss.vision.sources import Source

Layout = Literal[
    "plain",  # every picture in the source, labelled by its folder
    "ilsvrc2012_train",
    "ilsvrc2012_val",
    "ilsvrc2010_unseen_val",
    "ilsvrc2010_unseen_test",
    "kaggle_train",
    "kaggle_val",
]


class PictureSet(Schema):
    path: Path
    layout: Layout = "plain"
    only: str | None = None  # keep the pictures whose id holds this text
    skip_bad: bool = False  # list unreadable pictures and leave them out, rather than stop


def labelled(source: Source, params: PictureSet) -> Labelled:
    pictures = by_folder(source) if params.layout == "plain" else LAYOUTS[params.layout](source)
    return ((id, label) for id, label in pictures if (params.only or "") in id)
