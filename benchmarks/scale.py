"""Time and memory at the papers' sizes, on generated data: python -m benchmarks.scale [CASE ...]

Needs 12 GB of free disk. Each case runs in a process of its own.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import peak_gb, timed
from mindgloss.core.features import feature_table, write_features

rng = np.random.default_rng(0)


def generated_features(path, rows, width):
    ids, block = [f"{n}.jpg" for n in range(rows)], rng.random((1024, width), np.float32)
    parts = (ids[start : start + 1024] for start in range(0, rows, 1024))
    write_features((feature_table(part, {"feature": block[: len(part)]}) for part in parts), path, {})
    return ids


def classes(folder, rows=1_281_167):
    from mindgloss.zeroshot.seen import SeenClasses

    index = pd.DataFrame({"id": generated_features(folder / "f", rows, 2048), "label": np.arange(rows) % 1000})
    return lambda: SeenClasses.of(index, folder / "f")


def captioner(folder, steps=50):
    from mindgloss import Captioner
    from mindgloss.captioning import nic
    from mindgloss.captioning.fitting import fit_captioner

    ids = np.repeat(generated_features(folder / "f", 83_000, 4096), 5)[: 414_113 + 500]
    texts = [" ".join(f"w{n}" for n in row) for row in rng.zipf(1.2, (len(ids), 11)) % 9000]
    captions = pd.DataFrame({"id": ids, "split": ["train"] * 414_113 + ["val"] * 500, "caption": texts})
    train = nic.train

    def first_steps(model, loss, rows, *rest, **options):
        seconds, history = timed(lambda: train(model, lambda batch: loss(batch * 64), 128 * steps, rest[0], **options))
        print(f"  an epoch would take {seconds * rows / (128 * steps) / 60:.0f} min")
        return history

    nic.train = first_steps
    return lambda: fit_captioner(Captioner(epochs=1), captions, folder / "f", folder)


def decoder(folder, **settings):
    from mindgloss import BrainDecoder

    responses, features = rng.standard_normal((5254, 43_312), np.float32), rng.random((5254, 4096), np.float32)
    return lambda: BrainDecoder(**settings).fit(responses, features, np.arange(5254) // 37)


def extraction(folder, pictures):
    from PIL import Image

    from mindgloss.cli.app import features

    Image.fromarray(rng.integers(256, size=(375, 500, 3), dtype=np.uint8)).save(folder / "0.jpg")
    for n in range(1, pictures):
        (folder / f"{n}.jpg").hardlink_to(folder / "0.jpg")
    return lambda: features(folder, folder / "f.parquet", "resnet50")


def text(folder, words):
    from mindgloss.words.corpus import prepare_corpus
    from mindgloss.words.params import CorpusParams, SkipGramParams
    from mindgloss.words.skipgram import train_vectors

    block = "".join(" ".join(f"w{n}" for n in row) + "\n" for row in rng.zipf(1.2, (5000, 100)) % 20_000)
    with (folder / "text").open("w") as file:
        file.writelines([block] * (words // 500_000))

    def work():
        prepare_corpus(CorpusParams(path=folder / "text"), folder / "tokens")
        train_vectors(folder / "tokens", SkipGramParams(corpus="", dimensions=32, window=2, epochs=1))

    return work


NETWORK = {"epochs": 1, "batch": 256, "clip": 1.0, "l2": 0.003}
CASES = {
    "pictures_300": (extraction, {"pictures": 300}),
    "pictures_3000": (extraction, {"pictures": 3000}),
    "words_2M": (text, {"words": 2_000_000}),
    "words_20M": (text, {"words": 20_000_000}),
    "classes": (classes, {}),
    "captioner": (captioner, {}),
    "ridge": (decoder, {"kind": "ridge"}),
    "ours": (decoder, {"kind": "encoder"}),
    "mlp": (decoder, {"kind": "mlp", "optimiser": "adam", **NETWORK}),
    "autoencoder": (decoder, {"kind": "autoencoder", "optimiser": "sgd", **NETWORK}),
}

if __name__ == "__main__":
    names = sys.argv[1:] or list(CASES)
    if len(names) > 1:
        for name in names:
            subprocess.run([sys.executable, "-m", "benchmarks.scale", name], check=True)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            prepare, options = CASES[names[0]]
            print(f"{names[0]}: {timed(prepare(Path(scratch), **options))[0]:.0f} s, {peak_gb():.1f} GB", flush=True)
