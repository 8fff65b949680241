"""What a folder of brain data holds, and the shortest settings that read it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mindgloss.core.errors import InputError
from mindgloss.core.files import downloaded
from mindgloss.core.schema import validated
from mindgloss.datasets.betas import IMAGES, USUAL_MASKS, USUAL_TRIALS, beta_files, usual_betas
from mindgloss.datasets.bids_choices import Choice, choose_settings
from mindgloss.datasets.bids_index import subject_folders
from mindgloss.datasets.bids_roots import data_sets
from mindgloss.datasets.studies import planned_trials
from mindgloss.datasets.study_params import StudyParams
from mindgloss.vision.sources import ARCHIVES, Source

PICTURE_PLACES = ("stimuli", "images", "pictures")  # each a folder or an archive


@dataclass(frozen=True)
class Found:
    """One person's recording. It has neither pictures nor texts if its pictures lie elsewhere."""

    name: str  # after the folder or the person; fit for a key of params.yaml
    read: dict[str, Any]  # the `read:` params without defaults; `path` is an absolute path's text
    trials: pd.DataFrame = field(repr=False)  # as `planned_trials` gives them
    pictures: Path | None  # a folder or an archive
    texts: bool  # the stimuli are the trials' `text`, and have no pictures
    reasons: list[str]  # whole sentences on what was chosen and why
    # The folders that are read, if `path` is only their parent and may hold much else.
    folders: list[Path] = field(default_factory=list)


def discover(path: Path | str) -> list[Found]:
    """Each readable person in a study folder, a folder of betas or a BIDS data set.

    No scan is decoded. A person who cannot be read, such as one whose files were not fetched, is
    left out, and the last person's `reasons` say why. If nobody can be read, that is an error.
    """
    folder = downloaded(Path(path)).resolve()
    if not folder.is_dir():
        raise InputError(f"{path}: is a file; name the folder that holds the recording")
    name = key_of(Path(path).name.strip(".") or folder.name)
    if os.path.lexists(folder / "responses.npy"):
        reason = "It is read as a study folder, as it holds responses.npy."
        return [_found(name, Choice({"form": "folder", "path": str(folder)}, [reason]), folder)]
    if any(os.path.lexists(folder / table) for table in USUAL_TRIALS):
        return [_found(name, _betas(folder), folder)]
    if roots := data_sets(folder):
        return _people(*roots)
    if usual_betas(folder):
        raise InputError(f"{path}: holds betas, but no trials.tsv with a row for each of them")
    raise InputError(
        f"{path}: holds no recording. A study folder has responses.npy, a folder of betas has "
        "GLMsingle's files or *betas* images beside trials.tsv, and BIDS has sub-* folders"
    )


def key_of(name: str) -> str:
    """DVC takes a dot in a key for a level, and the name goes into commands and paths."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-") or "recording"


def _betas(folder: Path) -> Choice:
    """The files that are named as betas are, or else the one image that is no mask."""
    choice = Choice({"form": "betas", "path": str(folder)}, [])
    images = [path.name for path in sorted(folder.glob("[!.]*")) if path.name.endswith(IMAGES)]
    masks = [name for name in images if "mask" in name.lower()]
    if not usual_betas(folder):
        others = [name for name in images if name not in masks]
        if len(others) != 1:
            raise InputError(
                f"{folder}: holds a table of trials, but neither responses.npy, nor GLMsingle's "
                "files, nor images with `betas` in their names"
            )
        choice.read["betas"] = others[0]
    parts = beta_files(validated(StudyParams, choice.read, "read"))
    first = parts[0][0].relative_to(folder)
    more = f" and {len(parts) - 1} more like it" if len(parts) > 1 else ""
    choice.take(f"It is read as single-trial betas, from {first}{more}.")
    if usual := [name for name in USUAL_MASKS if name in masks]:
        choice.take(f"The mask is {usual[0]}.")
    elif len(masks) == 1:
        choice.take(f"The mask is {masks[0]}.", mask=masks[0])
    elif not first.name.endswith(IMAGES):
        choice.take("There will be no maps, as no one mask tells where the voxels lie.")
    return choice


def _people(raw: Path, derived: list[Path]) -> list[Found]:
    pictures = _picture_ids(_pictures_in(raw))
    found, faults = [], {}
    for person in subject_folders(raw):
        try:
            choice = choose_settings(raw, derived, person.name.removeprefix("sub-"), pictures)
            found.append(_found(key_of(person.name), choice, raw))
        except InputError as fault:
            faults[person.name] = str(fault)
    if not found:
        more = f" (nor can any of the {len(faults) - 1} others be read)" if len(faults) > 1 else ""
        raise InputError(next(iter(faults.values())) + more)
    found[-1].reasons.extend(f"{name} is left out: {fault}." for name, fault in faults.items())
    return found


def _pictures_in(folder: Path) -> Path | None:
    """The folder or archive of stimuli, unless it holds only sounds or the like."""
    names = [place + ending for place in PICTURE_PLACES for ending in ("", *ARCHIVES)]
    there = {path.name.lower(): path for path in folder.iterdir()}
    places = (there[name] for name in names if name in there)
    return next((place for place in places if any(Source(place).ids())), None)


def _picture_ids(pictures: Path | None) -> list[str]:
    return list(Source(pictures).ids()) if pictures else []


def _found(name: str, choice: Choice, home: Path) -> Found:
    """`home` is the folder in which the pictures would lie."""
    trials = planned_trials(validated(StudyParams, choice.read, "read"))
    assert trials is not None  # only a plugin and BOLD5000's betas cannot tell
    all_have_text = "text" in trials and bool((trials["text"] != "").all())
    are_their_texts = all_have_text and trials["stimulus"].equals(trials["text"])
    pictures = None if are_their_texts else _pictures_in(home)
    texts = all_have_text and pictures is None
    runs = trials["run"].nunique()
    counts = (
        f"It has {len(trials)} trials of {trials['stimulus'].nunique()} stimuli "
        f"in {runs} {'run' if runs == 1 else 'runs'}."
    )
    if pictures:
        stimuli = f"The pictures are those in {pictures.name}."
    elif texts:
        stimuli = "The stimuli are taken as texts, as every trial has one and there are no pictures."
    else:
        stimuli = f"{home.name} holds no folder or archive `stimuli`, and not every trial has a text."
    reasons = [*choice.reasons, counts, stimuli]
    return Found(name, choice.read, trials, pictures, texts, reasons, choice.folders)
