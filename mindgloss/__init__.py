"""From pictures and brain activity to words."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a stage loads only the code it depends on.
_PUBLIC = {"Ridge": "mindgloss.core.estimator", "Study": "mindgloss.study.models"}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'mindgloss' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)
