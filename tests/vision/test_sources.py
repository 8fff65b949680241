import io
import shutil
import tarfile
import zipfile

import pytest

from mindgloss.core.errors import InputError
from mindgloss.core.files import refuse_linked_folders
from mindgloss.vision.index import build_index
from mindgloss.vision.sources import Source
from tests.helpers import encoded, photo

NAMES = ["1.jpg", "2.JPG", "10.JPEG", "a/x.jpg", "b/x.jpg", "a b/ねこ.png", "old.zip/y.webp"]
LITTER = ["._1.jpg", ".DS_Store", "__MACOSX/a/x.jpg", ".ipynb_checkpoints/x.jpg", "README.txt"]


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(NAMES + LITTER):
        (tmp_path / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "pictures" / name).write_bytes(encoded(photo(seed)))
    return tmp_path / "pictures"


@pytest.mark.parametrize("format", ["zip", "tar", "gztar"])
def test_archives_give_the_folders_index(folder, format):
    archive = folder.parent / shutil.make_archive(folder, format, folder)
    ours, theirs = (build_index(Source(path))[0].set_index("id").sort_index() for path in (folder, archive))
    assert sorted(ours.index) == sorted(NAMES) and ours.equals(theirs)
    assert set(ours["label"]) == {"", "a", "b", "a b", "old"}


def test_one_picture_is_a_source(folder):
    assert build_index(Source(folder / "a/x.jpg"))[0]["id"].tolist() == ["x.jpg"]


def test_skipping_lists_the_bad_and_keeps_the_rest(folder):
    (folder / "2.JPG").write_bytes(b"")
    index, skipped = build_index(Source(folder), skip_bad=True)
    assert set(index["id"]) == set(NAMES) - {"2.JPG"} and len(skipped) == 1 and "2.JPG" in skipped[0]


def test_nesting_has_a_limit(tmp_path):
    data = zipped({"x.jpg": b"x"})
    for _ in range(3):
        data = zipped({"in.zip": data})
    (tmp_path / "a.zip").write_bytes(data)
    source = Source(tmp_path / "a.zip")
    assert [source.read(id) for id in source.ids()] == [b"x"]
    (tmp_path / "b.zip").write_bytes(zipped({"in.zip": data}))
    with pytest.raises(InputError, match="nested more than 3"):
        list(Source(tmp_path / "b.zip").ids())


def test_no_member_is_written_anywhere(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.zip").write_bytes(zipped({"../out.jpg": b"x"}))
    assert build_index(Source(tmp_path / "in/a.zip"))[0]["id"].tolist() == ["../out.jpg"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.zip", "in"]


@pytest.mark.parametrize("between_members", [True, False])
def test_a_cut_tar_is_refused(folder, between_members):
    path = folder.parent / shutil.make_archive(folder, "tar", folder)
    with tarfile.open(path) as archive:
        offset = archive.getmember("./b/x.jpg").offset
    path.write_bytes(path.read_bytes()[: offset + (0 if between_members else 3000)])
    with pytest.raises(InputError, match="pictures.tar"):
        build_index(Source(path))


@pytest.mark.parametrize(("name", "id"), [("é".encode(), "n1/é.jpg"), (b"\x82e", "n1/ée.jpg")])
def test_zip_names_without_the_utf8_flag(tmp_path, name, id):
    (tmp_path / "a.zip").write_bytes(zipped({"n1/ZZ.jpg": b"x"}).replace(b"ZZ", name))
    assert list(Source(tmp_path / "a.zip").ids()) == [id]


def test_linked_folders_are_refused_where_dvc_must_watch(folder):
    (folder / "c").symlink_to(folder / "a")
    with pytest.raises(InputError, match="linked folders c"):
        refuse_linked_folders(folder)


def test_no_picture_is_left_out_in_silence(tmp_path, capsys):
    for name in ("a.HEIC", "b.jp2", "c.tga"):
        photo().save(tmp_path / name)
    for name in ("d.jxl", "e.xyz", "IMG_1", "README", "notes.txt"):
        (tmp_path / name).write_bytes(b"x")
    with pytest.raises(InputError, match="d.jxl: this format cannot be read"):
        build_index(Source(tmp_path))
    index, [skipped] = build_index(Source(tmp_path), skip_bad=True)
    assert index["id"].tolist() == ["a.HEIC", "b.jp2", "c.tga"] and "d.jxl" in skipped
    assert capsys.readouterr().err.endswith("not named as pictures: no ending (1), .xyz (1)\n")
