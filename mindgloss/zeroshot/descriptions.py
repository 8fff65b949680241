"""Ways to describe a noun as a vector, for our model's kernel."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mindgloss.core.ranking import unit
from mindgloss.words.dictionary import Dictionary, Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.sentences import embed, knows_a_word
from mindgloss.words.vectors import WordVectors
from mindgloss.zeroshot.params import KernelParams

COMMON_WORDS = 20_000


def _definition(noun: Noun, dictionary: Dictionary) -> str:
    return f"{', '.join(noun.lemmas)}: {noun.definition}"


def _name(noun: Noun, dictionary: Dictionary) -> str:
    kind = dictionary.nouns[noun.parents[0]].name if noun.parents else noun.definition
    return f"a photo of a {noun.name}, a kind of {kind}"


def _family(noun: Noun, dictionary: Dictionary) -> str:
    text = ", ".join(noun.lemmas)
    if above := dictionary.lookup(list(dictionary.ancestors(noun))[:3]):
        text += f" ({', '.join(ancestor.name for ancestor in above)})"
    text += f": {noun.definition}"
    if below := dictionary.children.get(noun.wnid, [])[:6]:
        text += f"; such as {', '.join(child.name for child in below)}"
    return text


TEXTS: dict[str, Callable[[Noun, Dictionary], str]] = {"definition": _definition, "name": _name, "family": _family}


def name_vectors(nouns: Sequence[Noun], vectors: WordVectors) -> np.ndarray:
    """(nouns, dimensions): the mean direction of the lemmas' words, seen from the common words' mean."""
    if not vectors.words:
        return np.zeros((len(nouns), vectors.matrix.shape[1]), np.float32)
    centre = vectors.matrix[:COMMON_WORDS].mean(0)
    names = [vectors.matrix[vectors.rows(" ".join(noun.lemmas))] for noun in nouns]
    return np.stack([unit(unit(words - centre).sum(0)) for words in names])


def dense_views(nouns: Sequence[Noun], lexicon: Lexicon, params: KernelParams) -> list[np.ndarray]:
    """(nouns, dimensions) vectors for each of `params.sentences`, and then for the names' words.

    A row of zeros means that the view knows nothing of that noun.
    """
    views = []
    for view in params.sentences:
        texts = [TEXTS[view.text](noun, lexicon.dictionary) for noun in nouns]
        views.append(embed(texts, view.encoder, lexicon.cache))
    return [*views, name_vectors(nouns, lexicon.vectors)]


def is_described(noun: Noun, lexicon: Lexicon, params: KernelParams) -> bool:
    """Whether any view knows something of the noun."""
    if params.ancestor_weight and noun.parents:
        return True
    if params.word_weight and lexicon.vectors.rows(" ".join(noun.lemmas)):
        return True
    text = _definition(noun, lexicon.dictionary)
    return any(knows_a_word(text, view.encoder) for view in params.sentences)


def shared_ancestry(nouns: Sequence[Noun], seen: Sequence[Noun], dictionary: Dictionary) -> np.ndarray:
    """(nouns, seen): the cosine between two nouns' sets of ancestors, themselves included."""
    lineages = [[noun.key, *dictionary.ancestors(noun)] for noun in (*nouns, *seen)]
    sizes = np.array([len(lineage) for lineage in lineages])
    rows = np.repeat(np.arange(len(lineages)), sizes)
    columns, _ = pd.factorize(pd.Index([key for lineage in lineages for key in lineage]))
    members = csr_array((sizes[rows] ** -0.5, (rows, columns)), dtype=np.float32)  # rows of length 1
    return (members[: len(nouns)] @ members[len(nouns) :].T).toarray()
