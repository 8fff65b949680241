"""The nouns to choose among: those the user lists or defines, or else WordNet's familiar concrete ones."""

from collections import Counter
from collections.abc import Iterable, Sequence

from mindgloss.core.errors import InputError, listed
from mindgloss.core.progress import console
from mindgloss.words.dictionary import WNID, Dictionary, Noun, is_concrete
from mindgloss.words.tokens import tokenize

PHYSICAL_ENTITY = "n00001930"
MOST_DESCENDANTS = 250  # `animal` and `device` name no picture well
HEADINGS = {"wnid", "wnids", "synset", "synsets"}


def familiar_nouns(dictionary: Dictionary) -> list[str]:
    """Concrete nouns that are a usual sense of a word which other definitions use."""
    phrases: Counter[tuple[str, ...]] = Counter()
    for noun in dictionary.nouns.values():
        words = [word.removesuffix("s") for word in tokenize(noun.definition)]
        phrases.update([*zip(words), *zip(words, words[1:], strict=False)])
    ancestors = {noun.wnid: dictionary.ancestors(noun) for noun in dictionary.nouns.values() if is_concrete(noun)}
    descendants = Counter(wnid for line in ancestors.values() for wnid in line)

    def familiar(noun: Noun) -> bool:
        used = phrases[tuple(word.removesuffix("s") for word in tokenize(noun.name))]
        return noun in dictionary.senses(noun.name)[: 2 if used >= 10 else 1] and used >= 1

    return [
        wnid
        for wnid, line in ancestors.items()
        if PHYSICAL_ENTITY in line and descendants[wnid] <= MOST_DESCENDANTS and familiar(dictionary.nouns[wnid])
    ]


def chosen_nouns(among: str | Iterable[str] | None, define: str | Iterable[str], dictionary: Dictionary) -> list[Noun]:
    """The listed nouns, then the defined ones. One string is one word, or one definition."""
    definitions = [define] if isinstance(define, str) else define
    nouns = [] if among is None else listed_nouns(among, dictionary)
    nouns += [defined_noun(text) for text in definitions]
    if among is not None and not nouns:
        raise InputError("the list of classes is empty")
    return nouns


def listed_nouns(entries: str | Iterable[str], dictionary: Dictionary) -> list[Noun]:
    """The distinct nouns of a list, which may have a heading. One string is one entry."""
    entries = [entries] if isinstance(entries, str) else entries
    wanted = [entry for entry in entries if entry.lower() not in HEADINGS]
    return list({noun.key: noun for noun in noun_of_each(wanted, dictionary)}.values())


def noun_of_each(entries: Sequence[str], dictionary: Dictionary) -> list[Noun]:
    """Each entry starts with a wnid, is a word, or has the form "NAME: DEFINITION"."""
    nouns = {entry: _meant(entry, dictionary) for entry in dict.fromkeys(entries)}
    if unknown := [entry for entry, noun in nouns.items() if noun is None]:
        raise InputError(
            f"{len(unknown)} entries are not nouns of WordNet 3.0: {listed(unknown, 100)}. "
            'Use the singular, or define one as "NAME: DEFINITION"'
        )
    return [noun for entry in entries if (noun := nouns[entry])]


def _meant(entry: str, dictionary: Dictionary) -> Noun | None:
    """The sense that is taken of an ambiguous word is told, with the others."""
    if wnid := WNID.match(entry.lower()):
        return dictionary.nouns.get(wnid[0])
    if ":" in entry:
        return defined_noun(entry)
    senses = dictionary.senses(entry)
    if len(senses) > 1:
        others = "".join(f"\n    {noun.wnid}  {noun.definition}" for noun in senses[1:6])
        taken = f"{senses[0].wnid}, {senses[0].definition}"
        console.print(f"{entry}: taken as {taken}. For another sense, list its id:{others}")
    return senses[0] if senses else None


def nouns_by_key(keys: Iterable[str], dictionary: Dictionary, source: str = "classes") -> list[Noun]:
    """The inverse of `Noun.key`."""
    keys = list(keys)
    dictionary.lookup((key for key in keys if ":" not in key), source)  # refuses all unknown ids
    return [defined_noun(key) if ":" in key else dictionary.nouns[key] for key in keys]


def defined_noun(text: str) -> Noun:
    """A class of the user's own, from "NAME: DEFINITION"."""
    name, _, definition = (part.strip() for part in text.partition(":"))
    if not (name and definition):
        raise InputError(f'a definition has the form "NAME: DEFINITION", not {text!r}')
    return Noun("", [name], definition)
