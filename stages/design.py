"""Join a study's stimuli to their features, and deal its trials into folds."""

from pathlib import Path

from mindgloss.brain.design_files import write_design
from mindgloss.brain.recording import Recording
from mindgloss.brain.splits import SplitParams
from mindgloss.core.files import atomic
from mindgloss.core.tables import read_table
from stages.common import run, setting, whole_settings


def main(name: str, responses: Path, index: Path, features: Path, out: Path) -> None:
    split = setting(SplitParams, "brain", "studies", name, "split")
    backbones = whole_settings().backbones_of(name)
    with atomic(out) as draft:
        write_design(Recording.load(responses), split, read_table(index), features, backbones, draft)


if __name__ == "__main__":
    run(main)
