"""A person's runs of one task: which scans they are, and what belongs to each."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import Path
from typing import Any

from mindgloss.core.errors import InputError, listed
from mindgloss.core.files import downloaded, read_json
from mindgloss.datasets.bids_index import SHORT, BidsFile, PersonIndex, plain, subject_folders
from mindgloss.datasets.bids_order import in_order_of_acquisition
from mindgloss.datasets.study_params import BidsStudy

VOLUMES = (".nii", ".nii.gz")
SCANS = (*VOLUMES, ".func.gii", ".dtseries.nii")
# Files that differ by these hold the same acquisition. Any other entity tells runs apart.
VERSIONS = ("space", "cohort", "res", "den", "desc", "variant", "echo", "part", "extension")
RECONSTRUCTIONS = ("acq", "rec", "proc")
# Where both exist: the plain preprocessed scan, the echoes combined, and the magnitude.
USUAL = {"desc": ("preproc", ""), "variant": ("",), "echo": ("",), "part": ("mag", "")}


@dataclass(frozen=True)
class Run:
    """One acquisition with its files."""

    name: str  # such as ses-1_run-2
    scans: list[BidsFile]  # one, or one for each hemisphere
    events: Path
    confounds: Path | None
    sidecar: dict[str, Any]

    @property
    def scan(self) -> BidsFile:
        """The only scan, or the left hemisphere's."""
        return self.scans[0]

    @property
    def paths(self) -> list[Path]:
        """Of the scans."""
        return [scan.path for scan in self.scans]


def derived_root(folder: Path) -> Path:
    """Before version 21, fMRIPrep wrote its data set one level further down."""
    deeper = folder / "fmriprep"
    return deeper if deeper.is_dir() and not subject_folders(folder) else folder


def index_person(params: BidsStudy) -> tuple[PersonIndex, PersonIndex]:
    """The person's files in the raw data set, and in the one that holds the scans to read."""
    raw = PersonIndex(downloaded(params.path / params.raw), params.subject)
    if params.derivatives is None:
        return raw, raw
    root = params.path / params.derivatives
    if not root.is_dir():
        raise InputError(f"{root}: no such folder; `derivatives: null` reads the runs beside the events")
    return raw, PersonIndex(derived_root(root), params.subject)


def scans_of(index: PersonIndex, task: str) -> list[BidsFile]:
    """Every version of every run of a task."""
    return [file for file in index.find("func", "bold", task=plain(task)) if file.extension in SCANS]


def usual_scans(scans: list[BidsFile]) -> list[BidsFile]:
    """Without the versions that are seldom meant, unless there are no others."""
    for entity, labels in USUAL.items():
        scans = [scan for scan in scans if scan.get(entity) in labels] or scans
    return scans


def versions(scans: list[BidsFile]) -> list[dict[str, str]]:
    """For each version among the scans, the few entities that choose it."""
    kinds = sorted({tuple(scan.get(entity) for entity in VERSIONS) for scan in scans})
    choices = []
    for kind in kinds:
        rivals, choice = kinds, {}
        for position, entity in enumerate(VERSIONS):
            fewer = [rival for rival in rivals if rival[position] == kind[position]]
            if len(fewer) < len(rivals):
                rivals, choice[entity] = fewer, kind[position]
        choices.append(choice)
    return choices


def shown(choices: Iterable[Mapping[str, str]]) -> str:
    """As they are typed in params.yaml."""
    texts = (", ".join(f'{key}: "{label}"' for key, label in choice.items()) for choice in choices)
    return listed((f"{{{text}}}" for text in texts), 20)


def _wanted(params: BidsStudy) -> dict[str, list[str]]:
    return {
        SHORT.get(entity, entity): [plain(label) for label in ([given] if isinstance(given, str) else given)]
        for entity, given in params.entities.items()
    }


def chosen_scans(derived: PersonIndex, params: BidsStudy) -> list[BidsFile]:
    """The one version of each run that the settings mean. Volumes go before surfaces."""
    every, wanted = scans_of(derived, params.task), _wanted(params)
    if not every:
        tasks = sorted({file.get("task") for file in derived.find("func", "bold")})
        raise InputError(f"{derived.folder}: has no run of task {params.task}; its tasks are {listed(tasks) or 'none'}")
    fitting = [scan for scan in every if all(scan.get(key) in wanted[key] for key in wanted)]
    if not fitting:
        there = listed(sorted({f"{key}-{s.get(key)}" for s in every for key in wanted if s.get(key)}))
        raise InputError(f"{derived.folder}: no run fits `entities`; the runs have {there or 'none of them'}")
    fitting = usual_scans(fitting)
    scans = [scan for scan in fitting if scan.extension in VOLUMES] or fitting
    # .nii and .nii.gz may be mixed, so long as no run has both.
    kinds = {(*(s.get(key) for key in VERSIONS[:-1]), s.extension in VOLUMES or s.extension) for s in scans}
    if len(kinds) > 1:
        raise InputError(
            f"{derived.folder}: the runs come in several versions; "
            f"set `entities` to one of {shown(versions(usual_scans(every)))}"
        )
    return scans


def _identity(file: BidsFile) -> dict[str, str]:
    shared = (*VERSIONS, "sub", "task", "hemi")
    return {entity: label for entity, label in file.entities.items() if entity not in shared}


def _name(file: BidsFile, scans: list[BidsFile]) -> str:
    """The session, the entities by which the runs differ, and the run's number."""
    own = _identity(file)
    differing = [key for key in own if any(scan.get(key) != own[key] for scan in scans)]
    keys = ["ses", *(key for key in differing if key not in ("ses", "run")), "run"]
    return "_".join(f"{key}-{own[key]}" for key in keys if key in own)


class IncompleteRuns(InputError):
    """The runs `names` lack `what`, one of their files."""

    def __init__(self, what: str, names: list[str], params: BidsStudy) -> None:
        self.what, self.names = what, names
        runs = listed(name or f"task {params.task}" for name in names)
        advice = ". `skip_runs` leaves runs out" if all(names) else ""
        super().__init__(f"{params.path}: subject {params.subject} has no {what} for {runs}{advice}")


def _refuse_gaps(what: str, names: list[str], params: BidsStudy) -> None:
    if names := [name for name in dict.fromkeys(names) if name not in params.skip_runs]:
        raise IncompleteRuns(what, names, params)


def _scans_by_run(raw: PersonIndex, derived: PersonIndex, params: BidsStudy) -> dict[str, list[BidsFile]]:
    """Each run's one scan, or one for each hemisphere."""
    scans = chosen_scans(derived, params)
    by_name = defaultdict(list)
    for scan in scans:
        by_name[_name(scan, scans)].append(scan)
    unscanned = [_name(file, scans) for file in _without_scan(raw, scans, params)]
    if unknown := set(params.skip_runs) - {*by_name, *unscanned}:
        raise InputError(f"`skip_runs`: {listed(sorted(unknown))} is not among {listed(by_name)}")
    _refuse_gaps("volumes", unscanned, params)
    hemispheres = sorted({scan.get("hemi") for scan in scans})
    for hemi in hemispheres:
        lacking = [name for name, own in by_name.items() if not any(s.has(hemi=hemi) for s in own)]
        _refuse_gaps(f"hemi-{hemi}", lacking, params)
    kept = {name: own for name, own in by_name.items() if name not in params.skip_runs}
    if not kept:
        raise InputError(f"{derived.folder}: no run of task {params.task} is left to read")
    for own in kept.values():
        if len(own) > len(hemispheres):
            names = listed(scan.path.name for scan in own)
            raise InputError(f"{own[0].path.parent}: {names} all fit; choose with `entities`")
    if rivals := twins([own[0] for own in kept.values()], raw, params):
        raise InputError(
            f"{derived.folder}: the scans {shown(rivals)} have the same events, and may be one "
            "acquisition; set `entities` to one of them, or to a list of both labels"
        )
    return kept


def find_runs(raw: PersonIndex, derived: PersonIndex, params: BidsStudy) -> list[Run]:
    """The runs in their order of acquisition. A run that lacks one of its files is refused."""
    scans = _scans_by_run(raw, derived, params)
    indexes = [raw] if raw is derived else [raw, derived]
    tables = derived.find("func", "timeseries", desc="confounds", extension=".tsv")
    events, confounds, sidecars = {}, {}, {}
    for name, (scan, *_) in scans.items():
        if files := raw.inherited(scan, "events", ".tsv"):
            events[name] = files[-1].path
        if files := of_run(tables, scan):
            confounds[name] = files[0].path
        sidecars[name] = [file.path for index in indexes for file in index.inherited(scan, "bold", ".json")]
    _refuse_gaps("events", [name for name in scans if name not in events], params)
    if params.confounds or (params.confounds is None and confounds):
        _refuse_gaps("confounds", [name for name in scans if name not in confounds], params)
    images = [scan.path for own in scans.values() for scan in own]
    small = [*events.values(), *confounds.values(), *chain(*sidecars.values())]
    require_fetched(images + small, indexes)
    runs = [Run(name, own, events[name], confounds.get(name), _merged(sidecars[name])) for name, own in scans.items()]
    order = in_order_of_acquisition([run.scan for run in runs], [run.sidecar for run in runs], raw)
    return [runs[number] for number in order]


def of_run(files: list[BidsFile], scan: BidsFile) -> list[BidsFile]:
    """Those of fMRIPrep's files that were made from the same acquisition as a scan."""
    run = _identity(scan)
    return [file for file in files if file.has(task=scan.get("task")) and _identity(file) == run]


def _without_scan(raw: PersonIndex, scans: list[BidsFile], params: BidsStudy) -> list[BidsFile]:
    """Events, and raw scans that inherit events, for which there is nothing to read."""
    wanted = _wanted(params)
    files = raw.find("func", "events", task=plain(params.task), extension=".tsv")
    return [
        file
        for file in (*files, *scans_of(raw, params.task))
        if all(label in wanted.get(key, [label]) for key, label in _identity(file).items())
        and not any(file.applies_to(scan, *VERSIONS, "hemi") for scan in scans)
        and (file.suffix == "events" or raw.inherited(file, "events", ".tsv"))
    ]


def _merged(sidecars: list[Path]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for path in sidecars:
        own = read_json(path)
        if not isinstance(own, dict):
            raise InputError(f"{path}: a sidecar is a JSON object")
        fields |= own
    return fields


def twins(scans: list[BidsFile], raw: PersonIndex, params: BidsStudy) -> list[dict[str, str]]:
    """The labels of two scans that may be reconstructions of one acquisition, or nothing.

    Taken for two runs, they would leak into each other.
    """
    for one, other in combinations(scans, 2):
        keys = sorted({*one.entities, *other.entities})
        differing = [key for key in keys if one.get(key) != other.get(key)]
        if not set(differing) <= set(RECONSTRUCTIONS) or set(differing) <= set(_wanted(params)):
            continue
        events = [raw.inherited(scan, "events", ".tsv") for scan in (one, other)]
        if all(events) and len({downloaded(own[-1].path).read_bytes() for own in events}) == 1:
            return [{key: scan.get(key) for key in differing} for scan in (one, other)]
    return []


def require_fetched(paths: list[Path], indexes: list[PersonIndex]) -> None:
    """Refuse links and pointers that stand for content, and say what to fetch."""
    faults = {}
    for path in dict.fromkeys(paths):
        try:
            downloaded(path)
        except InputError as fault:
            faults[path] = fault
    if faults:
        folders = [index.folder for index in indexes]
        places = {next((f for f in folders if path.is_relative_to(f)), path): None for path in faults}
        more = f", nor was that of {len(faults) - 1} more files" if len(faults) > 1 else ""
        command = shlex.join(["datalad", "get", *map(str, places)])
        raise InputError(f"{next(iter(faults.values()))}{more}. In a DataLad clone, run `{command}`")
