import os
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from mindgloss.words.lexicon import Lexicon
from mindgloss.words.tokens import tokenize
from mindgloss.words.vectors import WordVectors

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


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """An empty plugins/ folder that Python finds."""
    (tmp_path / "plugins").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "plugins"
    for name in [name for name in sys.modules if name.partition(".")[0] == "plugins"]:
        del sys.modules[name]


@pytest.fixture(scope="session", autouse=True)
def user_cache(tmp_path_factory):
    """Tests write nothing into the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("user_cache")
        patch.setattr("mindgloss.words.lexicon.user_cache", lambda: folder)
        yield folder


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory, user_cache):
    """The real WordNet, with random vectors for the words of its animals."""
    folder = tmp_path_factory.mktemp("lexicon")
    animals = [n for n in Lexicon().dictionary.nouns.values() if n.topic == "animal"]
    words = sorted({word for noun in animals for word in tokenize(f"{' '.join(noun.lemmas)} {noun.definition}")})
    WordVectors(words, np.random.default_rng(0).standard_normal((len(words), 24), np.float32)).save(folder / "vectors")
    return Lexicon(user_cache / "wordnet.parquet", folder / "vectors")
