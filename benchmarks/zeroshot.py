"""Training on class means against a loop over pictures, and ranking among 20,000 classes."""

import numpy as np
import torch
from sklearn.neighbors import NearestNeighbors

from benchmarks.timing import show, timed
from mindgloss.core.ranking import top_columns
from mindgloss.core.training import train
from mindgloss.zeroshot.dem import Map, nearness
from mindgloss.zeroshot.encoders import Words
from mindgloss.zeroshot.params import DemParams

CLASSES, PICTURES, EPOCHS = 64, 1300, 50

params = DemParams(kind="dem", encoder="simple_average", backbone="", vectors="", epochs=1)
words = Words(torch.randn(CLASSES, 300), torch.randn(CLASSES, 12, 300), torch.ones(CLASSES, 12, dtype=torch.bool))
features, network = torch.rand(CLASSES, PICTURES, 2048), Map(params, 300, 2048)


def by_class():
    means, long = features.mean(1), params.model_copy(update={"epochs": EPOCHS})
    train(network, lambda rows: network.loss(words.take(rows), means[rows], torch.ones(())), CLASSES, long)


def by_picture():
    flat = features.flatten(0, 1)
    train(
        network, lambda rows: network.loss(words.take(rows // PICTURES), flat[rows], torch.ones(())), len(flat), params
    )


ours = timed(by_class, 2)[0] / EPOCHS
show(f"Zero-shot training at {PICTURES} pictures a class, per epoch", ours, "a per-picture loop", timed(by_picture)[0])

rng = np.random.default_rng(0)
pictures, prototypes = rng.random((2000, 2048), np.float32), rng.random((20_000, 2048), np.float32)
ours, best = timed(lambda: top_columns(nearness(pictures, prototypes), 5), 2)
theirs, nearest = timed(lambda: NearestNeighbors(algorithm="brute").fit(prototypes).kneighbors(pictures)[1], 2)
show("Ranking 20,000 classes", ours, "scikit-learn's NearestNeighbors", theirs, f"{(best == nearest).mean():.3f} agree")
