"""Settings of word vectors."""

from pathlib import Path
from typing import Literal, Self

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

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


class TextEncoderParams(Schema):
    """What turns a stimulus's text into features."""

    model: str | None = None  # a sentence-transformers model
    vectors: str | None = None  # or a name in words.word2vec or words.pretrained

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if bool(self.model) == bool(self.vectors):
            raise ValueError("give either `model` or `vectors`")
        return self
