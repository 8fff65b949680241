"""The classes that ImageNet-1k backbones were trained on."""

from importlib.metadata import distribution


def ilsvrc_wnids() -> list[str]:
    """In the order of the classifiers' rows. timm's list is read as a file, as timm is slow to import."""
    return distribution("timm").locate_file("timm/data/_info/imagenet_synsets.txt").read_text().split()
