"""Word vectors, however they were made."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mindgloss.core.files import digest
from mindgloss.core.stored import load_model, save_model
from mindgloss.words.tokens import tokenize


class WordVectors:
    def __init__(self, words: Sequence[str], matrix: np.ndarray) -> None:
        self.words, self.matrix = list(words), matrix
        self.row = {word: row for row, word in enumerate(words)}

    @classmethod
    def load(cls, folder: Path) -> "WordVectors":
        header, arrays = load_model(folder)
        return cls(header["words"], arrays["vectors"])

    def save(self, folder: Path) -> None:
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
