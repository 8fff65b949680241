import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from mindgloss.core.tables import write_table
from mindgloss.words.dictionary import Dictionary
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.tokens import tokenize
from mindgloss.words.vectors import WordVectors
from mindgloss.words.wordnet import read_wordnet

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def one_thread_a_worker():
    if "PYTEST_XDIST_WORKER" in os.environ:
        import threadpoolctl
        import torch

        os.environ["OMP_NUM_THREADS"] = "1"
        torch.set_num_threads(1)
        threadpoolctl.threadpool_limits(1)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.exists():
        pytest.skip("needs the real sample data in ../shared/data")
    return SHARED


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory):
    """The real WordNet, with random vectors for the words of its animals."""
    folder = tmp_path_factory.mktemp("lexicon")
    write_table(read_wordnet(), folder / "wordnet.parquet")
    animals = [n for n in Dictionary.load(folder / "wordnet.parquet").nouns.values() if n.topic == "animal"]
    words = sorted({word for noun in animals for word in tokenize(f"{' '.join(noun.lemmas)} {noun.definition}")})
    WordVectors(words, np.random.default_rng(0).standard_normal((len(words), 24), np.float32)).save(folder / "vectors")
    return Lexicon(folder / "wordnet.parquet", folder / "vectors")
