"""The settings with which one person of a BIDS data set is best read, and the reasons for them."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from mindgloss.brain.volumes import Grid
from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded
from mindgloss.core.sheets import read_sheet
from mindgloss.core.stimuli import PictureNames
from mindgloss.datasets.bids_index import BidsFile, PersonIndex
from mindgloss.datasets.bids_layout import (
    VOLUMES,
    IncompleteRuns,
    Run,
    chosen_scans,
    find_runs,
    require_fetched,
    scans_of,
    shown,
    twins,
    usual_scans,
    versions,
)
from mindgloss.datasets.fmriprep import mask_files_of
from mindgloss.datasets.study_params import BidsStudy

# Columns of events that may hold a text, the likeliest first. The last names a condition.
TEXT_COLUMNS = ("text", "sentence", "word", "stimulus", "trial_type")
LONGEST_EVENT = 6.0  # seconds; a longer one is a block, of which one volume tells too little


@dataclass
class Choice:
    """`read:` params, as far as they are chosen."""

    read: dict[str, Any]
    reasons: list[str]
    folders: list[Path] = field(default_factory=list)  # those read, if `path` is only their parent

    def take(self, reason: str, **settings: Any) -> None:
        """Add settings with the sentence that explains them."""
        self.read |= settings
        self.reasons.append(reason)

    @property
    def params(self) -> BidsStudy:
        """With the defaults for all that is not chosen."""
        return BidsStudy(**self.read)


@dataclass(frozen=True)
class _Stimuli:
    """The column of a task's events that names its stimuli."""

    column: str
    kind: str  # pictures, files (whose pictures are not there) or texts
    count: int  # of different ones

    def rank(self) -> tuple[bool, bool, int]:
        return self.kind == "pictures", self.column != "trial_type", self.count


def choose_settings(raw: Path, derived: list[Path], subject: str, pictures: list[str]) -> Choice:
    """`derived` are preprocessed data sets that may hold the person; `pictures` are ids."""
    events = PersonIndex(raw, subject)
    roots = [root for root in derived if (root / events.folder.name).is_dir()]
    if derived and not roots:
        raise InputError(f"{derived[0]}: has no preprocessed scans of {events.folder.name}")
    scans = PersonIndex(roots[0], subject) if roots else events
    choice = _place(raw, roots, subject)
    _choose_task(choice, events, scans, pictures)
    _choose_version(choice, events, scans)
    runs = _whole_runs(choice, events, scans)
    _choose_mask(choice, scans, runs, raw)
    sheet = read_sheet(runs[0].events, ["onset"])
    durations = pd.to_numeric(sheet["duration"], errors="coerce") if "duration" in sheet else None
    if durations is not None and durations.median() > LONGEST_EVENT:
        reason = f"The events last {durations.median():g} s, so each gets a regressor in a GLM."
        choice.take(reason, response="glm")
    else:
        choice.reasons.append("A trial's response is the volume 6 s after its onset.")
    return choice


def _place(raw: Path, derived: list[Path], subject: str) -> Choice:
    top = Path(os.path.commonpath([raw, *derived[:1]]))
    choice = Choice({"form": "bids", "path": str(top), "subject": subject}, [])
    if not derived:
        choice.take(
            "No output of fMRIPrep lies in or beside the data set, so its own scans are read, "
            "with no correction for motion.",
            derivatives=None,
        )
        return choice
    if top != raw:
        choice.read["raw"] = raw.relative_to(top).as_posix()
    if top not in (raw, derived[0]):
        choice.folders = [raw, derived[0]]
    folder = derived[0].relative_to(top).as_posix()
    if folder != BidsStudy.model_fields["derivatives"].default:
        choice.read["derivatives"] = folder
    others = f", rather than those in {listed(derived[1:])}" if derived[1:] else ""
    choice.reasons.append(f"The preprocessed scans in {derived[0]} are read{others}.")
    return choice


def _choose_task(choice: Choice, raw: PersonIndex, scans: PersonIndex, pictures: list[str]) -> None:
    """The task with pictures, or failing that with the most different stimuli."""
    tasks = sorted({file.get("task") for file in scans.find("func", "bold")})
    names = PictureNames(pictures, folders=True)
    found = {task: own for task in tasks if (own := _stimuli(raw, scans_of(scans, task), names))}
    if not found:
        raise InputError(
            f"{scans.folder}: no task ({listed(tasks) or 'there is none'}) has events that name a "
            f"picture, or that have a column stim_file, {listed(TEXT_COLUMNS)}"
        )
    task = max(found, key=lambda task: found[task].rank())
    stimuli, others = found[task], [other for other in found if other != task]
    if others:
        why = f"has more different stimuli than {listed(others)}, or as many"
        if any(found[other].count > stimuli.count for other in others):
            why = f"names its stimuli more exactly than {listed(others)}"
    else:
        why = "is the only one whose events name stimuli"
    choice.take(f"The task {task} {why}.", task=task)
    if stimuli.column in ("stim_file", "text"):
        setting = {}
    else:
        setting = {"text_column" if stimuli.kind == "texts" else "stimulus_column": stimuli.column}
    choice.take(f"The events name their {stimuli.kind} in the column {stimuli.column}.", **setting)


def _stimuli(raw: PersonIndex, scans: list[BidsFile], pictures: PictureNames) -> _Stimuli | None:
    """None for a task without events or without stimuli, such as rest."""
    one_of_each_run = {(scan.get("ses"), scan.get("run")): scan for scan in scans}.values()
    inherited = (raw.inherited(scan, "events", ".tsv") for scan in one_of_each_run)
    paths = list(dict.fromkeys(files[-1].path for files in inherited if files))
    if not paths:
        return None
    require_fetched(paths, [raw])
    sheet = pd.concat([read_sheet(path, ["onset"]) for path in paths]).fillna("")
    values = {column: set(sheet[column]) - {""} for column in sheet.columns}
    values = {column: own for column, own in values.items() if own}
    if "stim_file" in values and any(map(pictures.find, values["stim_file"])):
        return _Stimuli("stim_file", "pictures", len(values["stim_file"]))
    # Numbers, such as a button's or a trial's, would name pictures by chance.
    named = [column for column, own in values.items() if not all(map(str.isdigit, own))]
    if fitting := [column for column in named if all(map(pictures.find, values[column]))]:
        column = max(fitting, key=lambda column: len(values[column]))
        return _Stimuli(column, "pictures", len(values[column]))
    for column in (*TEXT_COLUMNS[:3], "stim_file", *TEXT_COLUMNS[3:]):
        if column == "stim_file" and column in values:
            return _Stimuli(column, "files", len(values[column]))
        if column in values and any(text.lower() != text.upper() for text in values[column]):
            return _Stimuli(column, "texts", len(values[column]))
    return None


def _preference(scan: BidsFile) -> tuple[Any, ...]:
    """A template's volumes come first: they are drawn on the cortex, and join across people."""
    space, is_volume = scan.get("space"), scan.extension in VOLUMES
    kinds = [
        is_volume and space.startswith("MNI"),
        is_volume and space != "",
        scan.extension == ".dtseries.nii",
        space.startswith("fsaverage"),
        not is_volume,
        True,
    ]
    return kinds.index(True), scan.get("res") == "1", space != "fsaverage5", scan.name


def _choose_version(choice: Choice, raw: PersonIndex, derived: PersonIndex) -> None:
    scans = usual_scans(scans_of(derived, choice.params.task))
    best = min(filter(_is_fetched, scans), key=_preference, default=min(scans, key=_preference))
    choices = versions(scans)
    if len(choices) > 1:
        own = next(entities for entities in choices if best.has(**entities))
        others = shown(entities for entities in choices if entities != own)
        reason = f"The runs are read as {shown([own])}; `entities` may also be {others}."
        # Where one version alone is a volume, it is read without being named.
        volumes = versions([scan for scan in scans if scan.extension in VOLUMES])
        is_default = best.extension in VOLUMES and len(volumes) == 1
        choice.take(reason, **({} if is_default else {"entities": own}))
    scans = chosen_scans(derived, choice.params)
    if rivals := twins(scans, raw, choice.params):
        choice.take(
            f"The scans {shown(rivals)} have the same events, so only the first are read.",
            entities=choice.read.get("entities", {}) | rivals[0],
        )


def _is_fetched(file: BidsFile) -> bool:
    try:
        return bool(downloaded(file.path))
    except InputError:
        return False


def _whole_runs(choice: Choice, raw: PersonIndex, derived: PersonIndex) -> list[Run]:
    """Without those that lack a file, as a run that was not preprocessed does."""
    while True:
        try:
            return find_runs(raw, derived, choice.params)
        except IncompleteRuns as fault:
            if not all(fault.names):
                raise
            skipped = choice.params.skip_runs + fault.names
            choice.take(f"Left out for lack of {fault.what}: {listed(fault.names)}.", skip_runs=skipped)


def _choose_mask(choice: Choice, derived: PersonIndex, runs: list[Run], raw: Path) -> None:
    if runs[0].scan.extension not in VOLUMES:
        choice.reasons.append("The vertices of the cortex are read.")
        return
    if cortex := mask_files_of("cortex", derived, runs):
        if cortex.labels:
            choice.reasons.append("The mask is the cortex, by FreeSurfer's labels.")
        else:
            choice.reasons.append("The mask is the grey matter, as this space has no cortex labels.")
        return
    if mask_files_of("common_brain", derived, runs):
        reason = "The mask is the brain that all runs share, as no file here tells the cortex."
        choice.take(reason, mask="common_brain")
        return
    grid = Grid.of(runs[0].scan.path)
    files = sorted([*raw.glob("*mask*.nii*"), *raw.glob("masks/[!.]*.nii*")])
    fitting = [path for path in files if path.exists() and Grid.of(path).equals(grid)]
    if len(fitting) == 1:
        mask = fitting[0].relative_to(choice.params.path).as_posix()
        choice.take(f"The mask is {mask}, the only one on the scans' grid.", mask=mask)
    else:
        choice.take("Every voxel that varies is read, as no one mask fits the scans.", mask="all")
