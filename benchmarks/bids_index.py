"""Finding one person's runs and trials in a BIDS data set of 50,000 files."""

import tempfile
import time
from pathlib import Path

from mindgloss.datasets.studies import planned_trials
from mindgloss.datasets.study_params import BidsStudy

RUNS = 10  # in a session
EVENTS = "onset\tduration\tstim_file\n" + "".join(f"{10 * n}\t1\t{n}.jpg\n" for n in range(37))
SPACES = ("T1w", "MNI152NLin2009cAsym")
PREPROCESSED = ("desc-preproc_bold", "desc-brain_mask", "boldref")
FILES = {
    "": ["bold.nii.gz", "bold.json", "events.tsv", "sbref.nii.gz", "sbref.json", "physio.tsv.gz"],
    "derivatives/fmriprep": [
        "desc-confounds_timeseries.tsv",
        "desc-confounds_timeseries.json",
        *(f"space-{s}_{p}{end}" for s in SPACES for p in PREPROCESSED for end in (".nii.gz", ".json")),
    ],
}
CONTENTS = {".json": '{"RepetitionTime": 2}', ".tsv": EVENTS}


def write_session(root: Path, person: str, session: str) -> None:
    """200 files. The scans are empty, as indexing opens none."""
    for data_set, endings in FILES.items():
        folder = root / data_set / person / session / "func"
        folder.mkdir(parents=True)
        for run in range(1, RUNS + 1):
            for ending in endings:
                path = folder / f"{person}_{session}_task-scenes_run-{run:02d}_{ending}"
                path.write_text(CONTENTS.get(path.suffix, ""))


for people, sessions in [(125, 2), (10, 25)]:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for person in range(1, people + 1):
            for session in range(1, sessions + 1):
                write_session(root, f"sub-{person:03d}", f"ses-{session:02d}")
        files = sum(path.is_file() for path in root.rglob("*"))
        choices = {"entities": {"space": "T1w"}, "mask": "brain"}
        start = time.process_time()
        trials = planned_trials(BidsStudy(form="bids", path=root, subject="1", task="scenes", **choices))
        seconds, runs = time.process_time() - start, trials["run"].nunique()
        print(f"One of {people} people, with {runs} runs, among {files:,} files: {seconds:.1f} s of CPU")
