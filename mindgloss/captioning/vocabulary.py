"""Captions as rows of word numbers, and back."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from mindgloss.captioning.ptb import ptb_tokens

END, UNKNOWN = 0, 1  # END also starts a caption
PAD = -100  # what PyTorch's losses ignore


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.number = {word: number for number, word in enumerate(words)}

    @classmethod
    def of(cls, captions: Iterable[str], min_count: int) -> Vocabulary:
        counts = Counter(word for caption in captions for word in ptb_tokens(caption))
        # Brackets come out of the tokenizer as -lrb- and the like, which are no words to write.
        kept = sorted(word for word, n in counts.items() if n >= min_count and not word.startswith("-"))
        return cls(["<end>", "<unknown>", *kept])

    def encode(self, captions: Sequence[str], max_words: int) -> np.ndarray:
        """(captions, max_words + 1): the words, END unless the caption was cut, then PAD."""
        rows = np.full((len(captions), max_words + 1), PAD, np.int32)
        for row, caption in zip(rows, captions, strict=True):
            numbers = [*(self.number.get(word, UNKNOWN) for word in ptb_tokens(caption)), END][: len(row)]
            row[: len(numbers)] = numbers
        return rows

    def decode(self, numbers: Iterable[int]) -> str:
        return _written(self.words[number] for number in numbers if number > END)


def plain(caption: str) -> str:
    """A person's caption as a captioner would write it: lower case, without punctuation."""
    return _written(word for word in ptb_tokens(caption) if not word.startswith("-"))


def _written(words: Iterable[str]) -> str:
    return re.sub(r" (?=n't\b|'(?:s|re|ve|ll|d|m)\b)", "", " ".join(words))
