"""From pictures and brain activity to words. docs/python.md describes the names below."""

from importlib import import_module
from typing import Any

# Each name with its module, which is imported on first use: most of them take seconds to load.
_PUBLIC = {
    "BrainDecoder": "mindgloss.brain.decoder",
    "Captioner": "mindgloss.captioning.models",
    "Ridge": "mindgloss.core.estimator",
    "Study": "mindgloss.study.models",
    "VoxelEncoder": "mindgloss.brain.encoder",
    "ZeroShot": "mindgloss.zeroshot.estimator",
    "embed_texts": "mindgloss.words.sentences",
    "evaluate_decoder": "mindgloss.brain.evaluation",
    "evaluate_encoder": "mindgloss.brain.evaluation",
    "evaluate_similarity": "mindgloss.brain.evaluation",
    "extract_features": "mindgloss.vision.features",
    "score_captions": "mindgloss.datasets.caption_scores",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("mindgloss")
    if name not in _PUBLIC:
        raise AttributeError(f"module 'mindgloss' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
