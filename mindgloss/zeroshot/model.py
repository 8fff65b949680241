"""What every zero-shot model is: a map from nouns to prototypes, and a way to compare pictures with them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mindgloss.core.errors import InputError
from mindgloss.core.features import Origin
from mindgloss.core.stored import Arrays, save_model
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon


@dataclass
class ZeroShotModel(ABC):
    params: Any
    seen: list[str]  # wnids
    origin: Origin
    vectors: str  # the fingerprint of the word vectors
    arrays: Arrays
    pictured: list[str] = field(default_factory=list)  # classes whose pictures were read, if not in `seen`

    def prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        """(seeds, nouns, width)"""
        if lexicon.vectors.fingerprint != self.vectors:
            raise InputError(f"{lexicon.vectors_path}: not the vectors that the model was made with; run `dvc repro`")
        return self._prototypes(nouns, lexicon)

    @abstractmethod
    def _prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray: ...

    def view(self, features: np.ndarray) -> np.ndarray:
        """Features in the space of the prototypes."""
        return features

    @abstractmethod
    def scores(self, features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """(pictures, nouns) for one seed's prototypes; higher is nearer. Each picture is scored alone."""

    def save(self, folder: Path) -> None:
        header = {
            "params": self.params.model_dump(),
            "seen": self.seen,
            "pictured": self.pictured,
            "origin": self.origin,
            "vectors": self.vectors,
        }
        save_model(folder, header, self.arrays)
