"""A text encoder in the place of a zero-shot model, so that texts are named as pictures are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindgloss.core.ranking import unit
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.texts import TextEncoder
from mindgloss.zeroshot.model import ZeroShotModel


@dataclass(kw_only=True)
class TextModel(ZeroShotModel):
    """A noun's prototype lies halfway between the vectors of its names and of its definition.

    Nothing is fitted, since nouns and stimuli go through the same encoder.
    """

    encoder: TextEncoder

    @classmethod
    def of(cls, encoder: TextEncoder) -> TextModel:
        """The model for the features that `encoder` makes."""
        return cls(encoder.params, [], encoder.origin(), "", {}, encoder=encoder)

    @property
    def width(self) -> int:
        """The length of a text's vector."""
        return self.encoder.embed(["word"]).shape[1]

    def refuse_unknown(self, nouns: Sequence[Noun], lexicon: Lexicon) -> None:
        """No noun is refused: all are WordNet's, and `lexicon` serves only as the dictionary."""

    def knows(self, nouns: Sequence[Noun], lexicon: Lexicon) -> list[bool]:
        """False where the word vectors know no word of a noun's names or definition."""
        return self._prototypes(nouns, lexicon)[0].any(1).tolist()

    def _prototypes(self, nouns: Sequence[Noun], lexicon: Lexicon) -> np.ndarray:
        names = self.encoder.embed([", ".join(noun.lemmas) for noun in nouns])
        definitions = self.encoder.embed([noun.definition for noun in nouns])
        return unit(names + definitions)[None]

    def scores(self, features: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
        """(texts, nouns) cosines."""
        return unit(features) @ prototypes.T
