"""Networks and layers of any shape give what their own forward pass gives, or are refused."""

import numpy as np
import pytest
import timm
import torch

from mindgloss.core.devices import devices
from mindgloss.core.errors import InputError
from mindgloss.vision.backbones import Backbone
from mindgloss.vision.decoding import Preprocessing, to_pixels
from mindgloss.vision.params import BackboneParams
from mindgloss.vision.runner import Runner
from tests.helpers import cosines, photo

POOL = {
    "map": lambda x: torch.nn.functional.adaptive_avg_pool2d(x, 2).flatten(1),
    "channels last": lambda x: POOL["map"](x.permute(0, 3, 1, 2)),
    "tokens": lambda x: x.mean(1),
}


def runner_of(model, layers):
    backbone = Backbone(BackboneParams(model=model, weights="random", layers=layers))
    return backbone, Runner(backbone, devices()[0])


@pytest.mark.parametrize(
    ("model", "layers"),
    [
        ("test_resnet", {"layer2": "map"}),
        ("test_efficientnet", {"blocks.1": "map"}),
        ("test_nfnet", {"stages.1": "map"}),
        ("test_byobnet", {"stages.1": "map"}),
        ("test_convnext", {"stages.1.blocks.0": "map", "stages.1.blocks.0.mlp": "channels last"}),
        ("test_mambaout", {"stages.1": "channels last"}),
        ("test_vit", {"blocks.2": "tokens"}),
        ("swin_tiny_patch4_window7_224", {"layers.1": "channels last", "layers.2.blocks.1.mlp": "tokens"}),
    ],
)
def test_each_layer_equals_the_networks_own(model, layers):
    backbone, runner = runner_of(model, list(layers))
    network, pictures = backbone.network, [photo(seed, (300, 240)) for seed in range(2)]
    found = runner(np.stack([to_pixels(picture, backbone.preprocessing) for picture in pictures]))
    expected = {}
    for layer, form in layers.items():
        network.get_submodule(layer).register_forward_hook(
            lambda module, inputs, output, layer=layer, form=form: expected.update({layer: POOL[form](output)})
        )
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    batch = torch.stack([transform(picture) for picture in pictures])
    expected["feature"] = network.forward_head(network.forward_features(batch), pre_logits=True)
    assert all(cosines(found[name], values).min() >= 0.999 for name, values in expected.items())


def test_a_resnet_takes_the_tuned_path_and_swin_the_plain_one():
    assert runner_of("test_resnet", ["layer2"])[1].tuned
    assert not runner_of("swin_tiny_patch4_window7_224", [])[1].tuned


@pytest.mark.parametrize(
    ("model", "layer"),
    [("swin_tiny_patch4_window7_224", "layers.0.blocks.0.attn"), ("test_vit", "blocks.0.attn.attn_drop")],
)
def test_a_layer_without_one_output_for_each_picture_is_refused(model, layer):
    with pytest.raises(InputError, match=layer):
        runner_of(model, [layer])


@pytest.mark.parametrize("size", [(300, 240), (241, 250)])
def test_a_crop_above_one_is_padded_as_timm_pads_it(size):
    steps = Preprocessing(224, 1.15, "bicubic", (0, 0, 0), (1, 1, 1), False)
    transform = timm.data.create_transform(224, crop_pct=1.15, interpolation="bicubic", mean=steps.mean, std=steps.std)
    expected = transform(photo(0, size)).permute(1, 2, 0) * 255
    np.testing.assert_allclose(to_pixels(photo(0, size), steps), expected, atol=0.01)
