"""Settings of picture sets."""

from pathlib import Path
from typing import Literal

from mindgloss.core.schema import Schema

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
    skip_bad: bool = False  # list unreadable pictures and leave them out, rather than stop
