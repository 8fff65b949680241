"""Read a brain study into one matrix of trials and voxels."""

from pathlib import Path

from mindgloss.core.files import refuse_linked_folders
from mindgloss.core.progress import console
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import StudyParams
from stages.common import run, setting

LEFT_OUT = {
    "trials_left_out": "trials outside their run's usable volumes",
    "trials_with_nan": "trials that hold NaN",
    "volumes_left_out": "volumes that the confounds flag",
    "voxels_left_out": "constant or NaN voxels",
}


def main(name: str, out: Path) -> None:
    params = setting(StudyParams, "brain", "studies", name, "read")
    refuse_linked_folders(params.path)
    recording = read_study(params)
    recording.save(out)
    counts = [f"{recording.notes[key]} {what}" for key, what in LEFT_OUT.items() if recording.notes.get(key)]
    summary = f"{len(recording.trials)} trials of {len(recording.voxels)} voxels."
    lines = [*recording.notes.get("remarks", []), summary]
    if counts:
        lines.append(f"Left out: {', '.join(counts)}.")
    console.print("\n".join(lines), markup=False)


if __name__ == "__main__":
    run(main)
