"""`mindgloss init --brain`: a study of recordings alone, with only the params that it needs."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded
from mindgloss.study.brain_plan import Plan, plan_study
from mindgloss.study.creation import create_study
from mindgloss.study.layout import RAW
from mindgloss.words.sentences import DEFAULT_ENCODER

BACKBONE = "resnet50"
# With the last layer, these make four that are spread over the network's depth.
NETWORK = {"model": "resnet50.tv_in1k", "layers": ["layer1", "layer2", "layer3"]}
ENCODER = "mpnet"
FEWER_REFITS = 49
DECODERS: dict[str, dict[str, Any]] = {
    "ours": {"kind": "encoder"},
    "ridge": {"kind": "ridge"},
    "shuffled": {"kind": "ridge", "shuffle": True, "refits": 19, "by_region": False},
    "mean": {"kind": "mean", "refits": 19, "by_region": False},
}


def create_brain_study(folder: Path, paths: Sequence[Path], pictures: Path | None = None) -> list[str]:
    """Make a study in `folder` of the recordings at `paths`, and say what was chosen and why.

    `pictures` is a folder or archive for the recordings that hold no pictures themselves.
    """
    plan = plan_study(paths, pictures and downloaded(pictures))
    for name, target in plan.links.items():
        for watched in plan.parts.get(name, {target}):
            if folder.resolve().is_relative_to(watched):
                raise InputError(f"{folder}: lies inside the data in {watched}; make it elsewhere")
    whole = {name: target for name, target in plan.links.items() if name not in plan.parts}
    create_study(folder, params=params_text(plan), links=whole)
    for name, parts in plan.parts.items():
        for part in parts:
            _link_files(part, folder / RAW / name / part.relative_to(plan.links[name]))
    return _explanation(plan)


def _link_files(source: Path, copy: Path) -> None:
    """Make the folders of `source` again, with a link for each file.

    DVC watches one folder for each recording, and does not look behind links to folders in it.
    """
    for folder, folders, files in os.walk(source, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        here = copy / Path(folder).relative_to(source)
        here.mkdir(parents=True, exist_ok=True)
        for name in files:
            (here / name).symlink_to(Path(folder, name))


def params_text(plan: Plan) -> str:
    """The params.yaml of a plan."""
    lines = ["# Written by `mindgloss init`. Keys that are left out take their defaults."]
    brain: dict[str, Any] = {"backbones": []}
    if plan.of_pictures:
        features = {f"{name}_{BACKBONE}": {"pictures": name, "backbone": BACKBONE} for name in plan.pictures}
        lines += ["", *_entries("pictures", plan.pictures), *_entries("backbones", {BACKBONE: NETWORK})]
        lines += _entries("features", features)
        brain = {"backbones": [BACKBONE]}
    if plan.of_texts:
        lines += ["", "texts:", *_entries("recordings", plan.of_texts, "  ")]
        lines += _entries("encoders", {ENCODER: {"model": DEFAULT_ENCODER}}, "  ")
        if plan.with_nouns:
            lines += _entries("naming", dict.fromkeys(plan.with_nouns, ENCODER), "  ")
    lines += ["", "brain:", *_entries("studies", plan.of_pictures, "  "), f"  {_line(brain)}"]
    fewer = {"refits": FEWER_REFITS} if plan.slow_null else {}
    lines += _entries("decoders", {name: entry | fewer | entry for name, entry in DECODERS.items()}, "  ")
    if len(plan.group) > 1:
        lines.append(f"  {_line({'groups': {'all': plan.group}})}")
    closing: dict[str, Any] = {}
    if plan.of_pictures:
        closing["encode"] = brain
    if plan.with_nouns:
        closing["naming"] = {"studies": [], "decoders": ["ours", "shuffled"]}
    closing["report"] = {"title": f"Decoding {listed(plan.reasons, 3)}"}
    lines += ["", *(_line({key: value}) for key, value in closing.items())]
    return "\n".join(lines) + "\n"


def _entries(section: str, entries: dict[str, Any], indent: str = "") -> list[str]:
    """A section with a line for each entry, or nothing if it has none."""
    lines = [f"{indent}  {_line({name: entry})}" for name, entry in entries.items()]
    return [f"{indent}{section}:", *lines] if lines else []


def _line(pair: dict[str, Any]) -> str:
    """`key: value` on one line, quoted where YAML would take a text for something else."""
    yaml, text = YAML(), io.StringIO()
    yaml.default_flow_style, yaml.width = True, sys.maxsize
    yaml.dump(pair, text)
    return text.getvalue().strip()[1:-1]  # without the braces around the pair


def _explanation(plan: Plan) -> list[str]:
    """The lines that `init` prints. People with the same reasons share them."""
    people: dict[tuple[str, ...], list[str]] = {}
    for name, reasons in plan.reasons.items():
        people.setdefault(tuple(reasons), []).append(name)
    lines = []
    for shared, names in people.items():
        lines += [f"{listed(names)}:", *(f"  {reason}" for reason in shared)]
    if plan.of_pictures:
        lines.append(
            "Pictures go through ResNet-50, which is quick on any machine. The models take four of its "
            "layers together, since early and late visual cortex follow different depths."
        )
    if plan.of_texts:
        lines.append(f"Texts are embedded by {DEFAULT_ENCODER}, which suits English.")
    if plan.with_nouns:
        lines.append(f"WordNet's nouns are ranked for {listed(plan.with_nouns)}, given its wnids.")
    lines.append(
        "Our decoder runs beside plain ridge and the controls `shuffled` and `mean`, and each "
        "voxel gets an encoding model."
    )
    if plan.slow_null:
        lines.append(f"To save time the null has {FEWER_REFITS} `refits`. Raise that for a p-value below 0.02.")
    if len(plan.group) > 1:
        lines.append(f"The group `all` is {listed(plan.group)}.")
    for name, target in plan.links.items():
        if name in plan.parts:
            lines.append(
                f"{RAW / name} has a link for each file in {listed(sorted(plan.parts[name]))}, "
                "as their parent may hold much else. Link files that you add later too."
            )
        else:
            lines.append(f"{RAW / name} is a link to {target}; nothing was copied.")
    return lines
