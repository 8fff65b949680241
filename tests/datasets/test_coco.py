import json
import zipfile

import pandas as pd
import pytest

from mindgloss.core.errors import InputError
from mindgloss.datasets.coco import (
    CaptionFile,
    CaptionSetParams,
    paired,
    read_caption_set,
    stimulus_captions,
    without_stimuli,
)
from mindgloss.datasets.own_features import OwnFeatures, read_own_features
from mindgloss.vision.sources import Source

FILES = {split: f"annotations_trainval2014.zip/annotations/captions_{split}2014.json" for split in ("train", "val")}


def name(split, number):
    return f"COCO_{split}2014_{number:012d}.jpg"


@pytest.fixture
def coco(tmp_path):
    with zipfile.ZipFile(tmp_path / "annotations_trainval2014.zip", "w") as annotations:
        for split, numbers in {"train": range(3), "val": range(3, 6)}.items():
            images = [{"id": n, "file_name": name(split, n)} for n in numbers]
            captions = [{"image_id": str(n), "caption": f"picture {n}"} for n in numbers] * 2
            annotations.writestr(
                FILES[split].partition("/")[2], json.dumps({"images": images, "annotations": captions})
            )
            with zipfile.ZipFile(tmp_path / f"{split}2014.zip", "w") as pictures:
                for image in images:
                    pictures.writestr(f"{split}2014/{image['file_name']}", "")
    return tmp_path


def read(folder, **more):
    return read_caption_set(CaptionSetParams(path=folder, **FILES | more), Source(folder).ids())


def test_coco_as_downloaded(coco):
    table = read(coco).drop_duplicates()
    assert table["split"].tolist() == ["train"] * 3 + ["val", "test", "test"]
    assert table.iloc[1].tolist() == [f"train2014.zip/train2014/{name('train', 1)}", "train", "picture 1"]


def test_karpathys_split(coco):
    splits = ["train", "train", "train", "restval", "test", "val"]
    images = [{"filename": name("train" if n < 3 else "val", n), "split": split} for n, split in enumerate(splits)]
    (coco / "k.json").write_text(json.dumps({"images": images}))
    assert read(coco, karpathy="k.json").drop_duplicates()["split"].tolist() == ["train"] * 4 + ["test", "val"]


def test_leaks_and_missing_pictures_are_refused(coco):
    with pytest.raises(InputError, match="3 pictures are in two splits"):
        read(coco, test=FILES["val"])
    (coco / "val2014.zip").unlink()
    with pytest.raises(InputError, match="3 captioned pictures are missing"):
        read(coco)


def test_stimuli_are_kept_out_by_name_and_by_content(coco):
    table = read(coco)
    hashes = {id: id[-5] for id in table["id"]}
    stimuli = pd.DataFrame({"id": [f"COCO/{name('train', 0)}", "renamed.png"], "hash": ["another crop", "2"]})
    assert set(without_stimuli(table, hashes, stimuli).query("split == 'train'")["caption"]) == {"picture 1"}


def pair(folder, results):
    (folder / "results.json").write_text(results)
    (folder / "references.json").write_text('{"42": ["a", "b"], "7": "c"}')
    return paired(folder / "results.json", folder / "references.json")


@pytest.mark.parametrize(
    "results", ['{"42": "x", "7": [""]}', '[{"image_id": 42.0, "caption": "x"}, {"image_id": 7, "caption": ""}]']
)
def test_ids_match_as_numbers_or_text(tmp_path, results):
    assert pair(tmp_path, results) == (["x", ""], [["a", "b"], ["c"]])


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ('{"42": "x", "8": "y", "9": "z"}', r"1 missing ids \(7\); 2 extra ids"),
        ('{"42": ["x", "y"], "7": "z"}', "1 repeated ids"),
        ('{"42": "x", "42": "y", "7": "z"}', "1 repeated keys"),
        ('{"42": null, "7": "z"}', "id 42 is None"),
        ('{"42": "x", ', "not valid JSON"),
        ("[1]", "expected COCO captions"),
    ],
)
def test_bad_results_are_refused(tmp_path, results, message):
    with pytest.raises(InputError, match=message):
        pair(tmp_path, results)


def test_own_features_in_each_form(tmp_path):
    (tmp_path / "a.csv").write_text("ID;f1;f2\nx.jpg;0,5;1\ny.jpg;2;3\n")
    pd.DataFrame({"id": ["x.jpg", "y.jpg"], "feature": [[0.5, 1], [2, 3]]}).to_parquet(tmp_path / "b.parquet")
    for file in ("a.csv", "b.parquet"):
        table, _ = read_own_features(OwnFeatures(path=tmp_path / file, pictures="", backbone="mine"))
        assert table.to_pydict() == {"id": ["x.jpg", "y.jpg"], "feature": [[0.5, 1], [2, 3]]}
    (tmp_path / "a.csv").write_text("id,f\nx,1\nx,2\n")
    with pytest.raises(InputError, match="repeated ids: x"):
        read_own_features(OwnFeatures(path=tmp_path / "a.csv", pictures="", backbone="mine"))


def test_a_stimulus_never_gets_a_namesakes_captions(tmp_path):
    (path := tmp_path / "captions.json").write_text('{"cat/1.jpg": "a cat", "dog/1.jpg": "a dog"}')
    found = stimulus_captions(CaptionFile(path=path), ["cat/1", "stimuli/dog/1.jpg", "scene/1.jpg"])
    assert found == {"cat/1": ["a cat"], "stimuli/dog/1.jpg": ["a dog"]}
    with pytest.raises(InputError, match="more than one"):
        stimulus_captions(CaptionFile(path=path), ["1.jpg"])
