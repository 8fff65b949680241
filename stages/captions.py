"""Read a caption set, and keep every brain study's stimuli out of its training."""

from pathlib import Path
from typing import Any

import pandas as pd

from mindgloss.core.progress import console
from mindgloss.core.tables import read_table, write_table
from mindgloss.datasets.coco import CaptionSetParams, read_caption_set, without_stimuli
from stages.common import run, setting


def main(name: str, indexes: Path, out: Path) -> None:
    index = read_table(indexes / name / "index.parquet")
    captions = read_caption_set(setting(CaptionSetParams, "caption", "datasets", name), index["id"])
    shown = {study["pictures"] for study in setting(dict[str, Any], "brain", "studies").values()}
    stimuli = pd.concat([index[:0], *(read_table(indexes / pictures / "index.parquet") for pictures in sorted(shown))])
    kept = without_stimuli(captions, dict(zip(index["id"], index["hash"], strict=True)), stimuli)
    left_out = captions["id"].nunique() - kept["id"].nunique()
    console.print(f"{left_out} pictures are kept out of the captioner's training, as brain stimuli")
    write_table(kept, out, stimuli_left_out=left_out)


if __name__ == "__main__":
    run(main)
