"""Pictures that a captioner must not learn from, because it will be tested on them.

`captions` has the columns `id` and `split`, and `hashes` gives the content of each id.
"""

from collections.abc import Mapping

import pandas as pd

from mindgloss.core.errors import InputError, listed
from mindgloss.core.stimuli import bare_name

PRECEDENCE = {"train": 0, "val": 1, "test": 2}


def without_stimuli(captions: pd.DataFrame, hashes: Mapping[str, str], stimuli: pd.DataFrame) -> pd.DataFrame:
    """Drop from training and validation each picture with the content or the name of a stimulus.

    `stimuli` has the columns `id` and `hash`. Names count because a study may show another crop
    of the picture, as BOLD5000 does.
    """
    names = {bare_name(id) for id in stimuli["id"]}
    shown = set(stimuli["hash"])
    shown.update(hashes[id] for id in captions["id"].unique() if bare_name(id) in names)
    is_shown = captions["id"].map(hashes).isin(shown)
    kept = captions[~is_shown | (captions["split"] == "test")]
    return _trainable(kept, "has the name or content of a brain stimulus")


def without_copies(captions: pd.DataFrame, hashes: Mapping[str, str]) -> pd.DataFrame:
    """Leave each picture in one split: in test if any copy is there, or else in validation."""
    precedence = captions["split"].map(PRECEDENCE).fillna(-1)
    highest = precedence.groupby(captions["id"].map(hashes)).transform("max")
    return _trainable(captions[precedence == highest], "is a copy of one that is held out")


def count_pictures(captions: pd.DataFrame) -> int:
    """The number of pictures, where one that is in two splits counts twice."""
    return len(captions.drop_duplicates(["id", "split"]))


def _trainable(captions: pd.DataFrame, cause: str) -> pd.DataFrame:
    if empty := sorted({"train", "val"} - set(captions["split"])):
        raise InputError(f"every captioned picture in {listed(empty)} {cause}")
    return captions
