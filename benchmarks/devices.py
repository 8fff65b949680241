"""Each CUDA path against the same machine's CPU, on generated data. usage: [ResNet-50 weights file]

The work runs twice, each time in a process of its own: with the cards hidden, and with them.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

from benchmarks.pictures import write_pictures
from benchmarks.timing import show, timed
from mindgloss import BrainDecoder, Captioner, Ridge, VoxelEncoder, extract_features
from mindgloss.core.ranking import unit

PICTURES, TRAIN, TEST, VOXELS = 4096, 3000, 200, 20_000
RUNS = np.arange(TRAIN) // 100


def brain_data():
    rng = np.random.default_rng(0)
    features = rng.standard_normal((TRAIN + TEST, 2048), np.float32) / np.arange(1, 2049, dtype=np.float32) ** 0.5
    responses = features @ rng.standard_normal((2048, VOXELS), np.float32) / 8
    return features, responses + rng.standard_normal(responses.shape, np.float32)


def workloads(folder: Path, weights: str):
    """Each gives rows that should point the same way on both devices."""
    features, responses = brain_data()
    spaces = {"first": features[:, ::2], "second": features[:, 1::2]}

    def extraction(precision):
        return extract_features(folder, "resnet50", weights=weights, precision=precision)["last"].to_numpy()

    def ridge(groups):
        return Ridge().fit(features[:TRAIN], responses[:TRAIN], groups).predict(features[TRAIN:])

    def encoder():
        model = VoxelEncoder().fit({name: x[:TRAIN] for name, x in spaces.items()}, responses[:TRAIN], RUNS)
        return model.predict({name: x[TRAIN:] for name, x in spaces.items()})

    def decoder(kind, **settings):
        model = BrainDecoder(kind, **settings).fit(responses[:TRAIN], features[:TRAIN], RUNS)
        return model.predict(responses[TRAIN:])

    def captioner(kind):
        """A caption lists the largest features. The rows count the words of the captions written.

        The devices draw other random numbers, and so train other models, which are compared by
        their scores. The captions that are compared come from one model, which the card trained.
        """
        pictures = features[:, 100:164]
        captions = [" ".join(f"w{n}" for n in np.argsort(-row)[:8]) for row in pictures]
        model = Captioner(kind, epochs=12).fit(pictures[:TRAIN], captions[:TRAIN])
        print(f"{kind}, trained here: CIDEr {model.score(pictures[TRAIN:], captions[TRAIN:]):.3f}", file=sys.stderr)
        if torch.cuda.is_available():
            model.save(folder.parent / kind)
        written = Captioner.load(folder.parent / kind).predict(pictures[TRAIN:])
        return np.array([[text.split().count(f"w{n}") for n in range(64)] for text in written])

    return {
        "ResNet-50, auto": lambda: extraction("auto"),
        "ResNet-50, float32": lambda: extraction("float32"),
        "Ridge": lambda: ridge(None),
        "Ridge with runs as groups": lambda: ridge(RUNS),
        "VoxelEncoder": encoder,
        "The ridge decoder": lambda: decoder("ridge"),
        "The mlp decoder": lambda: decoder("mlp", hidden=1024, epochs=5, optimiser="adam", lr=1e-4),
        "The nic captioner": lambda: captioner("nic"),
        "The consensus captioner": lambda: captioner("consensus"),
    }


def run_all(folder: Path, weights: str, output: Path) -> None:
    results = {}
    for name, work in workloads(folder, weights).items():
        results[f"{name}/seconds"], results[name] = timed(work)
        print(f"{output.stem}, {name}: {results[f'{name}/seconds']:.1f} s", file=sys.stderr, flush=True)
    np.savez(output, **results)


def compare(weights: str) -> None:
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a GPU.")
    with tempfile.TemporaryDirectory() as scratch:
        pictures, cpu, gpu = (Path(scratch, name) for name in ("pictures", "cpu.npz", "gpu.npz"))
        pictures.mkdir()
        write_pictures(pictures, PICTURES)
        command = [sys.executable, "-m", "benchmarks.devices", weights, pictures]
        subprocess.run([*command, gpu], check=True)
        subprocess.run([*command, cpu], check=True, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""})
        on_cpu, on_gpu = dict(np.load(cpu)), dict(np.load(gpu))
    print(f"{torch.cuda.get_device_name()} against {os.process_cpu_count()} CPU cores")
    for name in (name for name in on_gpu if "/" not in name):
        cosines = (unit(on_cpu[name].astype(float)) * unit(on_gpu[name].astype(float))).sum(1)
        note = f"cosine of the answers: least {cosines.min():.7f}, mean {cosines.mean():.7f}"
        show(name, on_gpu[f"{name}/seconds"], "the CPU", on_cpu[f"{name}/seconds"], note)


if __name__ == "__main__":
    if len(sys.argv) == 4:
        run_all(Path(sys.argv[2]), sys.argv[1], Path(sys.argv[3]))
    else:
        compare(sys.argv[1] if len(sys.argv) > 1 else "pretrained")
