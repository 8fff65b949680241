"""A user's decoder: the class `Decoder` of `plugins/<kind>.py`."""

import inspect
from typing import Any

import numpy as np

from mindgloss.brain.decoders.params import SCHEMAS, DecoderParams, PluginParams
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.plugins import load_plugin
from mindgloss.core.stored import Arrays


def check_decoder(params: DecoderParams) -> None:
    """Refuse a kind that is neither built in nor a plugin, and settings that its plugin lacks."""
    if isinstance(params, PluginParams):
        _plugin_class(params)


def _plugin_class(params: PluginParams) -> Any:
    try:
        plugin = load_plugin(params.kind, "Decoder")
    except InputError as fault:
        raise InputError(f"{fault}; the built-in decoders are {listed(SCHEMAS)}") from None
    with blaming(f"plugins/{params.kind}.py: Decoder", TypeError):
        inspect.signature(plugin).bind(**params.model_extra or {})
    return plugin


class Plugin:
    """Wraps a class that has `fit(responses, features)` and `predict(responses)`.

    It may hold anything, such as a scikit-learn model, and nothing here is pickled. So what is
    stored is its training data, and loading fits it again.
    """

    def __init__(self, params: PluginParams, responses: np.ndarray, features: np.ndarray) -> None:
        self._file = f"plugins/{params.kind}.py"
        self._arrays = {"responses": responses, "features": features}
        self._own = _plugin_class(params)(**params.model_extra or {})
        self._own.fit(responses.copy(), features.copy())  # the null's refits reuse the features

    def predict(self, responses: np.ndarray) -> np.ndarray:
        """(trials, voxels) to (trials, width)."""
        decoded = np.asarray(self._own.predict(responses), np.float32)
        shape = len(responses), self._arrays["features"].shape[1]
        if decoded.shape != shape:
            raise InputError(f"{self._file}: predict gave the shape {decoded.shape}, not {shape}")
        if not np.isfinite(decoded).all():
            raise InputError(f"{self._file}: predict gave NaN or infinity")
        return decoded

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """The arguments from which it is made again."""
        return {}, self._arrays
