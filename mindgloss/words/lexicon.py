"""Everything that is known of words, loaded when first asked for."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mindgloss.core.files import FORMAT
from mindgloss.core.tables import write_table
from mindgloss.words.dictionary import Dictionary
from mindgloss.words.vectors import WordVectors


@dataclass
class Lexicon:
    """WordNet's nouns and a set of word vectors."""

    dictionary_path: Path | None = None  # by default, the copy in the user's cache
    vectors_source: Any = None  # whatever `WordVectors.of` takes
    cache: Path | None = None  # for sentence vectors

    @cached_property
    def dictionary(self) -> Dictionary:
        """WordNet 3.0's nouns."""
        if self.dictionary_path is None:
            return _users_dictionary(user_cache() / "wordnet.parquet")
        return Dictionary.load(self.dictionary_path)

    @cached_property
    def vectors(self) -> WordVectors:
        """The word vectors; without a source, they know no word."""
        return WordVectors.of(self.vectors_source)


def user_cache() -> Path:
    """The folder for what is made once for each user. It is safe to delete."""
    import pooch

    return pooch.os_cache("mindgloss") / f"format-{FORMAT}"


@cache
def _users_dictionary(path: Path) -> Dictionary:
    if not path.exists():
        from mindgloss.words.wordnet import read_wordnet  # NLTK is slow to import

        write_table(read_wordnet(), path)
    return Dictionary.load(path)
