"""Minimum-risk choice: of many likely captions, the one that would score best against the others."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mindgloss.captioning.ngrams import Ngrams
from mindgloss.captioning.ptb import ptb_tokens
from mindgloss.captioning.scores import cider_vectors, length_penalty

IDF_PICTURES = 5000  # enough to tell common n-grams from telling ones


class Judge:
    """CIDEr's n-gram weights, taken from training captions."""

    def __init__(self, keys: np.ndarray, idf: np.ndarray) -> None:
        self.keys, self.idf = keys, idf  # one more idf than keys: the last is for all rarer n-grams
        self.place = pd.Index(keys)

    @classmethod
    def of(cls, captions: Sequence[str], picture: np.ndarray) -> Judge:
        """`picture` holds the number of each caption's picture."""
        stride = math.ceil((picture.max() + 1) / IDF_PICTURES)
        rows = np.flatnonzero(picture % stride == 0)
        grams = Ngrams([ptb_tokens(captions[row]) for row in rows.tolist()])
        frequency = grams.document_frequency(picture[rows])
        common = frequency > 1
        return cls(grams.keys[common], np.log(len(np.unique(picture[rows])) / np.r_[frequency[common], 1]))

    def expected(self, captions: Sequence[str], belief: np.ndarray, precision_weight: float = 0.0) -> np.ndarray:
        """Each caption's expected score if the references are the others, drawn with the chances `belief`."""
        grams = Ngrams([ptb_tokens(caption) for caption in captions])
        candidates, references = cider_vectors(grams, self.idf[self.place.get_indexer(grams.keys)])
        similarity = (candidates @ references.T).toarray() * length_penalty(grams.lengths[:, None], grams.lengths)
        np.fill_diagonal(similarity, 0)
        # The chance that one of five references holds each word, as BLEU-1 asks.
        chance = np.bincount(grams.column, belief[grams.row])[grams.column] - belief[grams.row]
        precision = grams.by_order(1 - (1 - chance) ** 5)[:, 0] / np.maximum(grams.lengths, 1)
        return similarity @ belief + precision_weight * precision

    def best(self, captions: Sequence[str], belief: np.ndarray, count: int, precision_weight: float = 0.0) -> list[str]:
        """The `count` distinct captions with the highest expected score, best first."""
        order = np.argsort(-self.expected(captions, belief, precision_weight), kind="stable")
        return list(dict.fromkeys(captions[i] for i in order))[:count]
