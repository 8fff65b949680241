"""BLEU, ROUGE-L and CIDEr-D, equal to pycocoevalcap's."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from mindgloss.captioning.ngrams import ORDERS, Ngrams
from mindgloss.captioning.ptb import ptb_tokens

Scores = dict[str, float | None]


def bleu(grams: Ngrams, picture: np.ndarray, pictures: int) -> np.ndarray:
    """BLEU-1 to 4 of the corpus. The first sentences are the candidates; `picture` owns the references."""
    pairs = np.r_[np.arange(pictures), picture][grams.row] * len(grams.row) + grams.column
    candidate = grams.row < pictures
    matched = pd.Series(pairs[candidate]).isin(pairs[~candidate]).to_numpy()
    correct, guessed = (np.bincount(grams.order[candidate], weights, ORDERS) for weights in (matched, None))
    precision = np.cumprod((correct + 1e-15) / (guessed + 1e-9)) ** (1 / np.arange(1, ORDERS + 1))
    own, theirs = grams.lengths[:pictures], grams.lengths[pictures:]
    closest_first = np.lexsort((theirs, abs(theirs - own[picture]), picture))
    closest = theirs[closest_first][np.searchsorted(picture, np.arange(pictures))]
    return precision * np.exp(min(0, 1 - (closest.sum() + 1e-9) / (own.sum() + 1e-15)))


def cider_vectors(grams: Ngrams, idf: np.ndarray) -> tuple[csr_array, csr_array]:
    """Each sentence as a candidate and as a reference. Their product is CIDEr-D before the length penalty."""
    weight = idf[grams.gram]
    norm = np.sqrt(grams.by_order(grams.count * weight**2))[grams.row, grams.order]
    share = weight / np.maximum(norm, 1e-12)
    return grams.matrix(share * 10 / ORDERS), grams.matrix(share * grams.count)


def length_penalty(candidate: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return np.exp(-((candidate - reference) ** 2) / (2 * 6.0**2))


def cider(grams: Ngrams, picture: np.ndarray, pictures: int, same: np.ndarray) -> np.ndarray:
    """CIDEr-D of each candidate. `same` numbers the distinct pictures, for the document frequencies."""
    frequency = grams.document_frequency(np.r_[np.full(pictures, -1), same[picture]])
    candidates, references = cider_vectors(grams, np.log((same.max() + 1) / np.maximum(frequency, 1)))
    similarity = (candidates[picture] * references[pictures:]).sum(1)
    similarity *= length_penalty(grams.lengths[picture], grams.lengths[pictures:])
    return np.bincount(picture, similarity) / np.bincount(picture)


def rouge_l(candidate: Sequence[str], references: Sequence[Sequence[str]], beta: float = 1.2) -> float:
    places: dict[str, int] = {}
    for place, word in enumerate(candidate):
        places[word] = places.get(word, 0) | 1 << place
    precision = recall = 0.0
    for reference in references:
        row = -1  # the longest common subsequence by bits (Hyyrö 2004): a zero for each matched place
        for word in reference:
            match = row & places.get(word, 0)
            row = (row + match) | (row - match)
        if common := (~row).bit_count():
            precision, recall = max(precision, common / len(candidate)), max(recall, common / len(reference))
    return (1 + beta**2) * precision * recall / (recall + beta**2 * precision) if precision else 0.0


def score_captions(
    captions: Sequence[str], references: Sequence[Sequence[str]], ids: Sequence[str] | None = None
) -> tuple[Scores, pd.DataFrame]:
    """The corpus's scores, and each caption's. Give `ids` where several captions are of one picture.

    CIDEr weighs n-grams by how few pictures use them, so for a single picture it is None.
    """
    candidates = [ptb_tokens(caption) for caption in captions]
    truths = [[ptb_tokens(reference) for reference in group] for group in references]
    picture = np.repeat(np.arange(len(truths)), [len(group) for group in truths])
    same = np.arange(len(truths)) if ids is None else np.unique(np.asarray(ids, object), return_inverse=True)[1]
    grams = Ngrams(candidates + [reference for group in truths for reference in group])
    items = pd.DataFrame(
        {
            "rouge_l": [rouge_l(*pair) for pair in zip(candidates, truths, strict=True)],
            "cider": cider(grams, picture, len(truths), same),
        }
    )
    scores: Scores = {f"bleu_{n}": float(value) for n, value in enumerate(bleu(grams, picture, len(truths)), 1)}
    scores["rouge_l"] = float(items["rouge_l"].mean())
    scores["cider"] = float(items["cider"].mean()) if same.max() else None
    return scores, items
