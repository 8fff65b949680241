"""Sentence vectors from a pretrained text encoder."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mindgloss.core.errors import blaming
from mindgloss.core.files import digest, file_digest
from mindgloss.core.progress import track
from mindgloss.core.ranking import unit
from mindgloss.core.rows import as_texts
from mindgloss.core.stored import cached_array
from mindgloss.words.tokens import tokenize

BATCH = 64
DEFAULT_ENCODER = "sentence-transformers/all-mpnet-base-v2"


def embed_texts(texts: str | Iterable[str], model: str = DEFAULT_ENCODER) -> np.ndarray:
    """(texts, width) float32 vectors of length 1, in the texts' order. One string is one text.

    model: a sentence-transformers model, by its name on the Hugging Face Hub or its folder. It
        reads a text only up to its own limit, which for the default is 384 tokens.
    """
    check_encoder_name(str(model))
    return embed(as_texts(texts, "texts"), str(model))


def knows_a_word(text: str, encoder: str) -> bool:
    """Whether the encoder's vocabulary holds a word of the text, rather than only its letters."""
    tokenizer = _load(encoder).tokenizer
    for word in tokenize(text):
        pieces = [piece.lstrip("▁Ġ#") for piece in tokenizer.tokenize(word)]  # marks of a word's start
        pieces = [piece for piece in pieces if piece]
        if tokenizer.unk_token in pieces:
            continue
        # Other scripts may leave no spaces between words, so there a piece of a word counts too.
        if len(pieces) == 1 or any(len(piece) > 1 and not piece.isascii() for piece in pieces):
            return True
    return False


def check_encoder_name(name: str) -> None:
    """Refuse what is neither a folder nor shaped like a name on the Hugging Face Hub.

    Whether the Hub has that name is not asked, so that this works offline.
    """
    from huggingface_hub.utils import validate_repo_id

    if not Path(name).is_dir():
        with blaming(f"sentence encoder {name}: neither a folder nor a model's name", ValueError):
            validate_repo_id(name)


@lru_cache(maxsize=4)
def _load(name: str) -> Any:
    # Seconds to import, and not needed once the vectors are cached.
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer

    from mindgloss.core.devices import devices, has_bfloat16

    transformers.logging.disable_progress_bar()
    with blaming(f"sentence encoder {name}", OSError, ValueError):
        dtype = torch.bfloat16 if has_bfloat16(devices()[0]) else torch.float32
        return SentenceTransformer(name, device=str(devices()[0]), model_kwargs={"dtype": dtype}).to(dtype)


def embed(texts: Sequence[str], encoder: str, cache: Path | None = None) -> np.ndarray:
    """(texts, width) unit vectors. The cache holds whole lists, as batching moves a vector's last digits."""

    def compute() -> np.ndarray:
        order = np.argsort([len(text) for text in texts], kind="stable").tolist()  # little padding
        batches = [[texts[i] for i in order[start : start + BATCH]] for start in range(0, len(texts), BATCH)]
        model = _load(encoder)
        vectors = [model.encode(batch, batch_size=BATCH) for batch in track(batches, "Embedding texts")]
        return unit(np.concatenate(vectors).astype(np.float32))[np.argsort(order)]

    key = digest(list(texts), encoder, version("sentence-transformers"), file_digest(Path(__file__)))
    return cached_array(cache and cache / f"sentences-{key}.npy", compute)
