"""`extract_features` as a notebook uses it."""

import numpy as np
import pytest
import timm
import torch

from mindgloss import extract_features
from mindgloss.core.errors import InputError
from mindgloss.core.rows import as_fitted
from tests.helpers import photo

SMALL = {"backbone": "test_resnet.r160_in1k", "weights": "random", "precision": "float32"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for seed, name in enumerate(["a.png", "sub/b.png"]):
        photo(seed, (300, 240)).save(tmp_path / name)
    return tmp_path


def test_each_layer_is_a_frame_indexed_by_id(folder):
    found = extract_features(str(folder), layers="layer1", **SMALL)
    assert list(found) == ["last", "layer1"]
    assert found["last"].index.tolist() == found["layer1"].index.tolist() == ["a.png", "sub/b.png"]
    torch.manual_seed(0)
    network = timm.create_model(SMALL["backbone"]).eval().requires_grad_(False)
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    inner = network.forward_features(transform(photo(1, (300, 240)))[None])
    expected = network.forward_head(inner, pre_logits=True)[0]
    np.testing.assert_allclose(found["last"].loc["sub/b.png"], expected, atol=2e-3)


def test_one_layer_is_not_taken_for_another(folder):
    found = extract_features(folder, layers=["layer4"], grid=1, **SMALL)
    assert found["layer4"].shape == found["last"].shape
    with pytest.raises(InputError, match="the features come from layer4 of"):
        as_fitted(found["layer4"], found["last"].shape[1], found["last"].attrs["origin"])


def test_faults_are_named(folder):
    with pytest.raises(InputError, match="has no layer layer9"):
        extract_features(folder, layers=["layer9"], **SMALL)
    with pytest.raises(InputError, match="gird: unknown key"):
        extract_features(folder, gird=2, **SMALL)
    (folder / "broken.jpg").write_bytes(b"not a picture")
    with pytest.raises(InputError, match="broken.jpg"):
        extract_features(folder, **SMALL)
    assert len(extract_features(folder, skip_bad=True, **SMALL)["last"]) == 2
