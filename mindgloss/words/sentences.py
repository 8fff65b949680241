"""Sentence vectors from a pretrained text encoder."""

from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from mindgloss.core.errors import blaming
from mindgloss.core.files import digest, file_digest
from mindgloss.core.progress import track
from mindgloss.core.ranking import unit
from mindgloss.core.stored import cached_array

BATCH = 64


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
        order = np.argsort([len(text) for text in texts], kind="stable")  # little padding
        batches = [[texts[i] for i in order[start : start + BATCH]] for start in range(0, len(texts), BATCH)]
        model = _load(encoder)
        vectors = [model.encode(batch, batch_size=BATCH) for batch in track(batches, "Embedding definitions")]
        return unit(np.concatenate(vectors).astype(np.float32))[np.argsort(order)]

    key = digest(list(texts), encoder, version("sentence-transformers"), file_digest(Path(__file__)))
    return cached_array(cache and cache / f"sentences-{key}.npy", compute)
