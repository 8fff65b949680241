"""The nouns to choose among: those the user lists or defines, or else WordNet's familiar concrete ones."""

from collections import Counter
from collections.abc import Iterable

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


def listed_nouns(entries: Iterable[str], dictionary: Dictionary) -> list[Noun]:
    """Each entry is a word, or starts with a wnid. The sense taken of an ambiguous word is told."""
    nouns, unknown = {}, []
    for entry in entries:
        wnid = WNID.match(entry.lower())
        senses = [dictionary.nouns[wnid[0]]] if wnid and wnid[0] in dictionary.nouns else dictionary.senses(entry)
        if not senses:
            unknown += [] if entry.lower() in HEADINGS else [entry]
            continue
        nouns[senses[0].wnid] = senses[0]
        if len(senses) > 1:
            others = "".join(f"\n    {noun.wnid}  {noun.definition}" for noun in senses[1:6])
            console.print(
                f"{entry}: taken as {senses[0].wnid}, {senses[0].definition}. For another sense, list its id:{others}"
            )
    if unknown:
        raise InputError(
            f"{len(unknown)} entries are not nouns of WordNet 3.0: {listed(unknown, 100)}. "
            'Use the singular, or define one: --define "NAME: DEFINITION"'
        )
    return list(nouns.values())


def defined_noun(text: str) -> Noun:
    name, _, definition = (part.strip() for part in text.partition(":"))
    if not (name and definition):
        raise InputError(f'a definition has the form "NAME: DEFINITION", not {text!r}')
    return Noun("", [name], definition)
