"""Word vectors, however they were made."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError
from mindgloss.core.files import digest
from mindgloss.core.rows import as_rows, as_texts
from mindgloss.core.stored import load_model, save_model
from mindgloss.words.tokens import normalised, tokenize


class WordVectors:
    """`matrix` (words, dimensions) has a row for each of `words`, the most frequent first."""

    def __init__(self, words: Sequence[str], matrix: np.ndarray) -> None:
        self.words, self.matrix = list(words), matrix
        self.row = {word: row for row, word in enumerate(words)}

    @classmethod
    def of(cls, vectors: Any) -> WordVectors:
        """From a study's folder of vectors, a dict, a DataFrame indexed by word, or gensim's class.

        None gives vectors that know no word. `Turkey` stands in only where there is no `turkey`.
        """
        if vectors is None:
            return cls([], np.zeros((0, 1), np.float32))
        if isinstance(vectors, WordVectors):
            return vectors
        if isinstance(vectors, str | PathLike):
            return cls.load(Path(vectors))
        if isinstance(vectors, pd.DataFrame):
            words, values = vectors.index, vectors
        elif isinstance(vectors, Mapping):
            words, values = list(vectors), list(vectors.values())
        elif hasattr(vectors, "index_to_key"):
            words, values = vectors.index_to_key, vectors.vectors
        else:
            raise InputError("vectors: expected a folder, a dict, a DataFrame or gensim's KeyedVectors")
        rows: dict[str, int] = {}
        for row, spelling in enumerate(as_texts(words, "the words of vectors")):
            word = normalised(spelling).lower()
            if tokenize(word) == [word] and (word not in rows or word == spelling):
                rows[word] = row
        return cls(list(rows), as_rows(values, "vectors")[list(rows.values())])

    @classmethod
    def load(cls, folder: Path) -> WordVectors:
        """The vectors that `save` wrote."""
        header, arrays = load_model(folder)
        return cls(header["words"], arrays["vectors"])

    def save(self, folder: Path) -> None:
        """Write the words and their vectors as a model's folder."""
        save_model(folder, {"words": self.words}, {"vectors": self.matrix})

    @property
    def fingerprint(self) -> str:
        """Tells two trainings apart: their vectors share no axes."""
        return digest(self.matrix.shape, self.matrix[:: max(1, len(self.matrix) // 64)].tolist())

    def rows(self, text: str) -> list[int]:
        """The rows of the text's words; unknown words are left out."""
        return [self.row[word] for word in tokenize(text) if word in self.row]

    def mean(self, text: str) -> np.ndarray:
        """Zero if no word is known."""
        rows = self.rows(text)
        return self.matrix[rows].sum(0) / max(len(rows), 1)
