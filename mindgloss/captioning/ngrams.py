"""The 1- to 4-grams of many sentences as sparse matrices, so that scores are matrix products."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

ORDERS = 4


class Ngrams:
    """A column is the k-th occurrence of an n-gram in a sentence.

    The dot product of two rows is then the sum of min(count, count): BLEU's and CIDEr-D's clipping.
    """

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self.lengths = np.array([len(sentence) for sentence in sentences])
        words = pd.util.hash_array(np.array(list(chain.from_iterable(sentences)), object))
        row = np.repeat(np.arange(len(sentences)), self.lengths)
        rows, keys, orders = [], [], []
        key = words
        for order in range(ORDERS):
            whole = row[: len(key)] == row[order:]
            rows.append(row[order:][whole])
            keys.append(key[whole])
            orders.append(np.full(whole.sum(), order))
            key = key[:-1] * np.uint64(0x9E3779B97F4A7C15) + words[order + 1 :]
        # One entry for each n-gram of each sentence:
        self.row, self.order = np.concatenate(rows), np.concatenate(orders)
        self.gram, self.keys = pd.factorize(np.concatenate(keys))  # keys are the same in any set of sentences
        repeats = pd.Series(self.row).groupby(self.row * len(self.keys) + self.gram, sort=False)
        self.count = repeats.transform("size").to_numpy()
        self.column = pd.factorize(self.gram + repeats.cumcount().to_numpy() * len(self.keys))[0]

    def matrix(self, values: np.ndarray) -> csr_array:
        """(sentences, columns) from a value for each entry."""
        return csr_array((values, (self.row, self.column)), shape=(len(self.lengths), self.column.max(initial=0) + 1))

    def by_order(self, values: np.ndarray) -> np.ndarray:
        """(sentences, orders) sums of a value for each entry."""
        return np.bincount(self.row * ORDERS + self.order, values, len(self.lengths) * ORDERS).reshape(-1, ORDERS)

    def document_frequency(self, picture: np.ndarray) -> np.ndarray:
        """For each n-gram, the number of pictures that use it. Sentences of picture -1 are not counted."""
        owner = picture[self.row]
        pairs = pd.unique((owner * len(self.keys) + self.gram)[owner >= 0])
        return np.bincount(pairs % max(len(self.keys), 1), minlength=len(self.keys))
