"""Captions in COCO's formats, as plain maps, and with Karpathy's split."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from mindgloss.captioning.ptb import MAX_CHARACTERS
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import parse_json, read_json
from mindgloss.core.schema import Inside, Schema
from mindgloss.vision.sources import Source

Captions = dict[str, list[str]]
SHAPE_FAULTS = (KeyError, TypeError, AttributeError)


class CaptionSetParams(Schema):
    """Files are named by their path inside `path`, which may lead through an archive."""

    path: Path
    train: Inside
    val: Inside
    test: Inside | None = None  # without it or `karpathy`, a tenth of `val` validates and the rest tests
    karpathy: Inside | None = None  # dataset_coco.json; it then decides the split of all the files' pictures


class CaptionFile(Schema):
    path: Path  # a JSON file, or a folder or archive that holds `file`
    file: Inside | None = None


def _id(value: object) -> str:
    """42, 42.0 and "42" are one id."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()


def by_id(document: Any, source: object) -> Captions:
    """From COCO annotations, COCO results, or a map from an id to one caption or several."""
    with blaming(f"{source}: expected COCO captions or a map from ids to captions, but failed at", *SHAPE_FAULTS):
        if isinstance(document, dict) and "annotations" in document:
            document = document["annotations"]
        if isinstance(document, list):
            pairs = [(entry["image_id"], entry["caption"]) for entry in document]
        else:
            groups = {id: texts if isinstance(texts, list) else [texts] for id, texts in document.items()}
            pairs = [
                (id, t["caption"] if isinstance(t, dict) else t) for id, ts in groups.items() for t in ts or [None]
            ]
    captions: Captions = {}
    for id, text in pairs:
        if not isinstance(text, str):
            raise InputError(f"{source}: a caption of id {id} is {text!r}, not text")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"{source}: a caption of id {id} is past the limit of {MAX_CHARACTERS} characters")
        captions.setdefault(_id(id), []).append(text)
    if not captions:
        raise InputError(f"{source}: holds no caption")
    return captions


def by_file_name(document: Any, source: object) -> Captions:
    """COCO annotations under each picture's file name; a plain map's ids are taken to be file names."""
    captions = by_id(document, source)
    if not (isinstance(document, dict) and "images" in document):
        return captions
    with blaming(f"{source}: an entry of `images` lacks", *SHAPE_FAULTS):
        names = {_id(image["id"]): image["file_name"] for image in document["images"]}
    if len(set(names.values())) < len(document["images"]):
        raise InputError(f"{source}: {len(document['images']) - len(set(names.values()))} repeated ids or file names")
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


def locate(names: Iterable[str], ids: Iterable[str], source: object) -> dict[str, str]:
    """The picture id that ends with each name."""
    ending: dict[str, list[str]] = {}
    for id in ids:
        ending.setdefault(id.rpartition("/")[2], []).append(id)
    paths = {name: name.replace("\\", "/").removeprefix("./") for name in names}
    found = {
        name: [id for id in ending.get(path.rpartition("/")[2], []) if f"/{id}".endswith(f"/{path}")]
        for name, path in paths.items()
    }
    if missing := [name for name, matches in found.items() if not matches]:
        raise InputError(f"{source}: {len(missing)} captioned pictures are missing: {listed(missing)}")
    if several := [name for name, matches in found.items() if len(matches) > 1]:
        raise InputError(f"{source}: {len(several)} names fit several pictures: {listed(found[several[0]])}")
    return {name: matches[0] for name, matches in found.items()}


def read_caption_set(params: CaptionSetParams, ids: Iterable[str]) -> pd.DataFrame:
    """`id`, `split` and `caption`, a row for each caption."""
    source = Source(params.path)

    def document(name: str) -> Any:
        return parse_json(source.read(name), source.where(name))

    files = {"train": params.train, "val": params.val, "test": params.test}
    parts = {split: by_file_name(document(name), source.where(name)) for split, name in files.items() if name}
    if shared := [name for name, n in Counter(name for part in parts.values() for name in part).items() if n > 1]:
        raise InputError(f"{params.path}: {len(shared)} pictures are in two splits: {listed(shared)}")
    split_of = {name: split for split, part in parts.items() for name in part}
    if params.karpathy:
        with blaming(f"{source.where(params.karpathy)}: not Karpathy's split file; failed at", *SHAPE_FAULTS):
            chosen = {image["filename"]: image["split"] for image in document(params.karpathy)["images"]}
        split_of = {name: chosen[name].replace("restval", "train") for name in split_of if name in chosen}
    elif not params.test:
        split_of |= {name: "test" for number, name in enumerate(sorted(parts["val"])) if number % 10}
    if empty := sorted({"train", "val", "test"} - set(split_of.values())):
        raise InputError(f"{params.path}: no picture is in the split {listed(empty)}")
    id_of = locate(split_of, ids, params.path)
    captions = {name: texts for part in parts.values() for name, texts in part.items()}
    rows = [(id_of[name], split, text) for name, split in split_of.items() for text in captions[name]]
    return pd.DataFrame(rows, columns=["id", "split", "caption"])


def stimulus_captions(params: CaptionFile, stimuli: Iterable[str]) -> Captions:
    """The captions of those stimuli that have any. One path must end with the other, extensions aside."""
    source = Source(params.path)
    name = params.file or params.path.name
    captions = by_file_name(parse_json(source.read(name), source.where(name)), source.where(name))

    def parts(path: str) -> list[str]:
        return re.sub(r"\.[a-z]{3,4}$", "", path.lower()).replace("\\", "/").split("/")[::-1]

    by_stem: dict[str, list[str]] = {}
    for file in captions:
        by_stem.setdefault(parts(file)[0], []).append(file)
    pairs = [
        (stimulus, file)
        for stimulus in stimuli
        for file in by_stem.get(parts(stimulus)[0], [])
        if all(a == b for a, b in zip(parts(stimulus), parts(file), strict=False))
    ]
    if not pairs:
        raise InputError(f"{source.where(name)}: captions none of the stimuli; it has {listed(captions, 3)}")
    if unclear := [key for side in zip(*pairs, strict=True) for key, n in Counter(side).items() if n > 1]:
        raise InputError(f"{source.where(name)}: more than one stimulus or picture fits {listed(unclear)}")
    return {stimulus: captions[file] for stimulus, file in pairs}


def without_stimuli(captions: pd.DataFrame, hashes: Mapping[str, str], stimuli: pd.DataFrame) -> pd.DataFrame:
    """Drop from training and validation each picture with the content or the file name of a stimulus.

    Names count because a study may show another crop of the picture, as BOLD5000 does.
    """
    stems = {PurePosixPath(id).stem for id in stimuli["id"]}
    contents = set(stimuli["hash"])
    shown = [id for id in captions["id"].unique() if PurePosixPath(id).stem in stems or hashes[id] in contents]
    kept = captions[~captions["id"].isin(shown) | (captions["split"] == "test")]
    if empty := sorted({"train", "val"} - set(kept["split"])):
        raise InputError(f"every captioned picture in {listed(empty)} has the name or content of a brain stimulus")
    return kept
