"""Read the human captions of a study's stimuli."""

from pathlib import Path

import pandas as pd

from mindgloss.core.tables import read_table, write_table
from mindgloss.datasets.coco import CaptionFile, stimulus_captions
from stages.common import run, setting


def main(name: str, trials: Path, out: Path) -> None:
    params = setting(CaptionFile, "brain_caption", "references", name)
    captions = stimulus_captions(params, read_table(trials)["stimulus"].unique())
    write_table(pd.DataFrame({"stimulus": list(captions), "captions": list(captions.values())}), out)


if __name__ == "__main__":
    run(main)
