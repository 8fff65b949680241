"""The training pictures nearest to a new one, both in looks and in what their captions talk about."""

from typing import NamedTuple

import numpy as np

from mindgloss.core.ranking import top_columns, unit
from mindgloss.core.ridge import RidgeSolver, one_penalty, relative_alphas

TOPICS = 256


class Neighbours(NamedTuple):
    """Nearness is the sum of two dot products: one of looks, and one of topics."""

    keys: np.ndarray  # (training pictures, components + topics)
    to_topics: np.ndarray  # (components, topics): ridge from a picture to its captions' topics

    @classmethod
    def of(cls, pictures: np.ndarray, captions: list[list[str]]) -> Neighbours:
        """From (pictures, components) denoised features and each picture's captions."""
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.utils.extmath import randomized_svd

        words = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\S+").fit_transform(map(" ".join, captions))
        axes = randomized_svd(words, min(TOPICS, *words.shape), random_state=0)[2]
        topics = unit(words @ axes.T).astype(np.float32)
        fit = RidgeSolver(pictures, relative_alphas(pictures)).fit(topics, one_penalty)
        to_topics = fit.basis @ fit.weights
        # A training picture's topics are both those that its looks predict and its captions' own.
        known_topics = unit(pictures @ to_topics) + unit(topics - fit.y_mean)
        return cls(np.hstack([unit(pictures), known_topics]), to_topics)

    def nearest(self, pictures: np.ndarray, count: int) -> list[list[int]]:
        """For each of (pictures, components), the rows of its nearest training pictures, in order."""
        queries = np.hstack([unit(pictures), unit(pictures @ self.to_topics)])
        return top_columns(queries @ self.keys.T, count).tolist()
