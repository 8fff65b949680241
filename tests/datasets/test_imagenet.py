import io
import shutil
import tarfile

import pytest

from mindgloss.datasets.imagenet import DEVKITS, LAYOUTS, classes, unseen_classes
from mindgloss.vision.sources import Source


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


@pytest.fixture
def downloads(shared, tmp_path):
    for year, inside in {2012: "ILSVRC2012_devkit_t12", 2010: "devkit-1.0"}.items():
        files = {
            f"{inside}/data/{path.name}": path.read_bytes() for path in (shared / f"imagenet/devkit{year}").iterdir()
        }
        (tmp_path / DEVKITS[year]).write_bytes(tarred(files, "w:gz"))
    return tmp_path


def test_exactly_the_360_classes(downloads, shared, lexicon):
    unseen = unseen_classes(Source(downloads))
    assert unseen == set((shared / "imagenet/ilsvrc2010_not_2012_wnids.txt").read_text().split()) and len(unseen) == 360
    seen = lexicon.dictionary.lookup(classes(Source(downloads), 2012).values())
    assert len(unseen & {wnid for noun in seen for wnid in lexicon.dictionary.ancestors(noun)}) == 21


def test_validation_labels_go_by_number_not_by_order(downloads):
    (downloads / "ILSVRC2012_img_val.tar").write_bytes(tarred({f"ILSVRC2012_val_{n:08d}.JPEG": b"" for n in (3, 1, 2)}))
    assert [wnid for _, wnid in LAYOUTS["ilsvrc2012_val"](Source(downloads))] == ["n02105855", "n01751748", "n09193705"]


def test_2010_keeps_unseen_classes_and_takes_patches(downloads):
    source = Source(downloads)
    unseen, numbered = unseen_classes(source), classes(source, 2010)
    new, old = (next(n for n, wnid in numbered.items() if (wnid in unseen) == wanted) for wanted in (True, False))
    (downloads / "ILSVRC2010_test_ground_truth.txt").write_text(f"{new}\r\n{old}\r\n{new}\r\n")
    pictures = {f"test/ILSVRC2010_test_{n:08d}.JPEG": b"plain" for n in (1, 2, 3)}
    (downloads / "ILSVRC2010_images_test.tar").write_bytes(tarred(pictures))
    (downloads / "patch_images.tar").write_bytes(
        tarred({"patch_images/test/ILSVRC2010_test_00000003.JPEG": b"patched"})
    )
    found = [(source.read(id), wnid) for id, wnid in LAYOUTS["ilsvrc2010_unseen_test"](source)]
    assert found == [(b"plain", numbered[new]), (b"patched", numbered[new])]


def test_a_tar_of_tars(tmp_path):
    inner = {f"{w}.tar": tarred({f"{w}_{n}.JPEG": w.encode() for n in (1, 2)}) for w in ("n01440764", "n01443537")}
    (tmp_path / "ILSVRC2012_img_train.tar").write_bytes(tarred(inner))
    source = Source(tmp_path)
    assert [source.read(id).decode() == wnid for id, wnid in LAYOUTS["ilsvrc2012_train"](source)] == [True] * 4


@pytest.mark.parametrize("zipped", [False, True])
def test_kaggles_layout(tmp_path, zipped):
    root = tmp_path / "kaggle"
    for name in ("train/n01440764/n01440764_1.JPEG", "val/ILSVRC2012_val_00000001.JPEG", "test/x.JPEG"):
        (root / "ILSVRC/Data/CLS-LOC" / name).parent.mkdir(parents=True)
        (root / "ILSVRC/Data/CLS-LOC" / name).touch()
    (root / "LOC_val_solution.csv").write_text("ImageId,PredictionString\nILSVRC2012_val_00000001,n01751748 1 2 3 4\n")
    source = Source(tmp_path / shutil.make_archive(root, "zip", root) if zipped else root)
    assert [wnid for layout in ("kaggle_train", "kaggle_val") for _, wnid in LAYOUTS[layout](source)] == [
        "n01440764",
        "n01751748",
    ]
