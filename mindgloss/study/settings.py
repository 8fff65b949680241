"""The whole of params.yaml, with the references between its parts checked."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt
from ruamel.yaml import YAML, YAMLError

from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.splits import SplitParams
from mindgloss.captioning.params import CaptionerParams
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.plugins import plugins_of
from mindgloss.core.schema import Schema, read_params, validated
from mindgloss.datasets.coco import CaptionFile, CaptionSetParams
from mindgloss.datasets.demo.params import DemoParams
from mindgloss.datasets.own_features import OwnFeatures
from mindgloss.datasets.picture_sets import PictureSet
from mindgloss.datasets.study_params import StudyParams
from mindgloss.vision.params import BackboneParams
from mindgloss.words.params import CorpusParams, PretrainedParams, SkipGramParams, TextEncoderParams
from mindgloss.zeroshot.params import ZeroShotParams

# Names become parts of paths, commands and DVC's dotted keys.
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
# The backbone of a user's table is no key, so it may also be called `clip_v1.5`.
BackboneName = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]
# What data/ holds besides generated data. DVC deletes a stage's output before it runs the stage.
TAKEN_FOLDERS = (
    "captions classes designs features groups index models raw references report responses results stamps voxels words"
).split()


class Extraction(Schema):
    """Which set of pictures goes through which backbone."""

    pictures: str
    backbone: str


class Words(Schema):
    """Corpora and word vectors."""

    corpora: dict[Name, CorpusParams] = {}
    word2vec: dict[Name, SkipGramParams] = {}
    pretrained: dict[Name, PretrainedParams] = {}


class ZeroShot(Schema):
    """Models that name pictures of unseen classes."""

    seen: str = ""
    unseen: str = ""
    backbones: list[BackboneName] = []
    default: str = ""
    models: dict[Name, ZeroShotParams] = {}


class Caption(Schema):
    """Caption sets, and the captioners that learn from them."""

    datasets: dict[Name, CaptionSetParams] = {}
    default: str = ""
    models: dict[Name, CaptionerParams] = {}


class BrainStudy(Schema):
    """One recording: its stimuli, how it is read, and how its trials are split."""

    pictures: str
    read: StudyParams
    split: SplitParams = Field(default_factory=SplitParams)


class Brain(Schema):
    """Each recording is decoded into each backbone's features by each decoder."""

    studies: dict[Name, BrainStudy] = {}
    backbones: list[BackboneName] = []
    default: str = ""
    decoders: dict[Name, DecoderParams] = {}
    groups: dict[Name, Annotated[list[str], Field(min_length=2)]] = {}  # each lists recordings


class TextRecording(Schema):
    """A recording whose stimuli are the trials' `text`."""

    read: StudyParams
    split: SplitParams = Field(default_factory=SplitParams)


class Texts(Schema):
    """Each recording is decoded into each encoder's features, and predicted from them."""

    recordings: dict[Name, TextRecording] = {}
    encoders: dict[Name, TextEncoderParams] = {}
    naming: dict[Name, str] = {}  # for a recording with wnids, the encoder that names its trials


class Encode(Schema):
    """Voxel-wise models and their maps."""

    backbones: list[BackboneName] = []
    pictures: bool = True
    settings: EncodingParams = Field(default_factory=EncodingParams)


class BrainCaption(Schema):
    """Captions of decoded features."""

    references: dict[Name, CaptionFile] = {}
    decoders: list[str] = []
    captioner: str = ""
    backbone: str = ""


class Naming(Schema):
    """Nouns for brain responses."""

    studies: list[str] = []
    decoders: list[str] = []
    model: str = ""
    backbone: str = ""
    vectors: str = ""


class Report(Schema):
    """The report's heading, and how it draws its examples."""

    title: str = "A mindgloss study"
    data: str = ""
    credits: dict[Path, str] = {}  # each is shown only while the study reads data under its path
    examples: NonNegativeInt = 6
    seed: NonNegativeInt = 0


class Settings(Schema):
    """All of params.yaml. A section that is left out is switched off."""

    generated_data: bool = False
    generate: dict[Name, DemoParams] = {}
    pictures: dict[Name, PictureSet] = {}
    backbones: dict[Name, BackboneParams] = {}
    features: dict[Name, Extraction] = {}
    own_features: dict[Name, OwnFeatures] = {}
    words: Words = Field(default_factory=Words)
    zeroshot: ZeroShot = Field(default_factory=ZeroShot)
    caption: Caption = Field(default_factory=Caption)
    brain: Brain = Field(default_factory=Brain)
    texts: Texts = Field(default_factory=Texts)
    encode: Encode = Field(default_factory=Encode)
    brain_caption: BrainCaption = Field(default_factory=BrainCaption)
    naming: Naming = Field(default_factory=Naming)
    report: Report = Field(default_factory=Report)

    def backbones_of(self, recording: str) -> list[str]:
        """The feature spaces that a recording is decoded into: backbones, or encoders of texts."""
        is_text = recording in self.texts.recordings
        return list(self.texts.encoders if is_text else self.brain.backbones)

    def decoded(self) -> list[tuple[str, str]]:
        """Each recording with each feature space that it is decoded into."""
        return [(name, space) for name in self.brain.studies for space in self.backbones_of(name)]

    def encoded(self) -> list[tuple[str, str]]:
        """Each recording with each feature space that its voxels are predicted from."""
        return [
            (name, space)
            for name, space in self.decoded()
            if name in self.texts.recordings or space in self.encode.backbones
        ]

    def named(self) -> list[str]:
        """The recordings whose trials are named by nouns."""
        return [*self.naming.studies, *self.texts.naming]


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
            is_one_table = f"{study.pictures} with {backbone}" in tables
            for part in [backbone] if is_one_table else backbone.split("+"):
                yield f"brain.studies.{name} needs an entry of `features`", f"{study.pictures} with {part}", tables
        yield from (("encode.backbones", backbone, s.brain.backbones) for backbone in s.encode.backbones)
        if s.brain.decoders:
            yield "brain.default", s.brain.default, s.brain.decoders
    for name, people in s.brain.groups.items():
        yield from ((f"brain.groups.{name}", person, [*s.brain.studies, *s.texts.recordings]) for person in people)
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


def _text_references(s: Settings) -> Iterator[tuple[str, str, Iterable[str]]]:
    """Like `_references`, for the section `texts`."""
    for name, encoder in s.texts.encoders.items():
        if encoder.vectors:
            vectors = [*s.words.word2vec, *s.words.pretrained]
            yield f"texts.encoders.{name}.vectors", encoder.vectors, vectors
    if s.texts.recordings and not s.texts.encoders:
        yield "texts.recordings", "an encoder in texts.encoders", []
    if s.texts.recordings and s.brain.decoders:
        yield "brain.default", s.brain.default, s.brain.decoders
    for name, space in s.texts.naming.items():
        yield "texts.naming", name, s.texts.recordings
        yield f"texts.naming.{name}", space, s.texts.encoders
        for decoder in s.naming.decoders or ["a decoder for texts.naming"]:
            yield "naming.decoders", decoder, s.brain.decoders


def _with_text_recordings(s: Settings) -> Settings:
    """The settings with each of `texts.recordings` among `brain.studies` too."""
    studies = dict(s.brain.studies)
    for name, recording in s.texts.recordings.items():
        if name in studies or name in s.pictures:
            raise InputError(
                f"params.yaml: texts.recordings.{name}: a recording of pictures or a set of "
                "pictures has this name too; choose another"
            )
        studies[name] = BrainStudy(pictures=name, **dict(recording))
    return s.model_copy(update={"brain": s.brain.model_copy(update={"studies": studies})})


def _check_names(s: Settings) -> None:
    """Refuse names that would not stay apart in the paths and the stage names made of them."""
    for name, own in s.own_features.items():
        validated(BackboneName, own.backbone, f"own_features.{name}.backbone")
    for name in s.generate:
        if name.lower() in TAKEN_FOLDERS:
            raise InputError(f"params.yaml: generate.{name}: would overwrite data/{name}; choose another name")
    for name, people in s.brain.groups.items():
        if len(set(people)) < len(people):
            raise InputError(f"params.yaml: brain.groups.{name}: lists a person twice")
    matrices = [
        product(s.brain.studies, set(s.brain.backbones), s.brain.decoders),
        product(s.brain.studies, set(s.encode.backbones)),
        product(s.texts.recordings, s.texts.encoders, s.brain.decoders or [""]),
        product(s.texts.naming, set(s.naming.decoders)),
        product(s.brain_caption.references, set(s.brain_caption.decoders)),
        product(set(s.naming.studies), set(s.naming.decoders)),
    ]
    for matrix in matrices:
        for name, count in Counter("-".join(parts) for parts in matrix).items():
            if count > 1:
                raise InputError(f"params.yaml: brain: {count} stages would be named `{name}`; use _ for - in a name")


def _with_default_models(params: dict[str, Any]) -> dict[str, Any]:
    """Where a section names no default, its first model is the default."""
    for section, key in [("zeroshot", "models"), ("caption", "models"), ("brain", "decoders")]:
        part = params.get(section)
        if isinstance(part, dict) and isinstance(part.get(key), dict) and part[key]:
            part.setdefault("default", next(iter(part[key])))
    return params


def load_settings(path: Path) -> Settings:
    """The settings in the params.yaml at `path`, or an InputError that names the faulty key."""
    with blaming(path, YAMLError):
        YAML().load(path)  # the quicker reader lets a section stand twice in a file that holds `<<`
    with plugins_of(path.parent):
        settings = validated(Settings, _with_default_models(read_params(path)), "")
    _check_names(settings)
    for where, name, known in chain(_references(settings), _text_references(settings)):
        if name not in known:
            raise InputError(f"{path.name}: {where}: `{name}` is not among: {listed(known, 30) or 'nothing'}")
    return _with_text_recordings(settings)
