"""Skip-gram Word2Vec, through gensim's file mode, which trains on all cores without Python's lock."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from mindgloss.core.errors import InputError
from mindgloss.core.progress import track
from mindgloss.words.params import SkipGramParams
from mindgloss.words.vectors import WordVectors


class _Advance(CallbackAny2Vec):
    def __init__(self, epochs: Iterator[int]) -> None:
        self.epochs = epochs

    def on_epoch_begin(self, model: Word2Vec) -> None:
        next(self.epochs)


def train_vectors(corpus: Path, params: SkipGramParams) -> WordVectors:
    counts: Counter[str] = Counter()
    with corpus.open(encoding="utf-8") as file:
        for lines in track(iter(lambda: file.readlines(2**22), []), "Counting words"):
            counts.update("".join(lines).split())
    kept = {word: n for word, n in counts.most_common(params.max_words) if n >= params.min_count}
    if len(kept) < 2:
        raise InputError(f"{corpus}: too little text; {len(kept)} words occur {params.min_count} times")
    model = Word2Vec(
        sg=1,
        vector_size=params.dimensions,
        window=params.window,
        negative=params.negative,
        sample=params.sample,
        min_count=1,
        seed=params.seed,
        workers=1 if params.repeatable else os.cpu_count(),
    )
    model.build_vocab_from_freq(kept)
    epochs = track(range(params.epochs), "Training Word2Vec")
    model.train(corpus_file=str(corpus), total_words=counts.total(), epochs=params.epochs, callbacks=[_Advance(epochs)])
    next(epochs, None)
    return WordVectors(model.wv.index_to_key, model.wv.vectors)
