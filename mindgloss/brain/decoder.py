"""`BrainDecoder`: from responses to the features of what was shown."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from mindgloss.brain.arguments import (
    ONLY_SPACE,
    Shapes,
    as_matrix,
    as_regions,
    as_runs,
    as_spaces,
    as_stimuli,
    check_trials,
    check_width,
    precision_of,
)
from mindgloss.brain.decoders.fitted import Fitted, fit_decoder
from mindgloss.brain.decoders.layers import Layers
from mindgloss.brain.decoders.params import SCHEMAS, DecoderParams, PluginParams, Scoring
from mindgloss.brain.decoders.plugin import Plugin
from mindgloss.brain.decoders.training import Joining, Training
from mindgloss.brain.encoders.noise import Identifier
from mindgloss.brain.encoders.pooling import pools_of
from mindgloss.core.configurable import Configurable, defaults_of
from mindgloss.core.errors import InputError
from mindgloss.core.schema import validated
from mindgloss.core.stored import load_model, save_model

FORMAT = 2  # format 1 had one feature space and no encoder, and did not record its kind


class BrainDecoder(MultiOutputMixin, RegressorMixin, Configurable):
    """Decodes brain responses into one or more feature spaces.

    kind: "encoder" is ours. It decodes as "whitened" does, and identifies through an encoding model
        where inner folds find that better. The others are "ridge", "mean", the brain paper's "mlp"
        and "autoencoder", and the name of a file in `plugins/`.
    settings: any other key of the kind's entry in params.yaml. `get_params()` lists them.

    After `fit`: `n_features_in_`, the number of voxels, and `identifies_by_`, which is "encoder"
    or "features".

    >>> decoder = BrainDecoder().fit(responses, features, runs=runs)
    >>> decoded = decoder.predict(new_responses)
    >>> decoder.identify(new_responses, candidates).argmax(1)
    """

    def __init__(self, kind: str = "encoder", **settings: Any) -> None:
        super().__init__(kind, **settings)

    def _defaults(self) -> dict[str, Any]:
        defaults = defaults_of(SCHEMAS[self.kind]) if self.kind in list(SCHEMAS) else {}
        return {name: value for name, value in defaults.items() if name not in Scoring.model_fields}

    def _params(self) -> DecoderParams:
        return validated(DecoderParams, self.get_params(), "", "BrainDecoder")

    @classmethod
    def of(cls, fitted: Fitted, params: DecoderParams, form: str, voxels: int) -> Self:
        """The estimator around a decoder that cross-validation fitted."""
        return cls(**params.model_dump(exclude=set(Scoring.model_fields)))._take(fitted, form, voxels)

    def _take(self, fitted: Fitted, form: str, voxels: int) -> Self:
        self.fitted_, self.shapes_, self.n_features_in_ = fitted, Shapes(fitted.joining.widths, form), voxels
        self.identifies_by_ = "encoder" if fitted.identifier else "features"
        return self

    def fit(self, responses: Any, features: Any, runs: Any = None, regions: Any = None, stimuli: Any = None) -> Self:
        """Learn from trials in the order of acquisition.

        responses: (trials, voxels).
        features: (trials, width), or a dict of such arrays, one for each feature space.
        runs: a label for each trial. regions: a label for each voxel.
        stimuli: a label for each trial, so that repeats stay together while settings are chosen.
        """
        params = self._params()
        x, spaces = as_matrix(responses, "responses", least=2), as_spaces(features)
        check_trials(x, spaces)
        pools = pools_of(as_regions(regions, x.shape[1]), None)
        training = Training(spaces, as_runs(runs, len(x)), as_stimuli(stimuli, spaces))
        fitted = fit_decoder(x, training, params, pools)
        return self._take(fitted, Shapes.of(features, spaces).form, x.shape[1])

    def _responses(self, responses: Any) -> np.ndarray:
        check_is_fitted(self)
        x = as_matrix(responses, "responses")
        check_width(x, self.n_features_in_, "responses")
        return x

    def predict(self, responses: Any) -> Any:
        """The features of (trials, voxels) responses, in the form that `fit` had: array or dict."""
        x = self._responses(responses).astype(precision_of(responses), copy=False)
        return self.shapes_.answer(self.fitted_.predict(x))

    def identify(self, responses: Any, candidates: Any) -> np.ndarray:
        """(trials, candidates) scores, highest for the stimulus that each trial most likely showed.

        responses: (trials, voxels). candidates: their features, in the form that `fit` had.
        """
        x = self._responses(responses)
        return self.fitted_.scores(x, self.shapes_.matching(candidates, "candidates"))

    def save(self, folder: str | PathLike[str], **notes: Any) -> None:
        """Write the fitted model to a folder, with any `notes` in its model.json."""
        check_is_fitted(self)
        fitted = self.fitted_
        header, arrays = fitted.mapping.stored()
        header |= {
            "format": FORMAT,
            "model": "BrainDecoder",
            "params": self.get_params(),
            "spaces": list(fitted.joining.widths.items()),
            "scales": fitted.joining.scales,
            "form": self.shapes_.form,
            "inputs": self.n_features_in_,
        }
        identifier = fitted.identifier.stored() if fitted.identifier else {}
        save_model(Path(folder), notes | header, arrays | identifier | {"mean": fitted.mean})

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open what `save` wrote, or the folder `decoder` of the `decode` stage."""
        header, arrays = load_model(Path(folder))
        if header.get("model") != "BrainDecoder":
            if "layers" not in header or "voxels" not in header:
                raise InputError(f"{folder}: holds no BrainDecoder")
            layers = Layers.restored(header, arrays)
            mean = layers.layers[-1][1]  # the last bias of format 1 is the training mean
            fitted = Fitted(layers, Joining({ONLY_SPACE: len(mean)}, [1.0]), mean)
            return cls()._take(fitted, "matrix", len(header["voxels"]))
        decoder = cls(**header["params"])
        params = decoder._params()
        mapping: Layers | Plugin
        if isinstance(params, PluginParams):
            mapping = Plugin(params, arrays["responses"], arrays["features"])
        else:
            mapping = Layers.restored(header, arrays)
        identifier = Identifier.restored(arrays) if "identifier/columns" in arrays else None
        fitted = Fitted(mapping, Joining(dict(header["spaces"]), header["scales"]), arrays["mean"], identifier)
        return decoder._take(fitted, header["form"], header["inputs"])
