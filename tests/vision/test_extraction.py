import os
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
import pyarrow as pa
import pytest
import timm
import torch
from safetensors.torch import save_file

from mindgloss.core.devices import devices
from mindgloss.core.errors import InputError
from mindgloss.core.features import check_same_origin, matrix, origin_of, write_features
from mindgloss.core.files import file_digest
from mindgloss.vision import cluster, extraction
from mindgloss.vision.backbones import Backbone, backbone_of
from mindgloss.vision.extraction import Extractor, extract, locally
from mindgloss.vision.graph import traced
from mindgloss.vision.index import build_index
from mindgloss.vision.params import BackboneParams
from mindgloss.vision.runner import Runner
from mindgloss.vision.sources import Source
from tests.helpers import cosines, photo

SMALL = {"model": "test_resnet.r160_in1k", "weights": "random"}


@pytest.fixture
def pictures(tmp_path):
    (tmp_path / "pictures").mkdir()
    for seed in range(5):
        photo(seed, (300, 240)).save(tmp_path / f"pictures/{seed}.png")
    return tmp_path / "pictures"


def features(backbone, folder, work=None, run=None):
    index = build_index(Source(folder))[0]
    return pa.concat_tables(extract(index, run or partial(locally, backbone, folder), work))


def plain_batch(network):
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    return torch.stack([transform(photo(seed, (300, 240))) for seed in range(5)])


@pytest.mark.parametrize(
    ("params", "width"),
    [
        ({"model": "resnet50"}, 2048),
        ({"model": "vgg16"}, 4096),
        ({"model": "resnet152", "weights": "random"}, 2048),
        ({"model": "test_vit.r160_in1k", "weights": "random"}, 64),
        ({"model": "test_efficientnet.r160_in1k", "weights": "random", "precision": "float32"}, 256),
    ],
)
def test_the_tuned_path_equals_plain_timm(pictures, params, width):
    """On a machine with a GPU, this is the CUDA path."""
    backbone = Backbone(BackboneParams(**params))
    ours, network = matrix(features(backbone, pictures)["feature"]), backbone.network
    theirs = network.forward_head(network.forward_features(plain_batch(network)), pre_logits=True)
    assert ours.shape == (5, width) and cosines(ours, theirs).min() >= 0.999


@pytest.mark.skipif(not torch.cpu._is_vnni_supported() or torch.cuda.is_available(), reason="needs VNNI and no GPU")
def test_int8_stays_near_on_a_photograph():
    pictures = Path(matplotlib.get_data_path(), "sample_data/grace_hopper.jpg")
    both = [Backbone(BackboneParams(model="resnet50", precision=p, layers=["layer2"])) for p in ("int8", "float32")]
    tables = [features(backbone, pictures) for backbone in both]
    assert all(cosines(*(matrix(table[name]) for table in tables)).min() > 0.99 for name in ("feature", "layer2"))


def test_a_layer_before_an_in_place_relu_keeps_its_negative_values(pictures):
    backbone = Backbone(BackboneParams(**SMALL, layers=["bn1", "layer1"], grid=999, precision="float32"))
    ours, network = matrix(features(backbone, pictures)["bn1"]), backbone.network
    assert ours.min() < 0
    assert cosines(ours, network.bn1(network.conv1(plain_batch(network))).flatten(1)).min() > 0.9999
    with pytest.raises(InputError, match="no layer fc9; it has conv1"):
        features(Backbone(BackboneParams(**SMALL, layers=["fc9"])), pictures)


@pytest.mark.parametrize("asked", ["auto", "float32"])
def test_the_stored_precision_is_the_one_that_ran(pictures, tmp_path, monkeypatch, asked):
    monkeypatch.setattr("mindgloss.vision.runner.has_bfloat16", lambda device: True)
    monkeypatch.setattr("mindgloss.vision.runner.SAFE_COSINE", 0)
    monkeypatch.setattr("mindgloss.vision.runner.fuse_convolutions", lambda module: module)
    backbone = Backbone(BackboneParams(**SMALL, precision=asked))
    write_features([features(backbone, pictures)], tmp_path / "f.parquet", backbone.origin())
    origin = origin_of(tmp_path / "f.parquet")
    assert origin["backbone"]["precision"] in {"auto": ["bfloat16", "float16"], "float32": ["float32"]}[asked]
    assert backbone_of(origin).params.precision == asked


def test_batch_size_changes_nothing_and_halves_when_memory_runs_out(rng):
    runner = Runner(Backbone(BackboneParams(**SMALL)), torch.device("cpu"))
    pixels = rng.integers(0, 256, (7, 160, 160, 3), np.uint8)
    expected, forward = runner(pixels)["feature"], runner._forward

    def cramped(batch):
        if len(batch) > 3:
            raise torch.OutOfMemoryError
        return forward(batch)

    runner.batch, runner._forward = 12, cramped
    assert cosines(runner(pixels)["feature"], expected).min() >= 0.999 and runner.batch == 3


def test_only_missing_or_changed_shards_are_made_again(pictures, tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "SHARD", 2)
    extractor, made = Extractor(Backbone(BackboneParams(**SMALL))), []

    def run(shards):
        for shard in shards:
            made.append(shard[0][0])
            yield extractor(Source(pictures), shard)

    next(extract(build_index(Source(pictures))[0], run, tmp_path / "work"))  # and killed
    resumed = features(None, pictures, tmp_path / "work", run)
    assert made == ["0.png", "2.png", "4.png"] and resumed.equals(features(extractor.backbone, pictures))
    photo(9).save(pictures / "3.png")
    assert not features(None, pictures, tmp_path / "work", run).equals(resumed) and made[3:] == ["2.png"]


def test_other_weights_of_the_same_width_are_refused(tmp_path):
    backbone, path = Backbone(BackboneParams(**SMALL)), tmp_path / "w.safetensors"
    save_file({name: value + 1 for name, value in backbone.network.state_dict().items()}, path)
    other = Backbone(BackboneParams(model=SMALL["model"], weights={"path": path, "sha256": file_digest(path)}))
    with pytest.raises(InputError, match="the model was made for"):
        check_same_origin(backbone.origin(), other.origin(), "features")
    with pytest.raises(InputError, match="sha256"):
        Backbone(BackboneParams(model=SMALL["model"], weights={"path": path, "sha256": "0" * 64}))


def test_a_cluster_gives_the_same_features_though_a_worker_is_killed(pictures, monkeypatch):
    from distributed import Client, LocalCluster

    for seed in range(5, 40):
        photo(seed).save(pictures / f"{seed}.png")
    monkeypatch.setattr(extraction, "SHARD", 2)
    monkeypatch.setattr(cluster, "SHARDS_IN_FLIGHT", 4)
    backbone = Backbone(BackboneParams(**SMALL))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as workers, Client(workers) as client:
        monkeypatch.setenv(cluster.SCHEDULER, workers.scheduler_address)
        tables = extract(build_index(Source(pictures))[0], cluster.shard_runner(backbone, pictures))
        first = next(tables)
        os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)
        assert pa.concat_tables([first, *tables]).equals(features(backbone, pictures))


def test_features_that_are_not_finite_are_refused(pictures):
    backbone = Backbone(BackboneParams(**SMALL, layers=["conv1"], precision="float32"))
    backbone.network.conv1[-1].weight[0] = torch.nan
    with pytest.raises(InputError, match="not finite"):
        features(backbone, pictures)


def test_float16_gives_way_when_a_picture_overflows_it():
    backbone = Backbone(BackboneParams(model="resnet18", weights="random", layers=["conv1"], precision="float32"))
    backbone.network.conv1.weight.fill_(300)
    grey, white = (np.full((1, 160, 160, 3), value, np.uint8) for value in (128, 255))
    runner = Runner(backbone, devices()[0])
    expected = runner(white)
    runner.module, runner.dtype = traced(backbone, set()).to(runner.device, torch.float16), torch.float16
    runner(grey)
    assert runner.precision == "float16"
    np.testing.assert_allclose(runner(white)["conv1"], expected["conv1"], rtol=1e-4)
    assert runner.precision == "float32"


def test_feeding_cards_in_turn_keeps_the_order(pictures, monkeypatch):
    monkeypatch.setattr(extraction, "GPU_BATCH", 2)
    monkeypatch.setattr(extraction, "DECODED_TOGETHER", 1)
    backbone = Backbone(BackboneParams(**SMALL, precision="float32"))
    extractor = Extractor(backbone)
    extractor.runners, extractor._card_threads = extractor.runners[:1] * 2, [ThreadPoolExecutor(1) for _ in range(2)]
    fed = features(None, pictures, run=lambda shards: (extractor(Source(pictures), shard) for shard in shards))
    np.testing.assert_allclose(matrix(fed["feature"]), matrix(features(backbone, pictures)["feature"]), atol=1e-5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_float32_on_a_card_is_not_tf32(pictures, monkeypatch):
    backbone = Backbone(BackboneParams(model="resnet50", weights="random", precision="float32"))
    on_card = matrix(features(backbone, pictures)["feature"])
    monkeypatch.setattr(extraction, "devices", lambda: [torch.device("cpu")])
    on_cpu = matrix(features(backbone, pictures)["feature"])
    assert np.linalg.norm(on_card - on_cpu) < 1e-5 * np.linalg.norm(on_cpu)
