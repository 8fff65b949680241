"""Draw the voxels' scores."""

from pathlib import Path

from mindgloss.brain.maps import write_maps
from mindgloss.brain.recording import Recording
from mindgloss.core.files import atomic
from mindgloss.core.tables import read_table, write_table
from stages.common import run, setting


def main(responses: Path, scores: Path, out: Path) -> None:
    voxels = read_table(scores).drop(columns="null")
    with atomic(out) as draft:
        write_table(voxels, draft / "voxels.parquet")
        write_maps(voxels, Recording.load(responses), draft, setting(bool, "encode", "pictures"))


if __name__ == "__main__":
    run(main)
