"""Training a captioner, stopping on the validation pictures' CIDEr."""

from pathlib import Path

import pandas as pd
import torch

from mindgloss.captioning.models import CAPTIONERS, Captioner
from mindgloss.captioning.params import CaptionerParams
from mindgloss.captioning.scores import score_captions
from mindgloss.captioning.vocabulary import Vocabulary
from mindgloss.core.devices import devices
from mindgloss.core.features import origin_of, read_features
from mindgloss.core.training import History, train


def fit_captioner(
    params: CaptionerParams, captions: pd.DataFrame, features: Path, work: Path
) -> tuple[Captioner, History]:
    """captions: `id`, `split` and `caption`. `work` holds the mapped features and the checkpoint."""
    training = captions[captions["split"] == "train"]
    texts = training["caption"].tolist()
    picture, ids = pd.factorize(training["id"])
    vectors = read_features(features, ids, mapped=work / "features.bin")
    references = captions[captions["split"] == "val"].groupby("id")["caption"].agg(list)
    references = references.sample(min(len(references), params.validation_pictures), random_state=0)
    held_out = read_features(features, references.index)

    torch.manual_seed(params.seed)
    words = Vocabulary.of(texts, params.min_count).words
    model = CAPTIONERS[params.kind](params, words, vectors.shape[1], origin_of(features)).to(devices()[0])
    model.look_at(vectors, texts, picture)
    targets = torch.from_numpy(model.vocabulary.encode(texts, params.max_words))

    def loss(rows: torch.Tensor) -> torch.Tensor:
        batch = model.tensor(vectors[picture[rows.numpy()]])
        return model.loss(batch, targets[rows].to(batch.device))

    def validate() -> float:
        best = [found[0] for found in model.caption(held_out, quick=True)]
        return score_captions(best, references.tolist())[0]["cider"] or 0.0

    return model, train(model, loss, len(texts), params, validate, work / "checkpoint.safetensors", mixed=True)
