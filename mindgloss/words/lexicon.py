"""Everything that is known of words, loaded when first asked for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mindgloss.words.dictionary import Dictionary
from mindgloss.words.vectors import WordVectors


@dataclass
class Lexicon:
    dictionary_path: Path
    vectors_path: Path
    cache: Path | None = None  # for sentence vectors

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary.load(self.dictionary_path)

    @cached_property
    def vectors(self) -> WordVectors:
        return WordVectors.load(self.vectors_path)
