"""`Captioner`, the class through which notebooks and stages use every kind of captioner."""

from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mindgloss.captioning.consensus import Consensus
from mindgloss.captioning.nic import Captioned, ShowAndTell
from mindgloss.captioning.params import RECOMMENDED, SCHEMAS, CaptionerParams, PluginParams
from mindgloss.captioning.plugin import Plugin
from mindgloss.captioning.scores import score_captions
from mindgloss.core.configurable import Configurable, defaults_of
from mindgloss.core.errors import InputError
from mindgloss.core.features import Origin
from mindgloss.core.rows import as_fitted, as_rows, as_texts, carried_origin, for_each_row
from mindgloss.core.schema import validated
from mindgloss.core.stored import load_model, save_model

KINDS: dict[str, Any] = {"consensus": Consensus, "nic": ShowAndTell}
STUDY_KEYS = {"dataset": "", "backbone": ""}  # names in a study, which a model only records


class Captioner(Configurable):
    """Writes captions from feature vectors, be they of pictures or decoded from a brain.

    kind: "consensus" is our model and "nic" the brain paper's. Any other names a plugin.
    settings: any key of the kind's entry in params.yaml. `get_params()` lists them.

    After `fit`: `n_features_in_`, `origin_` (what made the features), `params_` (the checked
    settings), `history_` (the loss by epoch) and `model_`.

    >>> model = Captioner().fit(features, captions)
    >>> model.predict(new_features)
    """

    def __init__(self, kind: str = "consensus", **settings: Any) -> None:
        super().__init__(kind, **settings)

    def _defaults(self) -> dict[str, Any]:
        if self.kind not in SCHEMAS:
            return {}
        return defaults_of(SCHEMAS[self.kind]) | RECOMMENDED[self.kind]

    def fit(
        self,
        features: Any,
        y: Any,
        validation: tuple[Any, Any] | None = None,
        work: str | PathLike[str] | None = None,
    ) -> Self:
        """Learn from pictures and their captions.

        features: (pictures, width). An array that is mapped from a file stays out of memory.
        y: a caption or a list of captions for each picture, in order or keyed by id; or a DataFrame
            with the columns `id` and `caption`.
        validation: the features and captions of other pictures, whose CIDEr chooses the epoch.
            Without them, the last epoch is kept.
        work: a folder for these data and settings alone. Training that was killed resumes from it.
        """
        params = validated(CaptionerParams, STUDY_KEYS | self.get_params(), "", "Captioner")
        training = Captioned(as_rows(features), _captions(y, features, "y"))
        if len(training.features) < 2 or training.features.shape[1] < 2:
            raise InputError(f"features: the shape {training.features.shape} is too small to learn from")
        width, origin = training.features.shape[1], carried_origin(features)
        held_out = None
        if validation is not None and not isinstance(params, PluginParams):
            held_out = _validation_set(validation, width, origin, params.validation_pictures)
        model_class = KINDS.get(params.kind, Plugin)
        self.model_, self.history_ = model_class.fit(params, training, held_out, work and Path(work))
        self.params_, self.n_features_in_, self.origin_ = params, width, origin
        return self

    def caption(self, features: Any) -> list[list[str]]:
        """Up to three captions for each row of (pictures, width), best first."""
        check_is_fitted(self)
        return self.model_.caption(as_fitted(features, self.n_features_in_, self.origin_))

    def predict(self, features: Any) -> np.ndarray:
        """(pictures,): the best caption for each row of (pictures, width)."""
        return np.array([captions[0] for captions in self.caption(features)], object)

    def score(self, features: Any, y: Any) -> float:
        """CIDEr against the captions `y`, which are given as for `fit`."""
        best = self.predict(features).tolist()
        cider = score_captions(best, _captions(y, features, "y"))[0]["cider"]
        if cider is None:
            raise InputError("features: CIDEr is undefined for a single picture")
        return cider

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load` reads. That of our model holds its training captions."""
        check_is_fitted(self)
        header, arrays = self.model_.stored()
        common = {"params": self.params_.model_dump(), "width": self.n_features_in_, "origin": self.origin_}
        save_model(Path(folder), common | header, arrays)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """A captioner that `save` wrote, in a notebook or in a study."""
        header, arrays = load_model(Path(folder))
        if not {"params", "width"} <= header.keys():
            raise InputError(f"{folder}: holds no captioner")
        params = validated(CaptionerParams, header["params"], "", str(folder))
        loaded = cls(**params.model_dump())
        loaded.model_ = KINDS.get(params.kind, Plugin).restored(params, header, arrays)
        loaded.params_, loaded.n_features_in_, loaded.origin_ = params, header["width"], header["origin"]
        return loaded


def _captions(y: Any, features: Any, argument: str) -> list[list[str]]:
    """One or more captions for each row of `features`."""
    if isinstance(y, pd.DataFrame):
        if not {"id", "caption"} <= set(y):
            raise InputError(f"{argument}: a DataFrame needs the columns `id` and `caption`")
        y = y.groupby("id")["caption"].agg(list).to_dict()
    groups = for_each_row(y, features, argument)
    return [as_texts(group, f"{argument}, row {row}") for row, group in enumerate(groups)]


def _validation_set(validation: tuple[Any, Any], width: int, origin: Origin, most: int) -> Captioned:
    """At most `most` of the pictures, chosen at random but the same every time."""
    if not (isinstance(validation, tuple | list) and len(validation) == 2):
        raise InputError("validation: expected the pair (features, captions)")
    features, y = validation
    rows = as_fitted(features, width, origin, "validation features")
    captions = _captions(y, features, "validation captions")
    if len(rows) < 2:
        raise InputError("validation: CIDEr is undefined for a single picture")
    kept = np.sort(np.random.default_rng(0).permutation(len(rows))[:most])
    return Captioned(rows[kept], [captions[row] for row in kept])
