"""Captions in COCO's formats, as plain maps, and with Karpathy's split."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from mindgloss.captioning.ptb import MAX_CHARACTERS
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import parse_json, read_json
from mindgloss.core.schema import Inside, Schema
from mindgloss.core.stimuli import namesakes_of, picture_of_each
from mindgloss.vision.sources import Source

Captions = dict[str, list[str]]
SHAPE_FAULTS = (KeyError, TypeError, AttributeError)  # what JSON of another shape raises


class CaptionSetParams(Schema):
    """Files are named by their path inside `path`, which may lead through an archive."""

    path: Path
    train: Inside
    val: Inside
    # Without it or `karpathy`, a tenth of `val` validates and the rest tests.
    test: Inside | None = None
    # dataset_coco.json; it then decides the split of all the files' pictures.
    karpathy: Inside | None = None


class CaptionFile(Schema):
    """Where the captions of a recording's stimuli are."""

    path: Path  # a JSON file, or a folder or archive that holds `file`
    file: Inside | None = None


def _id(value: object) -> str:
    """42, 42.0 and "42" are one id."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def _entries(document: Any) -> Iterator[tuple[object, object]]:
    """Each caption of a document with its picture's id, neither of them checked."""
    if isinstance(document, Mapping) and "annotations" in document:
        document = document["annotations"]
    if isinstance(document, list | tuple):
        for entry in document:
            yield entry["image_id"], entry["caption"]
        return
    for id, texts in document.items():
        if not isinstance(texts, list | tuple) or not texts:
            texts = [texts]
        for text in texts:
            yield id, text["caption"] if isinstance(text, Mapping) else text


def by_id(document: Any, source: object) -> Captions:
    """From COCO annotations, COCO results, or a map from an id to one caption or several.

    `source` names the document in a refusal.
    """
    expected = "expected COCO captions or a map from ids to captions"
    with blaming(f"{source}: {expected}, but failed at", *SHAPE_FAULTS):
        entries = list(_entries(document))
    captions: Captions = {}
    for id, text in entries:
        if not isinstance(text, str):
            raise InputError(f"{source}: a caption of id {id} is {text!r}, not text")
        if len(text) > MAX_CHARACTERS:
            limit = f"the limit of {MAX_CHARACTERS} characters"
            raise InputError(f"{source}: a caption of id {id} is past {limit}")
        captions.setdefault(_id(id), []).append(text)
    if not captions:
        raise InputError(f"{source}: holds no caption")
    return captions


def by_file_name(document: Any, source: object) -> Captions:
    """COCO annotations under each picture's file name; a plain map's ids are its file names."""
    captions = by_id(document, source)
    if not (isinstance(document, dict) and "images" in document):
        return captions
    with blaming(f"{source}: an entry of `images` lacks", *SHAPE_FAULTS):
        names = {_id(image["id"]): str(image["file_name"]) for image in document["images"]}
    if repeated := len(document["images"]) - len(set(names.values())):
        raise InputError(f"{source}: {repeated} repeated ids or file names")
    if unknown := sorted(captions.keys() - names.keys()):
        raise InputError(f"{source}: {len(unknown)} captioned ids are not among `images`: {listed(unknown)}")
    return {names[id]: texts for id, texts in captions.items()}


def _opened(captions: Any, argument: str) -> tuple[Captions, object]:
    """The captions of a file or a document, and what to call it in a message."""
    if isinstance(captions, str | PathLike):
        return by_id(read_json(Path(captions)), captions), captions
    return by_id(captions, argument), argument


def paired(results: Any, references: Any, subset: bool = False) -> tuple[list[str], list[list[str]]]:
    """Each picture's one result with its references. With `subset`, pictures may lack a result.

    `results` and `references` are paths of JSON files, or documents that `by_id` takes.
    """
    ours, results = _opened(results, "results")
    theirs, references = _opened(references, "references")
    faults = {
        "missing": [] if subset else sorted(theirs.keys() - ours.keys()),
        "extra": sorted(ours.keys() - theirs.keys()),
        "repeated": [id for id, texts in ours.items() if len(texts) > 1],
    }
    if any(faults.values()):
        told = "; ".join(f"{len(ids)} {fault} ids ({listed(ids, 5)})" for fault, ids in faults.items() if ids)
        advice = "; --subset scores only the pictures with a result" if faults["missing"] else ""
        raise InputError(f"{results} against {references}: {told}{advice}")
    return [texts[0] for texts in ours.values()], [theirs[id] for id in ours]


def _document(source: Source, name: str) -> Any:
    return parse_json(source.read(name), source.where(name))


def read_caption_set(params: CaptionSetParams, ids: Iterable[str]) -> pd.DataFrame:
    """`id` (one of `ids`), `split` and `caption`, a row for each caption.

    One picture may still be in two splits under two names; see `caption_leaks`.
    """
    source = Source(params.path)
    captions: Captions = {}
    split_of: dict[str, str] = {}
    splits_with: Counter[str] = Counter()
    for split, file in {"train": params.train, "val": params.val, "test": params.test}.items():
        if file:
            part = by_file_name(_document(source, file), source.where(file))
            captions |= part
            split_of |= dict.fromkeys(part, split)
            splits_with.update(part.keys())
    if shared := [name for name, count in splits_with.items() if count > 1]:
        raise InputError(f"{params.path}: {len(shared)} pictures are in two splits: {listed(shared)}")
    if params.karpathy:
        split_of = _karpathys_split(source, params.karpathy, captions)
    elif not params.test:
        held_out = sorted(name for name, split in split_of.items() if split == "val")
        split_of |= {name: "test" for number, name in enumerate(held_out) if number % 10}
    if empty := sorted({"train", "val", "test"} - set(split_of.values())):
        raise InputError(f"{params.path}: no picture is in the split {listed(empty)}")
    id_of = picture_of_each(split_of, ids, params.path, "captioned pictures")
    rows = [(id_of[name], split, text) for name, split in split_of.items() for text in captions[name]]
    return pd.DataFrame(rows, columns=["id", "split", "caption"])


def _karpathys_split(source: Source, file: str, names: Iterable[str]) -> dict[str, str]:
    """The split of each of `names` that the file lists. His `restval` pictures train."""
    where = source.where(file)
    with blaming(f"{where}: not Karpathy's split file; failed at", *SHAPE_FAULTS):
        images = _document(source, file)["images"]
        splits = {image["filename"]: image["split"].replace("restval", "train") for image in images}
        listed_as = namesakes_of(names, splits, where)
    return {name: splits[filename] for name, filename in listed_as.items()}


def stimulus_captions(params: CaptionFile, stimuli: Iterable[str]) -> Captions:
    """The captions of those stimuli that have any, found by their file names."""
    source = Source(params.path)
    file = params.file or params.path.name
    where = source.where(file)
    captions = by_file_name(_document(source, file), where)
    name_of = namesakes_of(stimuli, captions, where)
    if not name_of:
        raise InputError(f"{where}: captions none of the stimuli; it has {listed(captions, 3)}")
    return {stimulus: captions[name] for stimulus, name in name_of.items()}
