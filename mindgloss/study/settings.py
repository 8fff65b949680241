"""The whole of params.yaml, with the references between its parts checked."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.splits import SplitParams
from mindgloss.captioning.params import CaptionerParams
from mindgloss.core.errors import InputError, listed
from mindgloss.core.schema import Schema, read_params, validated
from mindgloss.datasets.coco import CaptionFile, CaptionSetParams
from mindgloss.datasets.demo.params import DemoParams
from mindgloss.datasets.own_features import OwnFeatures
from mindgloss.datasets.picture_sets import PictureSet
from mindgloss.datasets.study_params import StudyParams
from mindgloss.vision.params import BackboneParams
from mindgloss.words.params import CorpusParams, PretrainedParams, SkipGramParams
from mindgloss.zeroshot.params import ZeroShotParams

# Names become parts of paths, commands and DVC's dotted keys.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


class Extraction(Schema):
    pictures: str
    backbone: str


class Words(Schema):
    corpora: dict[Name, CorpusParams]
    word2vec: dict[Name, SkipGramParams]
    pretrained: dict[Name, PretrainedParams]


class ZeroShot(Schema):
    seen: str
    unseen: str
    backbones: list[str]
    default: str
    models: dict[Name, ZeroShotParams]


class Caption(Schema):
    datasets: dict[Name, CaptionSetParams]
    default: str
    models: dict[Name, CaptionerParams]


class BrainStudy(Schema):
    pictures: str
    read: StudyParams
    split: SplitParams


class Brain(Schema):
    studies: dict[Name, BrainStudy]
    backbones: list[str]
    default: str
    decoders: dict[Name, DecoderParams]


class Encode(Schema):
    backbones: list[str]
    pictures: bool
    settings: EncodingParams


class BrainCaption(Schema):
    references: dict[Name, CaptionFile]
    decoders: list[str]
    captioner: str
    backbone: str


class Naming(Schema):
    studies: list[str]
    decoders: list[str]
    model: str
    backbone: str
    vectors: str


class Report(Schema):
    title: str
    data: str
    examples: NonNegativeInt
    seed: NonNegativeInt


class Settings(Schema):
    generated_data: bool
    generate: dict[Name, DemoParams]
    pictures: dict[Name, PictureSet]
    backbones: dict[Name, BackboneParams]
    features: dict[Name, Extraction]
    own_features: dict[Name, OwnFeatures]
    words: Words
    zeroshot: ZeroShot
    caption: Caption
    brain: Brain
    encode: Encode
    brain_caption: BrainCaption
    naming: Naming
    report: Report


def _references(s: Settings) -> Iterator[tuple[str, str, Iterable[str]]]:
    """Each name that one part gives: where it stands, the name, and what it must be among."""
    made: list[Extraction | OwnFeatures] = [*s.features.values(), *s.own_features.values()]
    tables = [f"{table.pictures} with {table.backbone}" for table in made]
    vectors = [*s.words.word2vec, *s.words.pretrained]
    for name, extraction in s.features.items():
        yield f"features.{name}.pictures", extraction.pictures, s.pictures
        yield f"features.{name}.backbone", extraction.backbone, s.backbones
    for name, own in s.own_features.items():
        yield f"own_features.{name}.pictures", own.pictures, s.pictures
    for name, training in s.words.word2vec.items():
        yield f"words.word2vec.{name}.corpus", training.corpus, s.words.corpora
    for pictures, backbone in product((s.zeroshot.seen, s.zeroshot.unseen), s.zeroshot.backbones):
        yield "zeroshot needs an entry of `features`", f"{pictures} with {backbone}", tables
    for name, model in s.zeroshot.models.items():
        yield f"zeroshot.models.{name}.backbone", model.backbone, s.zeroshot.backbones
        yield f"zeroshot.models.{name}.vectors", model.vectors, vectors
        yield "zeroshot.default", s.zeroshot.default, s.zeroshot.models
    for name in s.caption.datasets:
        yield "caption.datasets, which are named after their pictures", name, s.pictures
    for name, captioner in s.caption.models.items():
        yield f"caption.models.{name}.dataset", captioner.dataset, s.caption.datasets
        yield (
            f"caption.models.{name} needs an entry of `features`",
            f"{captioner.dataset} with {captioner.backbone}",
            tables,
        )
        yield "caption.default", s.caption.default, s.caption.models
    for name, study in s.brain.studies.items():
        for backbone in s.brain.backbones or ["a backbone in brain.backbones"]:
            yield (f"brain.studies.{name} needs an entry of `features`", f"{study.pictures} with {backbone}", tables)
        yield from (("encode.backbones", backbone, s.brain.backbones) for backbone in s.encode.backbones)
        yield from [("brain.default", s.brain.default, s.brain.decoders)] if s.brain.decoders else []
    yield from (("brain_caption.references", name, s.brain.studies) for name in s.brain_caption.references)
    for _, decoder in product(s.brain_caption.references, s.brain_caption.decoders):
        yield (
            "brain_caption.decoders (they need refits > 0)",
            decoder,
            [k for k, d in s.brain.decoders.items() if d.refits],
        )
        yield "brain_caption.captioner", s.brain_caption.captioner, s.caption.models
        yield "brain_caption.backbone", s.brain_caption.backbone, s.brain.backbones
        yield (
            "brain_caption.backbone",
            s.brain_caption.backbone,
            [s.caption.models[s.brain_caption.captioner].backbone],
        )
    for name, decoder in product(s.naming.studies, s.naming.decoders):
        yield "naming.studies", name, s.brain.studies
        yield "naming.decoders", decoder, s.brain.decoders
        yield "naming.model", s.naming.model, s.zeroshot.models
        yield "naming.backbone", s.naming.backbone, s.brain.backbones
        yield "naming.backbone", s.naming.backbone, [s.zeroshot.models[s.naming.model].backbone]
        yield "naming.vectors", s.naming.vectors, [s.zeroshot.models[s.naming.model].vectors]


def load_settings(path: Path) -> Settings:
    settings = validated(Settings, read_params(path), "")
    for where, name, known in _references(settings):
        if name not in known:
            raise InputError(f"{path.name}: {where}: `{name}` is not among: {listed(known, 30) or 'nothing'}")
    return settings
