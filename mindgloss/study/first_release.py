"""Studies of mindgloss 0.1, which held a copy of the library and had no stamps."""

from pathlib import Path

from mindgloss.core.files import read_json
from mindgloss.study.layout import STAMPS
from mindgloss.study.lock import Lock
from mindgloss.study.stamps import ENTRIES, VERSIONS, Stamps, stamp_hash

MADE_BY_FIRST_RELEASE = "made by mindgloss 0.1"
# The stages whose outputs an upgrade keeps, with their scripts. The long ones are kept at version 1.
KEPT = {
    "wordnet": "wordnet",
    "generate": "demo",
    "index": "index",
    "features": "features",
    "corpus": "corpus",
    "word2vec": "word2vec",
    "classes": "classes",
    "zeroshot_fit": "zeroshot_fit",
    "caption_fit": "caption_fit",
}
RERUN_BECAUSE = {
    "own_features": "0.1 could misread a table's rows and columns",
    "pretrained_vectors": "0.1 could lose or confuse words",
    "captions": "0.1 let copies of one picture into several splits",
    "responses": "0.1 could misread trials, timing and masks",
    "design": "0.1 did not always hold runs and sessions out",
    "decode": "0.1's p-values and intervals could find effects in noise",
    "encode": "0.1 could call voxels significant in noise, and kept no model",
    "naming": "0.1's p-values and intervals could find effects in noise",
    "brain_caption": "0.1's p-values and intervals could find effects in noise",
}
KEPT_DESPITE_FAULTS = """\
Features, corpora, word vectors and trained networks are kept. Make them again only in these cases:
  12-bit TIFF, HEIC or JPEG 2000 pictures: dvc repro --force --single-item index features
  Swin, or another network with channels last: dvc repro --force --single-item features
  a Wikipedia dump, or text with combining marks: dvc repro --force --single-item corpus"""


def released_files() -> dict[str, str]:
    """The hash of each file that 0.1 put into a new study."""
    return read_json(Path(__file__).with_suffix(".json"))


def with_stamps(lock: Lock, stamps: Stamps) -> Lock:
    """`lock`, with today's stamp in place of the list of code in each stage that can be kept."""
    released = released_files()
    upgraded = dict(lock)
    for name, stage in lock.items():
        group, _, entry = name.partition("@")
        script = KEPT.get(group)
        if script is None or VERSIONS.get(script, 1) != 1:
            continue
        code = [dep for dep in stage["deps"] if dep["path"].startswith(("mindgloss/", "stages/"))]
        if any(dep["md5"] != released.get(dep["path"]) for dep in code):
            continue  # it ran on a copy of the library that was edited at the time
        stamp = f"{script}/{entry}" if script in ENTRIES else script
        text = stamps.text(stamp)
        path = (STAMPS / stamp).as_posix()
        stamp_dep = {"path": path, "hash": "md5", "md5": stamp_hash(text), "size": len(text)}
        inputs = [dep for dep in stage["deps"] if dep not in code and dep["path"] != "data/checked.json"]
        upgraded[name] = stage | {"deps": [*inputs, stamp_dep]}
    return upgraded
