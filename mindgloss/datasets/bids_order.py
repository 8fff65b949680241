"""The order in which a person's runs were acquired, as far as the data set states it."""

from collections import defaultdict
from typing import Any

import pandas as pd

from mindgloss.core.sheets import read_sheet
from mindgloss.datasets.bids_index import BidsFile, PersonIndex, plain

LATER_SESSIONS = ("post", "retest")  # by the alphabet they would come before pre and test


def in_order_of_acquisition(scans: list[BidsFile], sidecars: list[dict[str, Any]], raw: PersonIndex) -> list[int]:
    """The scans' positions, by the stated times where all have one, and otherwise by label."""
    listed_scans = [(BidsFile.at(raw.folder / name), time) for name, time in _times(raw, "scans")]
    times = [next((time for file, time in listed_scans if _is_source(file, scan)), None) for scan in scans]
    sessions = defaultdict(list)
    for position in sorted(range(len(scans)), key=lambda n: _by_labels(scans[n])):
        sessions[scans[position].get("ses")].append(position)

    starts = {plain(name.removeprefix("ses-")): time for name, time in _times(raw, "sessions")}
    for session, positions in sessions.items():
        stated = {n: time for n in positions if (time := times[n]) is not None}
        if stated:
            starts.setdefault(session, min(stated.values()))
        # A time of day is not trusted over the runs' numbers, as a session may pass midnight.
        if len(stated) < len(positions) and not _numbered(scans, positions):
            stated = {n: time for n in positions if (time := _time_of_day(sidecars[n])) is not None}
        if len(stated) == len(positions):
            positions.sort(key=stated.__getitem__)
    order = list(sessions)
    if all(session in starts for session in order):
        # Anonymised dates may all be one day, so within a day the sessions' numbers come first.
        order.sort(key=lambda s: (starts[s].date(), int(s) if s.isdigit() else 0, starts[s]))
    return [position for session in order for position in sessions[session]]


def _by_labels(scan: BidsFile) -> tuple[Any, ...]:
    session = scan.get("ses")
    later = session.lower().startswith(LATER_SESSIONS)
    return later, session.zfill(12), scan.get("run").zfill(12), scan.name


def _numbered(scans: list[BidsFile], positions: list[int]) -> bool:
    return len({scans[position].get("run") for position in positions}) == len(positions)


def _is_source(file: BidsFile, scan: BidsFile) -> bool:
    return file.suffix == "bold" and file.applies_to(scan, "echo", "part")


def _times(raw: PersonIndex, suffix: str) -> list[tuple[str, pd.Timestamp]]:
    """Each name and acq_time in the person's scans.tsv or sessions.tsv files."""
    column = {"scans": "filename", "sessions": "session_id"}[suffix]
    found = []
    for file in raw.find(None, suffix, extension=".tsv"):
        sheet = read_sheet(file.path, [column])
        if "acq_time" in sheet:
            times = pd.to_datetime(sheet["acq_time"], format="ISO8601", utc=True, errors="coerce")
            found += list(zip(sheet[column][times.notna()], times.dropna(), strict=True))
    return found


def _time_of_day(sidecar: dict[str, Any]) -> pd.Timestamp | None:
    text = str(sidecar.get("AcquisitionTime", ""))
    time = pd.to_datetime(text if "." in text else f"{text}.0", format="%H:%M:%S.%f", errors="coerce")
    return None if pd.isna(time) else time
