import errno

import numpy as np
import pandas as pd
import pytest

from mindgloss.core import tables
from mindgloss.core.errors import InputError, refusing
from mindgloss.core.features import read_features
from mindgloss.core.files import atomic, read_json
from mindgloss.core.sheets import numbers, read_list, read_sheet
from tests.helpers import feature_file


def test_a_full_disk_leaves_the_earlier_result_and_one_line(tmp_path):
    (out := tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(SystemExit, match="No space left"), refusing(), atomic(out) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "FORMAT", 2)
    tables.write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.parquet")
    with pytest.raises(InputError, match="format 2"):
        tables.read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("mapped", [None, "mapped.bin"])
def test_features_come_in_the_order_asked_for(tmp_path, mapped):
    path = feature_file(tmp_path / "f.parquet", "abc", np.eye(3))
    assert read_features(path, "cac", mapped=mapped and tmp_path / mapped).argmax(1).tolist() == [2, 0, 2]
    with pytest.raises(InputError, match="no features for 1 ids: z"):
        read_features(path, "az")


@pytest.mark.parametrize(
    "text",
    [
        "onset\tname\tnote\n1.5\ta b\tn/a\n12\tc\t\n",
        "\ufeffonset\tname\r\n1.5\ta b\r\n12\tc\r\n\r\n\t\r\n",
        "onset,name\r1.5,a b\r12,c",
        'ONSET; Name;\n1,5;"a b";\n;;\n12;c;\n',
        'My study, run 1\n\n"onset","name"\n"1.5", a b\nonset,name\n1.2E1,c\n',
        "sep=;\nonset;name\n1.5;a b\n12;c\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (path := tmp_path / "t.tsv").write_bytes(text.encode())
    sheet = read_sheet(path, ["onset", "name"])
    assert numbers(sheet, "onset", path).tolist() == [1.5, 12] and sheet["name"].tolist() == ["a b", "c"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"onset\tname\n1\ta\nn/a\tb\n", "line 3: onset is empty or n/a"),
        (b"onset;name\n#REF!;a\n", "line 2: onset is the spreadsheet error"),
        (b"onset;name\n1,234;a\n", "line 2: onset is '1,234'"),
        (b"onset,name\n1,5,a\n", "line 2: 3 cells under 2"),
        (b"onset,name,Name\n1,a,b\n", "repeated"),
        (b"time,name\n1,a\n", "no header line with the columns onset"),
        ("onset,name\n1,a\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_ambiguous_tables_are_refused_by_line(tmp_path, data, message):
    (path := tmp_path / "t.tsv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        numbers(read_sheet(path, ["onset", "name"]), "onset", path)


def test_lists_as_people_save_them(tmp_path):
    (path := tmp_path / "l.txt").write_bytes('\ufeff# mine\r\ndog;;\r\n\r\n "hot dog" \r\n'.encode())
    assert read_list(path) == ["dog", "hot dog"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_in_the_encodings_that_windows_writes(tmp_path, encoding):
    (path := tmp_path / "a.json").write_text('{\r\n"é": 1}', encoding)
    assert read_json(path) == {"é": 1}
