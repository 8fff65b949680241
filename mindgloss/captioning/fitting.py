"""Fitting a captioner to a caption set and a file of features too large for memory."""

from pathlib import Path

import pandas as pd

from mindgloss.captioning.models import Captioner
from mindgloss.core.features import origin_of, read_features


def fit_captioner(model: Captioner, captions: pd.DataFrame, features: Path, work: Path) -> Captioner:
    """captions: `id`, `split` and `caption`. `work` holds the mapped features and the checkpoint."""

    def split(name: str) -> tuple[pd.DataFrame, pd.Series]:
        groups = captions[captions["split"] == name].groupby("id", sort=False)["caption"].agg(list)
        rows = read_features(features, groups.index, mapped=work / f"{name}.bin")
        frame = pd.DataFrame(rows, groups.index, copy=False)
        frame.attrs["origin"] = origin_of(features)
        return frame, groups

    return model.fit(*split("train"), validation=split("val"), work=work)
