"""All of the demonstration's raw data, in the formats that real data comes in."""

import io
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

from mindgloss.core.files import write_json
from mindgloss.core.progress import track
from mindgloss.datasets.demo.drawings import drawable_nouns, portrait
from mindgloss.datasets.demo.params import DemoParams
from mindgloss.datasets.demo.scenes import THINGS, Scene
from mindgloss.datasets.demo.study import write_study
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.words.dictionary import Dictionary, is_concrete


def _write_zip(pictures: Iterable[tuple[str, Image.Image]], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, picture in track(pictures, f"Drawing {path.stem}"):
            picture.save(file := io.BytesIO(), "JPEG", quality=90)
            archive.writestr(zipfile.ZipInfo(name), file.getvalue())  # no date, so the same bytes every time


def _write_captions(scenes: Mapping[str, Scene], path: Path) -> None:
    images = [{"id": id, "file_name": name} for id, name in enumerate(scenes)]
    annotations = [
        {"image_id": id, "caption": text} for id, scene in enumerate(scenes.values()) for text in scene.captions()
    ]
    write_json(
        {
            "info": {"description": "Generated captions"},
            "images": images,
            "annotations": annotations,
        },
        path,
    )


def _classes(dictionary: Dictionary, params: DemoParams, rng: np.random.Generator) -> dict[str, dict[str, str]]:
    """The unseen classes are unseen by the backbones too."""
    ilsvrc = set(ilsvrc_wnids())
    characters = drawable_nouns(dictionary)
    order = rng.permutation(sorted(characters)).tolist()
    unseen = [wnid for wnid in order if wnid not in ilsvrc][: params.unseen_classes]
    seen = [wnid for wnid in order if wnid not in unseen][: params.seen_classes]
    return {
        name: {wnid: characters[wnid] for wnid in wnids} for name, wnids in {"seen": seen, "unseen": unseen}.items()
    }


def generate(params: DemoParams, dictionary: Dictionary, folder: Path) -> None:
    rng = np.random.default_rng(params.seed)
    for name, classes in _classes(dictionary, params, rng).items():
        copies = [(wnid, n) for wnid in classes for n in range(params.pictures_a_class)]
        _write_zip(
            ((f"{w}/{w}_{n}.jpg", portrait(classes[w], rng)) for w, n in copies),
            folder / f"{name}.zip",
        )

    trials, held_out = params.runs * params.trials_a_run, params.scenes // 10
    sizes = {
        "train": params.scenes - 2 * held_out,
        "val": held_out,
        "test": held_out,
        "stimuli": trials - trials // 12,
    }
    for name, size in sizes.items():
        scenes = {f"{name}_{n:04d}.jpg": Scene.random(rng) for n in range(size)}
        place = folder / ("stimuli" if name == "stimuli" else "scenes")
        _write_zip(((file, scene.picture(rng)) for file, scene in scenes.items()), place / f"{name}.zip")
        _write_captions(scenes, place / f"{name}.json")
    write_study(
        scenes,
        {thing: dictionary.senses(thing)[0].wnid for thing in THINGS},
        params,
        folder / "bids",
    )

    nouns = sorted(dictionary.nouns.values(), key=lambda noun: not is_concrete(noun))[: params.glosses]
    kinds = (" ".join(parent.name for parent in dictionary.lookup(noun.parents)) for noun in nouns)
    lines = [f"{', '.join(noun.lemmas)} ({kind}): {noun.definition}\n" for noun, kind in zip(nouns, kinds, strict=True)]
    (folder / "glosses.txt").write_text("".join(lines[i] for i in rng.permutation(len(lines))), "utf-8", newline="\n")
