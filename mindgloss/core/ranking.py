"""One ranking for Hit@K and for identification."""

from typing import NamedTuple

import numpy as np


class Ranks(NamedTuple):
    """Per item: how many wrong candidates beat the right one, how many tie with it, and how many there are."""

    above: np.ndarray
    tied: np.ndarray
    candidates: np.ndarray

    @property
    def rank(self) -> np.ndarray:
        """From 1; a tie takes the middle of its places."""
        return 1 + self.above + self.tied / 2

    @property
    def pairwise(self) -> np.ndarray:
        """The share of wrong candidates that the right one beats."""
        return 1 - (self.rank - 1) / (self.candidates - 1)

    def hit(self, k: int) -> np.ndarray:
        """The chance of a place in the top k with ties broken at random, so a tie is no free hit."""
        return np.clip((k - self.above) / (self.tied + 1), 0, 1)

    def chance(self, k: int) -> float:
        return float(np.minimum(k / self.candidates, 1).mean())


def rank_truth(scores: np.ndarray, truth: np.ndarray) -> Ranks:
    """scores: (items, candidates), higher is better; truth: (items,) columns."""
    if not np.isfinite(scores).all():
        raise FloatingPointError("a model gave scores that are not finite")
    own = scores[np.arange(len(scores)), truth, None]
    return Ranks((scores > own).sum(1), (scores == own).sum(1) - 1, np.full(len(scores), scores.shape[1]))


def joined(parts: list[Ranks]) -> Ranks:
    return Ranks(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def top_columns(scores: np.ndarray, k: int) -> np.ndarray:
    """The k best columns of each row, best first."""
    k = min(k, scores.shape[1])
    best = np.sort(np.argpartition(scores, -k, axis=1)[:, -k:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, best, 1), axis=1, kind="stable")
    return np.take_along_axis(best, order, 1)


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows of length 1; a row of zeros stays zero."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)


def for_correlation(rows: np.ndarray) -> np.ndarray:
    """Rows whose dot products are Pearson correlations."""
    return unit(rows - rows.mean(-1, keepdims=True))
