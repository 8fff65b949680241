import os
import stat

import numpy as np
import pandas as pd
import pytest

from mindgloss.core.errors import InputError
from mindgloss.core.features import feature_table, origin_of, write_features
from mindgloss.core.stored import cached_array, load_model, save_model
from mindgloss.core.tables import write_table
from tests.helpers import ORIGIN, feature_file


@pytest.mark.parametrize("umask", [0o002, 0o027, 0o077])
def test_every_file_and_folder_follows_the_umask(tmp_path, umask):
    before = os.umask(umask)
    try:
        save_model(tmp_path / "models/a", {}, {"x": np.eye(2)})
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "tables/t.parquet")
        feature_file(tmp_path / "f.parquet", "ab", np.eye(2))
        cached_array(tmp_path / "cache/a.npy", lambda: np.eye(2))
    finally:
        os.umask(before)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in tmp_path.rglob("*")}
    assert modes == {(True, 0o777 & ~umask), (False, 0o666 & ~umask)}


def test_a_model_replaces_a_model_and_nothing_else(tmp_path):
    for number in (1, 2):
        save_model(tmp_path / "model", {"number": number}, {"x": np.arange(6).reshape(2, 3).T})
    header, arrays = load_model(tmp_path / "model")
    assert header == {"number": 2} and arrays["x"].tolist() == [[0, 3], [1, 4], [2, 5]]
    (notes := tmp_path / "model/notes.txt").write_text("mine")
    for place in (tmp_path, tmp_path / "model", notes):
        with pytest.raises(InputError, match="save to a new folder"):
            save_model(place, {}, {})
    assert notes.read_text() == "mine"


def test_the_stored_precision_is_that_of_all_shards(tmp_path):
    shards = [feature_table([name], {"feature": np.eye(1)}, name) for name in ("float32", "bfloat16")]
    write_features(shards, tmp_path / "f.parquet", ORIGIN | {"backbone": {"precision": "auto"}})
    assert origin_of(tmp_path / "f.parquet")["backbone"]["precision"] == "bfloat16+float32"
