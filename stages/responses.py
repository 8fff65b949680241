"""Read a brain study into one matrix of trials and voxels."""

from pathlib import Path

from mindgloss.core.files import refuse_linked_folders
from mindgloss.core.progress import console
from mindgloss.datasets.studies import read_study
from mindgloss.datasets.study_params import StudyParams
from stages.common import run, setting


def main(name: str, out: Path) -> None:
    params = setting(StudyParams, "brain", "studies", name, "read")
    refuse_linked_folders(params.path)
    recording = read_study(params)
    recording.save(out)
    console.print(
        f"{len(recording.trials)} trials of {len(recording.voxels)} voxels. Left out: "
        f"{recording.notes.get('trials_left_out', 0)} trials outside their run, "
        f"{recording.notes['voxels_left_out']} constant or NaN voxels"
    )


if __name__ == "__main__":
    run(main)
