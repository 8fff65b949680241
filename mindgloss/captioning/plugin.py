"""A user's captioner: the class `Captioner` of `plugins/<kind>.py`."""

import inspect
import json
from pathlib import Path
from typing import Any, Self

import numpy as np

from mindgloss.captioning.params import SCHEMAS, CaptionerParams, PluginParams
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.plugins import load_plugin
from mindgloss.core.rows import as_texts, for_each_row
from mindgloss.core.stored import Arrays


def check_captioner(params: CaptionerParams) -> None:
    """Refuse a kind that is neither built in nor a plugin, and settings that its plugin lacks."""
    if isinstance(params, PluginParams):
        _plugin_class(params)


def _plugin_class(params: PluginParams) -> Any:
    try:
        plugin = load_plugin(params.kind, "Captioner")
    except InputError as fault:
        raise InputError(f"{fault}; the built-in captioners are {listed(SCHEMAS)}") from None
    with blaming(f"plugins/{params.kind}.py: Captioner", TypeError):
        inspect.signature(plugin).bind(**params.model_extra or {})
    return plugin


class Plugin:
    """Wraps a class that has `fit(features, captions)` and `predict(features)`.

    As in scikit-learn, the attributes that end with an underscore hold what it learned. They are
    stored for it, and so must be arrays of numbers or whatever JSON can hold.
    """

    def __init__(self, params: PluginParams) -> None:
        self.file = f"plugins/{params.kind}.py"
        self.own = _plugin_class(params)(**params.model_extra or {})

    @classmethod
    def fit(
        cls, params: PluginParams, training: Any, validation: Any, work: Path | None
    ) -> tuple[Self, list[dict[str, float]]]:
        """The fitted plugin, and an empty history."""
        model = cls(params)
        model.own.fit(training.features, training.captions)
        return model, []

    def caption(self, features: np.ndarray) -> list[list[str]]:
        """The captions of each row, best first. The plugin may give one for each, or a list."""
        source = f"{self.file}: the result of predict"
        found = for_each_row(self.own.predict(features), features, source)
        return [as_texts(captions, source) for captions in found]

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """What was fitted, as entries of model.json and as arrays."""
        learned, arrays = {}, {}
        for name, value in vars(self.own).items():
            if not name.endswith("_"):
                continue
            if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
                arrays[name] = value
                continue
            with blaming(f"{self.file}: {name} cannot be stored", TypeError, ValueError):
                json.dumps(value, allow_nan=False)
            learned[name] = value
        return {"learned": learned}, arrays

    @classmethod
    def restored(cls, params: PluginParams, header: dict[str, Any], arrays: Arrays) -> Self:
        """The inverse of `stored`."""
        model = cls(params)
        vars(model.own).update(header["learned"] | arrays)
        return model
