"""Ways to describe a noun as a vector, for our model's kernel."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from mindgloss.core.ranking import unit
from mindgloss.words.dictionary import Dictionary, Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.sentences import embed
from mindgloss.words.vectors import WordVectors
from mindgloss.zeroshot.params import KernelParams

COMMON_WORDS = 20_000


def _definition(noun: Noun, dictionary: Dictionary) -> str:
    return f"{', '.join(noun.lemmas)}: {noun.definition}"


def _name(noun: Noun, dictionary: Dictionary) -> str:
    kind = dictionary.nouns[noun.parents[0]].name if noun.parents else noun.definition
    return f"a photo of a {noun.name}, a kind of {kind}"


def _family(noun: Noun, dictionary: Dictionary) -> str:
    above = ", ".join(ancestor.name for ancestor in dictionary.lookup(list(dictionary.ancestors(noun))[:3]))
    below = ", ".join(child.name for child in dictionary.children.get(noun.wnid, [])[:6])
    return f"{', '.join(noun.lemmas)}{above and f' ({above})'}: {noun.definition}{below and f'; such as {below}'}"


TEXTS: dict[str, Callable[[Noun, Dictionary], str]] = {"definition": _definition, "name": _name, "family": _family}


def _name_vectors(nouns: Sequence[Noun], vectors: WordVectors) -> np.ndarray:
    centre = vectors.matrix[:COMMON_WORDS].mean(0)
    return np.stack([unit(unit(vectors.matrix[vectors.rows(" ".join(n.lemmas))] - centre).sum(0)) for n in nouns])


def dense_views(nouns: Sequence[Noun], lexicon: Lexicon, params: KernelParams) -> list[tuple[float, np.ndarray]]:
    """Each view's weight and its (nouns, dimensions) vectors; a zero row means that the view knows nothing."""
    views = [
        (
            view.weight,
            embed([TEXTS[view.text](noun, lexicon.dictionary) for noun in nouns], view.encoder, lexicon.cache),
        )
        for view in params.sentences
    ]
    return [*views, (params.word_weight, _name_vectors(nouns, lexicon.vectors))]


def shared_ancestry(nouns: Sequence[Noun], seen: Sequence[Noun], dictionary: Dictionary) -> np.ndarray:
    """(nouns, seen): the cosine between two nouns' sets of ancestors, themselves included."""
    column: dict[str, int] = {}
    lines = [[column.setdefault(w, len(column)) for w in (n.wnid, *dictionary.ancestors(n))] for n in (*nouns, *seen)]
    sizes = np.array([len(line) for line in lines])
    values = np.repeat(sizes**-0.5, sizes).astype(np.float32)
    matrix = csr_array((values, np.concatenate(lines), np.r_[0, sizes.cumsum()]))
    return (matrix[: len(nouns)] @ matrix[len(nouns) :].T).toarray()
