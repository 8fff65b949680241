"""Captions of decoded features, between the controls below and the picture's own caption above."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.brain.decoded import Predictions
from mindgloss.captioning.models import Captioner
from mindgloss.captioning.scores import score_captions
from mindgloss.core.errors import InputError
from mindgloss.core.features import check_same_origin
from mindgloss.core.intervals import estimate


def evaluate(
    captioner: Captioner,
    decoded: Predictions,
    trials: pd.DataFrame,
    features: np.ndarray,
    human: Mapping[str, list[str]],
) -> tuple[dict[str, Any], pd.DataFrame]:
    """Scores the test trials whose stimulus has captions. features: (trials, width), the true ones."""
    check_same_origin(captioner.origin_, decoded.origin, "brain_caption")
    if not decoded.shuffled:
        raise InputError("brain_caption needs its decoder's shuffled control: set the decoder's `refits` to 1 or more")
    rows = np.concatenate([fold.rows for fold in decoded.folds])
    kept = trials["stimulus"].iloc[rows].isin(human).to_numpy()
    table = trials.iloc[rows[kept]].filter(["trial", "stimulus", "pictures"]).reset_index(drop=True)
    if table["stimulus"].nunique() < 2:
        raise InputError(f"{table['stimulus'].nunique()} test stimuli have captions; scoring needs two")

    caption = captioner.predict
    sizes = [len(fold.rows) for fold in decoded.folds]
    captions = {
        "brain": caption(np.concatenate([fold.features for fold in decoded.folds])[kept]),
        "mean": caption(np.stack([fold.centre for fold in decoded.folds])).repeat(sizes)[kept],
        "shuffled": caption(np.concatenate([fold.features for fold in decoded.shuffled[0]])[kept]),
        "picture": caption(features[rows[kept]]),
    }
    stimuli, references = table["stimulus"].to_numpy(object), [human[name] for name in table["stimulus"]]
    scored = {name: score_captions(texts.tolist(), references, stimuli.tolist()) for name, texts in captions.items()}
    scores, items = scored.pop("brain")
    details = [estimate("cider", items["cider"].to_numpy(), stimuli)] + [
        estimate(f"cider_over_{name}", (items["cider"] - theirs["cider"]).to_numpy(), stimuli, control=control)
        for name, (control, theirs) in scored.items()
    ]
    metrics = scores | {f"cider_{name}": control["cider"] for name, (control, _) in scored.items()}
    return metrics | {"details": details}, table.assign(references=references, **captions).join(items)
