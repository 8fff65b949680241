"""ILSVRC2012 and ILSVRC2010 as downloaded, all in one folder, and Kaggle's layout."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from mindgloss.core.errors import InputError, listed
from mindgloss.core.sheets import filled, read_list, read_sheet
from mindgloss.vision.sources import Source

Labelled = Iterator[tuple[str, str]]  # picture ids with their wnids
DEVKITS = {2012: "ILSVRC2012_devkit_t12.tar.gz", 2010: "ILSVRC2010_devkit-1.0.tar.gz"}


def _from_devkit(source: Source, year: int, name: str) -> bytes:
    for id in source.ids(DEVKITS[year], endings=(name.lower(),)):
        return source.read(id)
    raise InputError(f"{source.where(DEVKITS[year])}: holds no {name}")


def classes(source: Source, year: int) -> dict[int, str]:
    """The year's class numbers, which are not in wnid order, with their wnids."""
    from scipy.io import loadmat  # slow to import, and plain picture sets do without

    synsets = loadmat(io.BytesIO(_from_devkit(source, year, "meta.mat")), squeeze_me=True)["synsets"]
    return {int(row[f"ILSVRC{year}_ID"]): str(row["WNID"]) for row in synsets if row["num_children"] == 0}


def unseen_classes(source: Source) -> set[str]:
    return set(classes(source, 2010).values()) - set(classes(source, 2012).values())


def _base(id: str) -> str:
    return id.rpartition("/")[2]


def _by_ground_truth(source: Source, year: int, split: str, archive: str) -> Labelled:
    """Line N of the ground truth labels picture number N."""
    if split == "val":
        name = f"ILSVRC{year}_validation_ground_truth.txt"
        truth = _from_devkit(source, year, name).decode().split()
    else:
        name = f"ILSVRC{year}_test_ground_truth.txt"
        truth = read_list(source.path / name)
    wnids = {str(number): wnid for number, wnid in classes(source, year).items()}
    if unknown := sorted(set(truth) - wnids.keys()):
        raise InputError(f"{name}: not class numbers: {listed(unknown)}")
    for id in source.ids(archive):
        number = re.fullmatch(rf"ILSVRC{year}_{split}_(\d{{8}})\.\w+", _base(id))
        if not number or not 0 < int(number[1]) <= len(truth):
            raise InputError(f"{source.where(id)}: not one of the {len(truth)} pictures that {name} labels")
        yield id, wnids[truth[int(number[1]) - 1]]


def _unseen_2010(split: str, source: Source) -> Labelled:
    """Only the classes that ILSVRC2012 lacks. The patch archive replaces blank pictures of the same name."""
    unseen = unseen_classes(source)
    patched = (source.path / "patch_images.tar").exists()
    patches = {_base(id): id for id in source.ids("patch_images.tar")} if patched else {}
    pictures = _by_ground_truth(source, 2010, split, f"ILSVRC2010_images_{split}.tar")
    return ((patches.get(_base(id), id), wnid) for id, wnid in pictures if wnid in unseen)


def _train_2012(source: Source) -> Labelled:
    return ((id, _base(id).partition("_")[0]) for id in source.ids("ILSVRC2012_img_train.tar"))


def _kaggle(split: str, source: Source) -> Labelled:
    """The source is Kaggle's zip, or the folder that it unpacks to."""
    ids = (id for id in source.ids() if f"/CLS-LOC/{split}/" in id)
    if split == "train":
        yield from ((id, id.split("/")[-2]) for id in ids)
        return
    path = Path(source.where("LOC_val_solution.csv"))
    sheet = read_sheet(path, ["ImageId", "PredictionString"], source.read(path.name))
    wnids = dict(zip(sheet["imageid"], filled(sheet, "PredictionString", path).str[:9], strict=True))
    for id in ids:
        if Path(id).stem not in wnids:
            raise InputError(f"{path}: has no row for {id}")
        yield id, wnids[Path(id).stem]


LAYOUTS: dict[str, Callable[[Source], Labelled]] = {
    "ilsvrc2012_train": _train_2012,
    "ilsvrc2012_val": lambda source: _by_ground_truth(source, 2012, "val", "ILSVRC2012_img_val.tar"),
    "ilsvrc2010_unseen_val": partial(_unseen_2010, "val"),
    "ilsvrc2010_unseen_test": partial(_unseen_2010, "test"),
    "kaggle_train": partial(_kaggle, "train"),
    "kaggle_val": partial(_kaggle, "val"),
}
