"""Settings of word vectors."""

from pathlib import Path
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from mindgloss.core.schema import Schema


class CorpusParams(Schema):
    path: Path
    form: Literal["text", "wikipedia"] = "text"  # a paragraph a line, or a pages-articles dump


class SkipGramParams(Schema):
    corpus: str
    dimensions: PositiveInt = 300
    window: PositiveInt = 5
    negative: PositiveInt = 5
    sample: NonNegativeFloat = 1e-4
    min_count: PositiveInt = 5
    max_words: PositiveInt = 500_000  # the most frequent are kept
    epochs: PositiveInt = 5
    repeatable: bool = False  # one worker and the same vectors every time, rather than all cores
    seed: NonNegativeInt = 0


class PretrainedParams(Schema):
    path: Path
    form: Literal["word2vec_text", "word2vec_binary", "glove"]
    max_words: PositiveInt = 500_000  # the first are kept
