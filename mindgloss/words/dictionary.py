"""Looking nouns up, by wnid or by word."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

from mindgloss.core.errors import InputError, listed
from mindgloss.core.tables import read_header
from mindgloss.words.tokens import tokenize

WNID = re.compile(r"n\d{8}")
CONCRETE = {"animal", "artifact", "body", "food", "object", "plant"}  # WordNet's lexicographer files


class Noun(NamedTuple):
    """One sense of a noun: a WordNet synset, or a class that the user defines."""

    wnid: str  # empty for a class that the user defines
    lemmas: Sequence[str]
    definition: str
    parents: Sequence[str] = ()
    senses: Sequence[int] = ()  # which sense of each lemma this is, from 1
    uses: Sequence[int] = ()  # how often each lemma had this sense in WordNet's tagged texts
    topic: str = ""
    proper: bool = False

    @property
    def name(self) -> str:
        """The first lemma."""
        return self.lemmas[0]

    @property
    def key(self) -> str:
        """What a model remembers it by: the wnid, or else "NAME: DEFINITION"."""
        return self.wnid or f"{self.name}: {self.definition}"


def _key(word: str) -> str:
    """`hot_air_balloon` finds `hot-air balloon`."""
    return " ".join(tokenize(word))


class Dictionary:
    """WordNet's nouns; `nouns` holds each under its wnid."""

    def __init__(self, nouns: Iterable[Noun]) -> None:
        self.nouns = {noun.wnid: noun for noun in nouns}

    @classmethod
    def load(cls, path: Path) -> Dictionary:
        """From the table that `read_wordnet` makes."""
        read_header(path)
        columns = pq.ParquetFile(path).read(list(Noun._fields)).to_pydict()
        return cls(map(Noun, *columns.values(), strict=True))

    def lookup(self, wnids: Iterable[str], source: object = "classes") -> list[Noun]:
        """The noun of each wnid. Unknown ones are refused together, in the name of `source`."""
        wnids = list(wnids)
        if unknown := sorted({wnid for wnid in wnids if wnid not in self.nouns}):
            raise InputError(f"{source}: {len(unknown)} ids are not in WordNet 3.0: {listed(unknown, len(unknown))}")
        return [self.nouns[wnid] for wnid in wnids]

    def ancestors(self, noun: Noun) -> dict[str, int]:
        """Each ancestor's wnid with the fewest steps up to it."""
        found: dict[str, int] = {}
        level, steps = list(noun.parents), 1
        while level:
            found |= dict.fromkeys(level, steps)
            level = [parent for wnid in level for parent in self.nouns[wnid].parents if parent not in found]
            steps += 1
        return found

    @cached_property
    def children(self) -> dict[str, list[Noun]]:
        """The nouns directly below each wnid that has any."""
        children: dict[str, list[Noun]] = {}
        for noun in self.nouns.values():
            for parent in noun.parents:
                children.setdefault(parent, []).append(noun)
        return children

    @cached_property
    def _senses(self) -> dict[str, list[tuple[Noun, int]]]:
        senses: dict[str, list[tuple[Noun, int]]] = {}
        for noun in self.nouns.values():
            for place, lemma in enumerate(noun.lemmas):
                senses.setdefault(_key(lemma), []).append((noun, place))
        return senses

    def senses(self, word: str) -> list[Noun]:
        """A word's senses, the likeliest for a picture first.

        Where no use was counted, WordNet's own order is arbitrary: its first `turtle` is a turtleneck.
        """

        def unlikeliness(sense: tuple[Noun, int]) -> tuple[bool, int, bool, int]:
            noun, place = sense
            return not is_concrete(noun), -noun.uses[place], place > 0, noun.senses[place]

        return list({n.wnid: n for n, _ in sorted(self._senses.get(_key(word), []), key=unlikeliness)}.values())


def is_concrete(noun: Noun) -> bool:
    """Whether it is a kind of thing that a picture can show."""
    return noun.topic in CONCRETE and not noun.proper
