"""From a folder or archive of pictures to their features, in memory or in a file."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mindgloss.core.features import Origin, as_computed, matrix, precisions_of
from mindgloss.core.files import digest, downloaded, file_digest
from mindgloss.core.schema import validated
from mindgloss.vision.backbones import Backbone, check_backbone
from mindgloss.vision.cluster import shard_runner
from mindgloss.vision.extraction import extract
from mindgloss.vision.index import build_index
from mindgloss.vision.params import BackboneParams
from mindgloss.vision.sources import Source

LAST = "last"


def extract_features(
    source: str | PathLike[str],
    backbone: str = "resnet50",
    layers: str | Iterable[str] = (),
    *,
    skip_bad: bool = False,
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Run pictures through a frozen network.

    source: a picture, a folder, a tar or a zip.
    backbone: resnet50, resnet101, resnet152, vgg16, vgg19 or any timm model.
    layers: the network's modules to keep besides the last.
    skip_bad: name unreadable pictures and leave them out, rather than stop.
    settings: `weights` (a .safetensors file, or "random"), `grid` and `precision`.

    Returns a (pictures, width) DataFrame for "last" and for each of `layers`, indexed by each
    picture's path inside `source`. Its `attrs["origin"]` tells models what made it.
    """
    path = downloaded(Path(source))
    network = named_backbone(backbone, layers, **settings)
    shards = list(feature_tables(path, network, skip_bad))
    precisions = {precision for shard in shards for precision in precisions_of(shard)}
    origin = as_computed(network.origin(), precisions)
    table = pa.concat_tables(shards)
    ids = pd.Index(table["id"].to_pylist(), name="id")
    frames = {}
    for layer in (LAST, *network.params.layers):
        frames[layer] = pd.DataFrame(matrix(table["feature" if layer == LAST else layer]), ids)
        frames[layer].attrs["origin"] = origin if layer == LAST else _layer_origin(origin, layer)
    return frames


def named_backbone(
    name: str, layers: str | Iterable[str] = (), weights: str | PathLike[str] | None = None, **settings: Any
) -> Backbone:
    """The backbone for the arguments of `extract_features`, checked before weights are fetched."""
    layers = [layers] if isinstance(layers, str) else layers
    settings |= {"model": name, "layers": [layer for layer in dict.fromkeys(layers) if layer != LAST]}
    if weights in ("pretrained", "random"):
        settings["weights"] = weights
    elif weights is not None:
        settings["weights"] = {"path": Path(weights).absolute(), "sha256": file_digest(Path(weights))}
    params = validated(BackboneParams, settings, "", "backbone")
    check_backbone(params)
    return Backbone(params)


def feature_tables(source: Path, backbone: Backbone, skip_bad: bool = False) -> Iterator[pa.Table]:
    """The features of every picture in `source`, a shard at a time, as `write_features` takes them."""
    index, _ = build_index(Source(source), skip_bad=skip_bad)
    return extract(index, shard_runner(backbone, source))


def _layer_origin(origin: Origin, layer: str) -> Origin:
    """An inner layer is a feature space of its own, to which the classifier does not apply."""
    return {
        "name": f"{layer} of {origin['name']}",
        "weights": digest(origin["weights"], layer, origin["backbone"]["grid"]),
        "preprocessing": origin["preprocessing"],
    }
