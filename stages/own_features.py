"""Take the user's table in place of a backbone's features."""

from pathlib import Path

from mindgloss.core.features import write_features
from mindgloss.datasets.own_features import OwnFeatures, read_own_features
from stages.common import run, setting


def main(name: str, out: Path) -> None:
    table, origin = read_own_features(setting(OwnFeatures, "own_features", name))
    write_features([table], out, origin)


if __name__ == "__main__":
    run(main)
