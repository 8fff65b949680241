import pytest

from mindgloss.core.errors import InputError
from mindgloss.vision.backbones import check_backbone
from mindgloss.vision.params import BackboneParams


@pytest.mark.parametrize(
    ("model", "layer"),
    [
        ("resnet50", "layer2.0.conv1"),
        ("vgg16", "pre_logits.fc1"),
        ("vit_huge_patch14_224.orig_in21k", "blocks.30"),
        ("swin_tiny_patch4_window7_224", "layers.1"),
        ("convnext_tiny", "stages.1"),
    ],
)
def test_layers_are_checked_without_weights(model, layer):
    check_backbone(BackboneParams(model=model, layers=[layer]))
    with pytest.raises(InputError, match="has no layer fc9; it has"):
        check_backbone(BackboneParams(model=model, layers=[layer, "fc9"]))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("resnet5o", "no model resnet5o; did you mean resnet50"),
        ("resnet50.tv_in2k", "no weights resnet50.tv_in2k; it has .*resnet50.tv_in1k"),
        ("resnet200", "no pretrained weights"),
    ],
)
def test_wrong_names_are_refused(model, message):
    with pytest.raises(InputError, match=message):
        check_backbone(BackboneParams(model=model))
