import errno

import numpy as np
import pandas as pd
import pytest

from mindgloss.core import tables
from mindgloss.core.errors import InputError, refusing
from mindgloss.core.features import read_features
from mindgloss.core.files import atomic, read_json
from tests.helpers import feature_file


def test_a_full_disk_leaves_the_earlier_result_and_one_line(tmp_path):
    (out := tmp_path / "out.txt").write_text("earlier")
    with pytest.raises(SystemExit, match="No space left"), refusing(), atomic(out) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_later_format_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "FORMAT", 3)
    tables.write_table(pd.DataFrame({"a": [1]}), tmp_path / "t.parquet")
    with pytest.raises(InputError, match="format 3"):
        tables.read_table(tmp_path / "t.parquet")


@pytest.mark.parametrize("mapped", [None, "mapped.bin"])
def test_features_come_in_the_order_asked_for(tmp_path, mapped):
    path = feature_file(tmp_path / "f.parquet", "abc", np.eye(3))
    assert read_features(path, "cac", mapped=mapped and tmp_path / mapped).argmax(1).tolist() == [2, 0, 2]
    with pytest.raises(InputError, match="no features for 1 ids: z"):
        read_features(path, "az")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_in_the_encodings_that_windows_writes(tmp_path, encoding):
    (path := tmp_path / "a.json").write_text('{\r\n"é": 1}', encoding)
    assert read_json(path) == {"é": 1}
