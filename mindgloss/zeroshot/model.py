"""What every zero-shot model is: a map from nouns to prototypes, and a way to compare pictures with them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mindgloss.core.errors import InputError, listed
from mindgloss.core.features import Origin
from mindgloss.core.stored import Arrays
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon


@dataclass
class ZeroShotModel(ABC):
    """The fitted part of a `ZeroShot`. Classes are named by `Noun.key`, which is mostly a wnid."""

    params: Any
    seen: list[str]  # the classes that it has targets for
    origin: Origin
    vectors: str  # the fingerprint of the word vectors
    arrays: Arrays
    pictured: list[str] = field(default_factory=list)  # classes whose pictures were read, if not in `seen`

    @property
    @abstractmethod
    def width(self) -> int:
        """The length of a picture's feature vector."""

    def prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        """(seeds, nouns, width): where each noun's pictures are expected to lie.

        A class that the user defined is refused if the model knows nothing of it. One of WordNet's
        is not, so that a test set is always scored whole.
        """
        self.refuse_unknown([noun for noun in nouns if not noun.wnid], lexicon)
        return self._prototypes(nouns, lexicon)

    def refuse_unknown(self, nouns: Sequence[Noun], lexicon: Lexicon) -> None:
        """Refuse the candidates whose scores would mean nothing, and another model's word vectors."""
        if lexicon.vectors.fingerprint != self.vectors:
            source = lexicon.vectors_source if isinstance(lexicon.vectors_source, Path) else "vectors"
            raise InputError(f"{source}: not the vectors that the model was made with; fit it again")
        known = self.knows(nouns, lexicon) if nouns else []
        if unknown := [noun.name for noun, knows in zip(nouns, known, strict=True) if not knows]:
            raise InputError(
                f"the model knows none of the words that it reads of {listed(unknown, 100)}; "
                "name and define each class in commoner words, in the model's language"
            )

    @abstractmethod
    def knows(self, nouns: Sequence[Noun], lexicon: Lexicon) -> list[bool]:
        """For each noun, whether anything that the model reads of it has a meaning for the model."""

    @abstractmethod
    def _prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray: ...

    def view(self, features: np.ndarray) -> np.ndarray:
        """Features in the space of the prototypes."""
        return features

    @abstractmethod
    def scores(self, features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """(pictures, nouns) for one seed's prototypes; higher is nearer. Each picture is scored alone."""

    def header(self) -> dict[str, Any]:
        """All but the arrays, as model.json holds it."""
        return {
            "params": self.params.model_dump(),
            "seen": self.seen,
            "pictured": self.pictured,
            "origin": self.origin,
            "vectors": self.vectors,
        }
