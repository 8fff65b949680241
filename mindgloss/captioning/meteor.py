"""COCO's own METEOR, which is a Java program."""

import shutil
from collections.abc import Sequence
from importlib.util import find_spec

from mindgloss.captioning.ptb import ptb_tokens
from mindgloss.core.errors import InputError


def meteor(captions: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    if not (find_spec("pycocoevalcap") and shutil.which("java")):
        raise InputError("METEOR needs Java and the `meteor` extra: pip install '.[meteor]'")
    from pycocoevalcap.meteor.meteor import Meteor

    def lines(groups: Sequence[Sequence[str]]) -> dict[int, list[str]]:
        return {i: [" ".join(ptb_tokens(text)) for text in group] for i, group in enumerate(groups)}

    return float(Meteor().compute_score(lines(references), lines([[caption] for caption in captions]))[0])
