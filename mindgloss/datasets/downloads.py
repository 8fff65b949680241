"""Where the papers' data comes from."""

from pathlib import Path
from typing import NamedTuple

from mindgloss.datasets.imagenet import DEVKITS


class Download(NamedTuple):
    path: str  # under data/raw
    source: str
    size: str
    terms: str
    direct: bool = False  # whether `source` is the file itself, open to anyone
    checksum: str | None = None

    def fetch(self, raw: Path) -> None:
        """The file appears only once it is whole and its checksum, if one is known, fits."""
        import pooch

        target = raw / self.path
        pooch.retrieve(self.source, self.checksum, target.name, target.parent, progressbar=True)


_IMAGENET = "https://image-net.org/challenges/LSVRC/{}/ (needs an account)"
_RESEARCH = "non-commercial research and education only"
_COCO = "http://images.cocodataset.org/{}"
_FLICKR = "each photograph under its Flickr licence"

DOWNLOADS = [
    Download("ilsvrc/ILSVRC2012_img_train.tar", _IMAGENET.format(2012), "about 138 GB", _RESEARCH),
    Download("ilsvrc/ILSVRC2012_devkit_t12.tar.gz", _IMAGENET.format(2012), "about 3 MB", _RESEARCH),
    Download("ilsvrc/ILSVRC2010_images_test.tar", _IMAGENET.format(2010), "about 15 GB", _RESEARCH),
    Download("ilsvrc/ILSVRC2010_devkit-1.0.tar.gz", _IMAGENET.format(2010), "about 3 MB", _RESEARCH),
    Download("ilsvrc/ILSVRC2010_test_ground_truth.txt", _IMAGENET.format(2010), "under 1 MB", _RESEARCH),
    Download(
        "enwiki-latest-pages-articles.xml.bz2",
        "https://dumps.wikimedia.org/enwiki/latest/enwiki-latest-pages-articles.xml.bz2",
        "over 20 GB",
        "CC BY-SA",
        direct=True,
    ),
    Download(
        "coco/train2014.zip",
        _COCO.format("zips/train2014.zip"),
        "about 13 GB",
        _FLICKR,
        True,
        "md5:0da8c0bd3d6becc4dcb32757491aca88",
    ),
    Download(
        "coco/val2014.zip",
        _COCO.format("zips/val2014.zip"),
        "about 6 GB",
        _FLICKR,
        True,
        "md5:a3d79f5ed8d289b7a7554ce06a5782b3",
    ),
    Download(
        "coco/annotations_trainval2014.zip",
        _COCO.format("annotations/annotations_trainval2014.zip"),
        "about 241 MB",
        "CC BY 4.0",
        True,
        "md5:0a379cfc70b0e71301e0f377548639bd",
    ),
    Download(
        "coco/caption_datasets.zip",
        "https://cs.stanford.edu/people/karpathy/deepimagesent/caption_datasets.zip",
        "about 35 MB",
        "Karpathy's split; its captions are under their data sets' terms",
        direct=True,
    ),
    Download(
        "BOLD5000_Stimuli.zip",
        "https://www.dropbox.com/s/5ie18t4rjjvsl47/BOLD5000_Stimuli.zip?dl=1",
        "about 1.2 GB",
        "COCO's and ImageNet's terms; the scenes rest on fair use",
        direct=True,
    ),
    Download(
        "ds001499",
        "aws s3 sync --no-sign-request s3://openneuro.org/ds001499/ data/raw/ds001499",
        "about 21 GB of preprocessed runs a person, several hundred GB in all",
        "CC0; cite Chang et al. 2019",
    ),
]

LAYOUT_FILES = {
    "ilsvrc2012_train": ("ILSVRC2012_img_train.tar",),
    "ilsvrc2010_unseen_val": tuple(DEVKITS.values()),
    "ilsvrc2010_unseen_test": (*DEVKITS.values(), "ILSVRC2010_images_test.tar", "ILSVRC2010_test_ground_truth.txt"),
}


def files_behind(captions: str) -> list[str]:
    """The archive that a caption file lies in, and for COCO's the archives of its pictures."""
    archive = captions.partition("/")[0]
    return [archive, *(["train2014.zip", "val2014.zip"] if archive == "annotations_trainval2014.zip" else [])]
