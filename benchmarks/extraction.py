"""Features from full-size JPEGs, decoding included, against a plain timm loop and ONNX Runtime."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import timm
import torch
from PIL import Image

from benchmarks.pictures import write_pictures
from benchmarks.timing import show, timed
from mindgloss.core.features import matrix
from mindgloss.core.ranking import unit
from mindgloss.vision.backbones import Backbone
from mindgloss.vision.extraction import Extractor
from mindgloss.vision.index import build_index
from mindgloss.vision.params import BackboneParams
from mindgloss.vision.sources import Source


def compare(name: str, scratch: Path, count: int) -> None:
    folder, exported = scratch / "pictures", scratch / "network.onnx"
    folder.mkdir()
    files = write_pictures(folder, count)
    network = timm.create_model(name, pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))

    def loop(run, size):
        batches = (files[start : start + size] for start in range(0, count, size))
        return np.concatenate([run(torch.stack([transform(Image.open(f).convert("RGB")) for f in b])) for b in batches])

    with torch.no_grad():
        plain, exact = timed(lambda: loop(network, 32))
    peers = {"a plain timm loop": plain}
    if name.startswith("resnet"):
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(network, (torch.zeros(8, 3, 224, 224),), exported, input_names=["x"], dynamo=False)
        session = onnxruntime.InferenceSession(exported)
        peers["ONNX Runtime"] = timed(lambda: loop(lambda x: session.run(None, {"x": x.numpy()})[0], 8), 2)[0]
    for precision in ["auto", "int8"] if torch.cpu._is_vnni_supported() and not torch.cuda.is_available() else ["auto"]:
        extractor = Extractor(Backbone(BackboneParams(model=name, precision=precision)))

        def ours(extractor=extractor):
            index = build_index(Source(folder))[0]
            return matrix(extractor(Source(folder), list(zip(index["id"], index["hash"], strict=True)))["feature"])

        seconds, features = timed(ours, 2)
        cosine = (unit(features) * unit(exact)).sum(1).min()
        note = f"{count / seconds:.0f} pictures/s, least cosine to float32 {cosine:.4f}"
        for peer, theirs in peers.items():
            show(f"{name}, {precision}", seconds, peer, theirs, note)


for model, pictures in {"resnet50.tv_in1k": 192, "vgg16.tv_in1k": 64}.items():
    with tempfile.TemporaryDirectory() as scratch:
        compare(model, Path(scratch), pictures)
