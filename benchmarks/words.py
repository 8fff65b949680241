"""Word2Vec against gensim's usual iterator, and Wikipedia parsing against gensim's WikiCorpus."""

import os
import tempfile
from pathlib import Path

from gensim.corpora import WikiCorpus
from gensim.models import Word2Vec
from gensim.models.word2vec import LineSentence
from gensim.test.utils import datapath

from benchmarks.timing import show, timed
from mindgloss.words.corpus import prepare_corpus
from mindgloss.words.params import CorpusParams, SkipGramParams
from mindgloss.words.skipgram import train_vectors

DUMP = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")  # real, and shipped by gensim

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus.txt")
        ours = timed(lambda: prepare_corpus(CorpusParams(path=DUMP, form="wikipedia"), corpus), 3)[0]
        wiki = WikiCorpus(DUMP, processes=os.process_cpu_count(), dictionary={})
        show(
            "Wikipedia parsing",
            ours,
            "gensim's WikiCorpus",
            timed(lambda: [" ".join(t) for t in wiki.get_texts()], 3)[0],
        )

        corpus.write_text(corpus.read_text() * 2)
        ours = timed(lambda: train_vectors(corpus, SkipGramParams(corpus="", epochs=2)))[0]
        settings = {"sg": 1, "vector_size": 300, "sample": 1e-4, "epochs": 2, "workers": os.process_cpu_count()}
        show("Word2Vec", ours, "gensim's iterator", timed(lambda: Word2Vec(LineSentence(corpus), **settings))[0])
