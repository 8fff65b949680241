import json
import zipfile
from contextlib import chdir

import pandas as pd
import pytest

from mindgloss.core.errors import InputError
from mindgloss.core.tables import read_header, read_table, write_table
from mindgloss.datasets.caption_leaks import without_stimuli
from mindgloss.datasets.coco import (
    CaptionFile,
    CaptionSetParams,
    paired,
    read_caption_set,
    stimulus_captions,
)
from mindgloss.vision.sources import Source
from stages import captions as captions_stage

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


def test_a_stimulus_never_gets_a_namesakes_captions(tmp_path):
    (path := tmp_path / "captions.json").write_text('{"cat/1.jpg": "a cat", "dog/1.jpg": "a dog"}')
    found = stimulus_captions(CaptionFile(path=path), ["cat/1", "stimuli/dog/1.jpg", "scene/1.jpg"])
    assert found == {"cat/1": ["a cat"], "stimuli/dog/1.jpg": ["a dog"]}
    with pytest.raises(InputError, match="more than one"):
        stimulus_captions(CaptionFile(path=path), ["1.jpg"])


def test_documents_in_memory_are_paired():
    assert paired([{"image_id": 7, "caption": "x"}], {"7": ("a", "b")}) == (["x"], [["a", "b"]])
    with pytest.raises(InputError, match="results against references: 1 missing"):
        paired({7: "x"}, {7: "a", 8: "b"})


def run_stage(folder, splits, hashes, brain=None):
    """The captions stage on a set with these names in each split; the table that it writes."""
    for split, names in splits.items():
        (folder / f"{split}.json").write_text(json.dumps(dict.fromkeys(names, "a caption")))
    params = {"caption": {"datasets": {"set": {"path": ".", **{split: f"{split}.json" for split in splits}}}}}
    (folder / "params.yaml").write_text(json.dumps(params | ({"brain": brain} if brain else {})))
    write_table(pd.DataFrame({"id": list(hashes), "hash": list(hashes.values())}), folder / "set/index.parquet")
    with chdir(folder):
        captions_stage.main("set", folder, folder / "out.parquet")
    return folder / "out.parquet"


def test_a_picture_under_two_names_or_spellings_is_in_one_split(tmp_path):
    splits = {"train": ["a.jpg", "b.jpg", "./c.jpg", "d.jpg"], "val": ["e.jpg", "f.jpg"], "test": ["C.JPG", "g.jpg"]}
    hashes = {f"{name}.jpg": hash for name, hash in zip("abcdefg", "1234542", strict=True)}
    out = run_stage(tmp_path, splits, hashes)
    kept = read_table(out).groupby("split")["id"].agg(list).to_dict()
    assert kept == {"train": ["a.jpg"], "val": ["e.jpg", "f.jpg"], "test": ["c.jpg", "g.jpg"]}
    assert read_header(out) == {"stimuli_left_out": 0, "copies_left_out": 3}


@pytest.mark.parametrize("brain", [None, {"studies": {}}, {"studies": {"texts": {"pictures": None}, "more": {}}}])
def test_a_set_without_copies_is_stored_with_nothing_added(tmp_path, brain):
    splits = {"train": ["a"], "val": ["b"], "test": ["c"]}
    out = run_stage(tmp_path, splits, {name: name for name in "abc"}, brain)
    table = pd.DataFrame({"id": list("abc"), "split": list(splits), "caption": "a caption"})
    write_table(table, tmp_path / "expected.parquet", stimuli_left_out=0)
    assert out.read_bytes() == (tmp_path / "expected.parquet").read_bytes()
