"""A study's trained models, for new pictures and new responses."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import chdir
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, listed
from mindgloss.core.features import Origin, check_same_origin, matrix
from mindgloss.core.files import digest, downloaded, file_digest
from mindgloss.core.plugins import plugins_of
from mindgloss.core.ranking import top_columns
from mindgloss.core.stored import cached_array, model_header
from mindgloss.study.layout import files_in, study_root
from mindgloss.study.pin import library_digest
from mindgloss.study.settings import load_settings
from mindgloss.study.staleness import require_current
from mindgloss.words.candidates import chosen_nouns, familiar_nouns
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.model import ZeroShotModel

Result = dict[str, Any]


def _with_plugins[Method: Callable[..., Any]](method: Method) -> Method:
    """Let a method of `Study` find that study's plugins, whatever the working folder is."""

    @wraps(method)
    def wrapped(self: Study, *arguments: Any, **options: Any) -> Any:
        with plugins_of(self.root):
            return method(self, *arguments, **options)

    return cast(Method, wrapped)


def _chosen(name: str | None, default: str, known: Mapping[str, Any], what: str) -> str:
    if (name or default) not in known:
        raise InputError(f"params.yaml has no {what} `{name or default}`; it has {listed(known) or 'none'}")
    return name or default


def _ranked(scores: np.ndarray, nouns: list[Noun], top: int) -> list[list[Result]]:
    if top < 1:
        raise InputError(f"top must be 1 or more, not {top}")
    return [
        [
            {
                "wnid": nouns[c].wnid or None,
                "name": nouns[c].name,
                "score": float(row[c]),
                "definition": nouns[c].definition,
            }
            for c in best
        ]
        for row, best in zip(scores, top_columns(scores, top), strict=True)
    ]


class Study:
    """The models and scores that `dvc repro` left in `folder`.

    Every method refuses a result that no longer matches the study's params, inputs and code.
    `model` overrides the default in params.yaml.
    """

    def __init__(self, folder: str | PathLike[str] = ".") -> None:
        self.root = study_root(Path(folder))
        self.settings = load_settings(self.root / "params.yaml")
        self.models = self.root / "data/models"

    @_with_plugins
    def classify(
        self,
        source: str | PathLike[str],
        among: Iterable[str] | None = None,
        define: Iterable[str] = (),
        top: int = 5,
        model: str | None = None,
        skip_bad: bool = False,
    ) -> list[Result]:
        """Name each picture among wnids or words, and classes given as "NAME: DEFINITION".

        With neither, among WordNet's familiar concrete nouns.
        """
        downloaded(Path(source))
        name = _chosen(model, self.settings.zeroshot.default, self.settings.zeroshot.models, "zero-shot model")
        self._require_current(self.models / "zeroshot" / name)
        zeroshot, nouns, prototypes = self._candidates(name, among, define)
        return [
            {"id": id, "top": best}
            for ids, features in self._features(Path(source), zeroshot.origin, skip_bad)
            for id, best in zip(ids, _ranked(zeroshot.scores(features, prototypes), nouns, top), strict=True)
        ]

    @_with_plugins
    def caption(self, source: str | PathLike[str], model: str | None = None, skip_bad: bool = False) -> list[Result]:
        """Each picture's three best captions."""
        from mindgloss.captioning.models import Captioner

        name = _chosen(model, self.settings.caption.default, self.settings.caption.models, "captioner")
        self._require_current(self.models / "caption" / name)
        captioner = Captioner.load(self.models / "caption" / name)
        return [
            {"id": id, "captions": captions}
            for ids, features in self._features(Path(source), captioner.origin_, skip_bad)
            for id, captions in zip(ids, captioner.caption(features), strict=True)
        ]

    @_with_plugins
    def decode(
        self,
        responses: np.ndarray | str | PathLike[str],
        study: str | None = None,
        among: Iterable[str] | None = None,
        top: int = 5,
        model: str | None = None,
    ) -> list[Result]:
        """Captions and nouns for each row of (trials, voxels), prepared as the study's own responses were.

        `study` names the recording, if there are several. Where neither is made, its `stimuli` are
        ranked instead, or the pictures or texts in `among`.
        """
        from mindgloss.brain.decoder import BrainDecoder
        from mindgloss.brain.recording import Recording, aligned, as_trained, read_matrix
        from mindgloss.joint.naming import Namer
        from mindgloss.study.stimulus_ranking import StimulusRanking

        s = self.settings
        if study is None and len(s.brain.studies) > 1:
            raise InputError(f"name the recording with --study: {listed(s.brain.studies)}")
        study = _chosen(study, next(iter(s.brain.studies), ""), s.brain.studies, "study")
        name = _chosen(model, s.brain.default, s.brain.decoders, "decoder")
        self._require_current(
            *(self.models / "decode" / study / backbone / name for backbone in s.backbones_of(study)),
            *(self.models / "caption" / each for each in s.caption.models if each == s.brain_caption.captioner),
            self.models / "naming" / study / name,
            *([Path(responses).resolve()] if isinstance(responses, str | PathLike) else []),
        )
        if isinstance(responses, np.ndarray):
            rows = np.atleast_2d(responses)
        elif Path(responses).is_dir():
            rows = aligned(Recording.load(Path(responses)), Recording.load(self.root / "data/responses" / study))
        else:
            rows = read_matrix(downloaded(Path(responses)))
        parts: dict[str, list[Any]] = {}
        is_text = study in s.texts.recordings
        has_captioner = s.brain_caption.captioner in s.caption.models
        if has_captioner and s.brain_caption.backbone in s.brain.backbones and not is_text:
            from mindgloss.captioning.models import Captioner

            folder = self.models / "decode" / study / s.brain_caption.backbone / name / "decoder"
            header, captioner = (
                model_header(folder),
                Captioner.load(self.models / "caption" / s.brain_caption.captioner),
            )
            check_same_origin(captioner.origin_, header["origin"], folder)
            decoded = BrainDecoder.load(folder).predict(as_trained(rows, header))
            parts["captions"] = captioner.caption(decoded["feature"] if isinstance(decoded, dict) else decoded)
        if study in s.naming.studies and name in s.naming.decoders:
            folder = self.models / "naming" / study / name
            header = model_header(folder / "decoder")
            if header["zeroshot"] != file_digest(self.models / "zeroshot" / s.naming.model / "model.safetensors"):
                raise InputError(f"{folder}: made for another zero-shot model; run `dvc repro`")
            prepared = as_trained(rows, header)
            _, nouns, prototypes = self._candidates(s.naming.model, among, ())
            parts["nouns"] = _ranked(Namer.load(folder).scores(prepared, prototypes), nouns, top)
        if study in s.texts.naming and name in s.naming.decoders:
            folder = self.models / "naming" / study / name
            prepared = as_trained(rows, model_header(folder / "decoder"))
            nouns, prototypes = self._text_candidates(s.texts.naming[study], among)
            parts["nouns"] = _ranked(Namer.load(folder).scores(prepared, prototypes), nouns, top)
        if not parts or (is_text and among is None):
            parts["stimuli"] = StimulusRanking(self.root, s, study).rank(rows, name, among, top)
        return [{"trial": n, **{key: values[n] for key, values in parts.items()}} for n in range(len(rows))]

    def scores(self) -> pd.DataFrame:
        """Every result's scores: a row for each measure, region and layer, with its chance, interval and p."""
        from mindgloss.study.results import score_frame

        require_current(self.root, [Path("metrics")])
        return score_frame(self.settings, self.root / "metrics")

    def compare(self, a: str, b: str, measure: str | None = None) -> pd.DataFrame:
        """The paired difference `a` minus `b`, with a row for each pair of results that they mean.

        >>> study.compare("ours", "ridge")
        >>> study.compare("decode/sub-01/vgg16/ours", "decode/sub-01/vgg16/ours@HEAD~1")
        """
        from mindgloss.study.comparing import compare

        return compare(self.root, self.settings, a, b, measure)

    @_with_plugins
    def export(
        self, folder: str | PathLike[str], form: str = "parquet", parts: Sequence[str] | None = None, only: str = ""
    ) -> list[Path]:
        """Write scores, held-out predictions and weights into a new folder, and give the files.

        form: "parquet", "tsv" or "image". parts: some of "scores", "predictions" and "weights".
        only: a part of the results' names, such as "encode" or "decode/sub-01".
        """
        from mindgloss.study.export import PARTS, export

        return export(self.root, self.settings, Path(folder), form, parts or PARTS, only)

    def _require_current(self, *folders: Path) -> None:
        require_current(self.root, folders, old_models=True)

    def _features(self, path: Path, origin: Origin, skip_bad: bool) -> Iterator[tuple[list[str], np.ndarray]]:
        from mindgloss.vision.backbones import backbone_of
        from mindgloss.vision.features import feature_tables

        with chdir(self.root):  # a weights file is named from the study's root
            backbone = backbone_of(origin)
        for table in feature_tables(path, backbone, skip_bad):
            yield table["id"].to_pylist(), matrix(table["feature"])

    def _text_candidates(self, encoder: str, among: Iterable[str] | None) -> tuple[list[Noun], np.ndarray]:
        """The nouns in `among`, or else the familiar ones, with their vectors by a text encoder."""
        from mindgloss.joint.text_model import TextModel
        from mindgloss.study.stimulus_ranking import text_encoder

        lexicon = Lexicon(self.root / "data/words/wordnet.parquet")
        dictionary = lexicon.dictionary
        nouns = chosen_nouns(among, (), dictionary) or dictionary.lookup(familiar_nouns(dictionary))
        model = TextModel.of(text_encoder(self.root, self.settings, encoder))
        return nouns, model.prototypes(nouns, lexicon)[0]

    def _candidates(
        self, name: str, among: Iterable[str] | None, define: Iterable[str]
    ) -> tuple[ZeroShotModel, list[Noun], np.ndarray]:
        from mindgloss.zeroshot.estimator import ZeroShot

        folder, cache, words = self.models / "zeroshot" / name, self.root / ".cache", self.root / "data/words"
        vectors = words / "vectors" / self.settings.zeroshot.models[name].vectors
        lexicon = Lexicon(words / "wordnet.parquet", vectors, cache)
        model = ZeroShot.load(folder, lexicon).model_
        if nouns := chosen_nouns(among, define, lexicon.dictionary):
            model.refuse_unknown(nouns, lexicon)
            return model, nouns, model.prototypes(nouns, lexicon)[0]
        files = [*sorted(folder.iterdir()), *files_in(self.root / "plugins")]
        key = digest(library_digest(), [file_digest(file) for file in files])
        wnids = cached_array(
            cache / f"nouns-{key}.npy", lambda: np.unique([*familiar_nouns(lexicon.dictionary), *model.seen])
        )
        nouns = lexicon.dictionary.lookup(wnids.tolist())
        return (
            model,
            nouns,
            cached_array(cache / f"prototypes-{key}.npy", lambda: model.prototypes(nouns, lexicon)[0]),
        )
