"""`ZeroShot`, the class through which notebooks and stages use every kind of zero-shot model."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from mindgloss.core.configurable import Configurable, defaults_of
from mindgloss.core.errors import InputError
from mindgloss.core.features import Origin
from mindgloss.core.ranking import rank_truth
from mindgloss.core.rows import UNKNOWN_ORIGIN, as_fitted, as_rows, as_texts, carried_origin, for_each_row
from mindgloss.core.schema import validated
from mindgloss.core.stored import load_model, save_model
from mindgloss.words.candidates import noun_of_each
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.vectors import WordVectors
from mindgloss.zeroshot.evaluation import Evaluation, evaluate
from mindgloss.zeroshot.model import ZeroShotModel
from mindgloss.zeroshot.params import RECOMMENDED, SCHEMAS, ZeroShotParams
from mindgloss.zeroshot.registry import check_model, model_class, restored
from mindgloss.zeroshot.seen import SeenClasses


class ZeroShot(ClassifierMixin, Configurable):
    """Names pictures by dictionary definitions, among classes of which it saw no picture.

    A class is a WordNet id ("n02363005"), a noun ("beaver") or your own "NAME: DEFINITION".

    kind: "kernel" is our model, and "dem" the definitions paper's.
    vectors: word vectors, as a dict, a DataFrame indexed by word, gensim's KeyedVectors or a study's
        folder of them. "dem" needs them; "kernel" does without that view if there are none.
    backbone: the timm model that made the features, where they are a plain array. "kernel" learns
        from that network's classifier, and from the pictures alone if the network is not known.
    settings: any other key of the kind's entry in params.yaml. `get_params()` lists them.

    After `fit`: `classes_`, `n_features_in_`, `history_` (the loss by epoch), `model_` and `lexicon_`.

    >>> model = ZeroShot().fit(features, labels)
    >>> model.predict(new_features, among=["otter", "kayak: a narrow covered canoe"])
    """

    def __init__(self, kind: str = "kernel", **settings: Any) -> None:
        super().__init__(kind, **settings)

    def _defaults(self) -> dict[str, Any]:
        inputs = {"backbone": "", "vectors": None}
        if self.kind not in SCHEMAS:
            return inputs
        return inputs | defaults_of(SCHEMAS[self.kind]) | RECOMMENDED[self.kind]

    def _params(self, origin: Origin) -> ZeroShotParams:
        """The settings, checked."""
        settings = self.get_params()
        if not isinstance(settings["vectors"], str):
            settings["vectors"] = ""  # only a name is recorded
        if self.kind == "kernel" and "backbone" not in origin and "classifier_weight" not in self._given():
            settings["classifier_weight"] = 0.0
        params = validated(ZeroShotParams, settings, "", "ZeroShot")
        check_model(params)
        return params

    def fit(self, features: Any, y: Any) -> Self:
        """Learn from (pictures, width) features of seen classes. `y` holds each picture's class."""
        settings = self.get_params()
        frame = pd.DataFrame(as_rows(features), copy=False)
        labels = _labels(y, features)
        frame.attrs["origin"] = carried_origin(features)
        if settings["backbone"] and frame.attrs["origin"] == UNKNOWN_ORIGIN:
            from mindgloss.vision.features import named_backbone  # timm is slow to import

            frame.attrs["origin"] = named_backbone(settings["backbone"]).origin()
        lexicon = Lexicon(vectors_source=WordVectors.of(settings["vectors"]))
        self.fit_classes(SeenClasses.of(_index(frame, labels, lexicon), frame), lexicon)
        self.classes_ = np.unique(labels).astype(object)
        return self

    def fit_classes(self, seen: SeenClasses, lexicon: Lexicon, work: Path | None = None) -> Self:
        """As `fit`, from pictures that were reduced beforehand, so that they need not fit in memory.

        Training that was killed resumes from `work`, a folder for these data and settings alone.
        """
        params = self._params(seen.origin)
        model, self.history_ = model_class(params.kind).fit(params, seen, lexicon, work)
        return self._take(model, lexicon, seen.wnids)

    def _take(self, model: ZeroShotModel, lexicon: Lexicon, classes: list[str]) -> Self:
        self.model_, self.lexicon_ = model, lexicon
        self.classes_ = np.array(classes, object)
        self.n_features_in_ = model.width
        return self

    def _rows(self, features: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.lexicon_.vectors_source is None and self.lexicon_.vectors.fingerprint != self.model_.vectors:
            raise InputError(
                f"vectors: a study's model needs its word vectors, `{self.model_.params.vectors}`; "
                "give their folder to ZeroShot.load"
            )
        return as_fitted(features, self.n_features_in_, self.model_.origin)

    def scores(self, features: Any, among: str | Iterable[str] | None = None) -> pd.DataFrame:
        """(pictures, candidates); higher is likelier, but a score is no probability.

        among: the candidate classes, seen or not. By default, the classes of `fit`.
        """
        rows = self._rows(features)
        candidates = list(dict.fromkeys(as_texts(self.classes_ if among is None else among, "among")))
        nouns = noun_of_each(candidates, self.lexicon_.dictionary)
        self.model_.refuse_unknown(nouns, self.lexicon_)
        scores = self.model_.scores(rows, self.model_.prototypes(nouns, self.lexicon_)[0])
        ids = features.index if isinstance(features, pd.DataFrame) else None
        return pd.DataFrame(scores, ids, candidates)

    def predict(self, features: Any, among: str | Iterable[str] | None = None) -> np.ndarray:
        """(pictures,): the best candidate for each picture, spelt as in `among`."""
        return self.scores(features, among).idxmax(axis=1).to_numpy(object)

    def score(self, features: Any, y: Any) -> float:
        """Hit@1, with the classes in `y` as the candidates."""
        rows = self._rows(features)
        nouns = noun_of_each(_labels(y, features), self.lexicon_.dictionary)
        truth, _ = pd.factorize(pd.Index([noun.key for noun in nouns]))
        candidates = list({noun.key: noun for noun in nouns}.values())
        scores = self.model_.scores(rows, self.model_.prototypes(candidates, self.lexicon_)[0])
        return float(rank_truth(scores, truth).hit(1).mean())

    def evaluate(self, features: Any, y: Any) -> Evaluation:
        """Hit@K on unseen classes, with intervals and controls. A seen class in `y` is refused.

        `features` may also be a Path to a file of them, with `y` a Series indexed by picture id.
        """
        if isinstance(features, Path):
            check_is_fitted(self)
            index = pd.DataFrame({"id": y.index, "label": y.to_numpy()})
            return evaluate(self.model_, self.lexicon_, index, features)
        frame = pd.DataFrame(self._rows(features), copy=False)
        index = _index(frame, _labels(y, features), self.lexicon_)
        result = evaluate(self.model_, self.lexicon_, index, frame)
        if isinstance(features, pd.DataFrame):
            result.items["id"] = features.index
        return result

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a folder that `load` reads. Word vectors that were given to `fit` go with it."""
        check_is_fitted(self)
        header, arrays = self.model_.header(), self.model_.arrays
        if isinstance(self.lexicon_.vectors_source, WordVectors):
            header |= {"classes": self.classes_.tolist(), "words": self.lexicon_.vectors.words}
            arrays = arrays | {"word_vectors": self.lexicon_.vectors.matrix}
        save_model(Path(folder), header, arrays)

    @classmethod
    def load(cls, folder: str | PathLike[str], vectors: Any = None) -> Self:
        """A saved model. A study's model lies apart from its `vectors`: give their folder too.

        `vectors` may also be a whole `Lexicon`, to use a study's own WordNet and cache.
        """
        header, arrays = load_model(Path(folder))
        if vectors is None and "word_vectors" in arrays:
            vectors = WordVectors(header["words"], arrays["word_vectors"])
        arrays.pop("word_vectors", None)
        lexicon = vectors if isinstance(vectors, Lexicon) else Lexicon(vectors_source=vectors)
        model = restored(header, arrays, Path(folder))
        loaded = cls(**model.params.model_dump() | {"vectors": lexicon.vectors_source})
        return loaded._take(model, lexicon, header.get("classes") or model.pictured or model.seen)


def _labels(y: Any, features: Any) -> list[str]:
    return as_texts(for_each_row(y, features, "y"), "y")


def _index(frame: pd.DataFrame, labels: list[str], lexicon: Lexicon) -> pd.DataFrame:
    """Each row's `id`, and as its `label` the key of the noun that the user meant."""
    keys = [noun.key for noun in noun_of_each(labels, lexicon.dictionary)]
    return pd.DataFrame({"id": frame.index, "label": keys})
