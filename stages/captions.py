"""Read a caption set, and keep its held-out pictures and every brain stimulus out of training."""

from pathlib import Path

import pandas as pd

from mindgloss.core.progress import console
from mindgloss.core.schema import read_params
from mindgloss.core.tables import read_table, write_table
from mindgloss.datasets.caption_leaks import count_pictures, without_copies, without_stimuli
from mindgloss.datasets.coco import CaptionSetParams, read_caption_set
from stages.common import PARAMS, run, setting


def shown_picture_sets() -> list[str]:
    """The sets that brain studies show. A study of texts has none."""
    brain = read_params(PARAMS).get("brain") or {}
    studies = brain.get("studies") or {}
    return sorted({study["pictures"] for study in studies.values() if study.get("pictures")})


def main(name: str, indexes: Path, out: Path) -> None:
    index = read_table(indexes / name / "index.parquet")
    hashes = dict(zip(index["id"], index["hash"], strict=True))
    captions = read_caption_set(setting(CaptionSetParams, "caption", "datasets", name), index["id"])
    shown = [read_table(indexes / pictures / "index.parquet") for pictures in shown_picture_sets()]
    unseen = without_stimuli(captions, hashes, pd.concat([index[:0], *shown]))
    kept = without_copies(unseen, hashes)
    counts = {"stimuli_left_out": count_pictures(captions) - count_pictures(unseen)}
    console.print(f"{counts['stimuli_left_out']} pictures are kept out of the captioner's training, as brain stimuli")
    # The count is stored only if there are copies: a changed byte would train every captioner again.
    if copies := count_pictures(unseen) - count_pictures(kept):
        counts["copies_left_out"] = copies
        console.print(f"{copies} pictures are left out of train or val, as copies of held-out pictures")
    write_table(kept, out, **counts)


if __name__ == "__main__":
    run(main)
