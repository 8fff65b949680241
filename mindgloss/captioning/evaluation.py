"""A captioner's test scores, beside two controls that use no language model."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from mindgloss.captioning.denoising import with_noise
from mindgloss.captioning.judge import Judge
from mindgloss.captioning.models import Captioner
from mindgloss.captioning.scores import score_captions
from mindgloss.captioning.vocabulary import plain
from mindgloss.core.features import BLOCK, check_same_origin, feature_blocks, origin_of, read_features
from mindgloss.core.intervals import estimate
from mindgloss.core.ranking import unit

NOISY_PICTURES = 1000  # at most, for the test of noisy features


def typical_caption(training: pd.DataFrame) -> str:
    """The training caption that would score best against the others, whatever the picture."""
    some = training.sample(min(len(training), 2000), random_state=0)
    texts = some["caption"].tolist()
    judge = Judge.of(texts, pd.factorize(some["id"])[0])
    return judge.best(texts, np.full(len(texts), 1 / len(texts)), 1)[0]


def nearest_captions(training: pd.DataFrame, features: Path, vectors: np.ndarray) -> list[str]:
    """The first caption of each vector's nearest training picture, by cosine."""
    first = training.drop_duplicates("id").set_index("id")["caption"]
    best, found = np.full(len(vectors), -np.inf), np.empty(len(vectors), object)
    for ids, block in feature_blocks(features):
        rows = first.index.get_indexer(ids)
        known, texts = unit(block[rows >= 0]), first.iloc[rows[rows >= 0]].to_numpy()
        for start in range(0, len(vectors) if len(known) else 0, BLOCK):
            part = slice(start, start + BLOCK)
            cosines = vectors[part] @ known.T
            found[part] = np.where(cosines.max(1) > best[part], texts[cosines.argmax(1)], found[part])
            best[part] = np.maximum(best[part], cosines.max(1))
    return found.tolist()


def evaluate(model: Captioner, captions: pd.DataFrame, features: Path) -> tuple[dict[str, Any], pd.DataFrame]:
    """The metrics and each test picture's result. captions: `id`, `split` and `caption`."""
    check_same_origin(model.origin_, origin_of(features), features)
    training = captions[captions["split"] == "train"]
    references = captions[captions["split"] == "test"].groupby("id")["caption"].agg(list)
    truths, vectors = references.tolist(), read_features(features, references.index)
    top = model.caption(vectors)
    best = [found[0] for found in top]
    scores, items = score_captions(best, truths)
    controls = {
        "fixed_sentence": score_captions([typical_caption(training)] * len(best), truths),
        "nearest_picture": score_captions(nearest_captions(training, features, vectors), truths),
    }
    some = slice(None, None, math.ceil(len(best) / NOISY_PICTURES))
    torch.manual_seed(0)
    noisy = model.predict(with_noise(torch.from_numpy(vectors[some]), 3**0.5).numpy())
    known = set(map(plain, training["caption"]))
    metrics = scores | {f"cider_{name}": control[0]["cider"] for name, control in controls.items()}
    metrics["details"] = [  # type: ignore[assignment]
        estimate("cider", items["cider"].to_numpy()),
        estimate("rouge_l", items["rouge_l"].to_numpy()),
        *(
            estimate(f"cider_over_{name}", (items["cider"] - theirs["cider"]).to_numpy(), control=control)
            for name, (control, theirs) in controls.items()
        ),
        {"measure": "cider_with_noise", "value": score_captions(noisy.tolist(), truths[some])[0]["cider"]},
        {"measure": "distinct", "value": len(set(best)) / len(best)},
        {"measure": "novel", "value": float(np.mean([caption not in known for caption in best]))},
        {"measure": "pictures", "value": len(best)},
    ]
    return metrics, pd.DataFrame({"id": references.index, "captions": top, "references": truths}).join(items)
