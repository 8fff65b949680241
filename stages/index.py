"""List a set's pictures with their hashes. DVC tracks the pictures through this stage alone."""

from pathlib import Path

from mindgloss.core.files import atomic, refuse_linked_folders
from mindgloss.core.tables import write_table
from mindgloss.datasets.picture_sets import PictureSet, labelled
from mindgloss.vision.index import build_index
from mindgloss.vision.previews import previews
from mindgloss.vision.sources import Source
from stages.common import run, setting


def main(name: str, out: Path) -> None:
    params = setting(PictureSet, "pictures", name)
    refuse_linked_folders(params.path)
    source = Source(params.path)
    index, skipped = build_index(source, labelled(source, params), params.skip_bad)
    with atomic(out) as draft:
        write_table(index, draft / "index.parquet", skipped=skipped)
        write_table(previews(source, index), draft / "previews.parquet")


if __name__ == "__main__":
    run(main)
