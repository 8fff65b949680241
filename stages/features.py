"""Run a set's pictures through a backbone."""

from pathlib import Path

from mindgloss.core.features import write_features
from mindgloss.core.tables import read_table
from mindgloss.vision.backbones import Backbone
from mindgloss.vision.cluster import shard_runner
from mindgloss.vision.extraction import extract
from mindgloss.vision.params import BackboneParams
from stages.common import resumable, run, setting


def main(pictures: str, name: str, index: Path, out: Path) -> None:
    backbone = Backbone(setting(BackboneParams, "backbones", name))
    origin = backbone.origin()
    runner = shard_runner(backbone, setting(Path, "pictures", pictures, "path"))
    with resumable(origin) as work:  # each shard is named after its pictures' hashes
        write_features(extract(read_table(index), runner, work), out, origin)


if __name__ == "__main__":
    run(main)
