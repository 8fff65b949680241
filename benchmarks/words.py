"""Word2Vec against gensim's usual iterator, and Wikipedia parsing against gensim's WikiCorpus."""

import bz2
import multiprocessing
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
COPIES = 10  # so that the second which our workers take to start does not decide the ratio


def write_longer_dump(path: Path) -> None:
    text = bz2.decompress(Path(DUMP).read_bytes())
    start, end = text.index(b"<page>"), text.rindex(b"</mediawiki>")
    path.write_bytes(bz2.compress(text[:start] + text[start:end] * COPIES + text[end:]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        dump, corpus = Path(scratch, "dump.xml.bz2"), Path(scratch, "corpus.txt")
        write_longer_dump(dump)
        ours = timed(lambda: prepare_corpus(CorpusParams(path=dump, form="wikipedia"), corpus), 2)[0]
        multiprocessing.set_start_method("fork", force=True)  # WikiCorpus works with no other
        wiki = WikiCorpus(str(dump), processes=os.process_cpu_count(), dictionary={})
        theirs = timed(lambda: [" ".join(words) for words in wiki.get_texts()], 2)[0]
        show("Wikipedia parsing", ours, "gensim's WikiCorpus", theirs)

        ours = timed(lambda: train_vectors(corpus, SkipGramParams(corpus="", epochs=2)))[0]
        settings = {"sg": 1, "vector_size": 300, "sample": 1e-4, "epochs": 2, "workers": os.process_cpu_count()}
        show("Word2Vec", ours, "gensim's iterator", timed(lambda: Word2Vec(LineSentence(corpus), **settings))[0])
