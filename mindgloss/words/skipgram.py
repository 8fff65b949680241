"""Skip-gram Word2Vec, through gensim's file mode, which trains on all cores without Python's lock."""

import os
from collections import Counter
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from safetensors.numpy import load_file

from mindgloss.core.errors import InputError
from mindgloss.core.progress import track
from mindgloss.core.stored import save_arrays
from mindgloss.words.params import SkipGramParams
from mindgloss.words.vectors import WordVectors


def train_vectors(corpus: Path, params: SkipGramParams, checkpoint: Path | None = None) -> WordVectors:
    """`checkpoint`, written after each epoch, must be named after the corpus and the settings."""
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
        workers=1 if params.repeatable else os.process_cpu_count(),
    )
    model.build_vocab_from_freq(kept)
    first = 0
    if checkpoint and checkpoint.exists():
        saved = load_file(checkpoint)
        model.wv.vectors[:], model.syn1neg[:], first = saved["inputs"], saved["outputs"], int(saved["epochs"][0])
    rates = np.linspace(model.alpha, model.min_alpha, params.epochs + 1)
    for epoch in track(range(first, params.epochs), "Training Word2Vec"):
        model.random = np.random.RandomState([params.seed, epoch])  # so that no random state need be saved
        model.train(
            corpus_file=str(corpus),
            total_words=counts.total(),
            epochs=1,
            start_alpha=rates[epoch],
            end_alpha=rates[epoch + 1],
        )
        if checkpoint:
            state = {"inputs": model.wv.vectors, "outputs": model.syn1neg}
            save_arrays(state | {"epochs": np.array([epoch + 1])}, checkpoint)
    return WordVectors(model.wv.index_to_key, model.wv.vectors)
