"""Score a group of people, and draw its maps."""

from pathlib import Path

from mindgloss.core.files import atomic
from mindgloss.study.group import Group
from stages.common import run, whole_settings, write_metrics


def main(name: str, maps: Path, metrics: Path) -> None:
    with atomic(maps) as maps_draft, atomic(metrics) as metrics_draft:
        group = Group(Path(), whole_settings(), name)
        for path, scores, simulated in group.scores(maps_draft):
            write_metrics(scores, metrics_draft / path, simulated)


if __name__ == "__main__":
    run(main)
