import numpy as np
import pandas as pd
import pytest

from mindgloss.core.errors import InputError
from mindgloss.datasets.own_features import OwnFeatures, read_feature_table, read_own_features

IDS = ["x.jpg", "y.jpg", "z.jpg"]
VALUES = [[0.5, 1], [2, -3], [1.25, 0]]


@pytest.mark.parametrize(
    "text",
    [
        "ID;f1;f2;;\nx.jpg;0,5;1;;\ny.jpg;2;\N{MINUS SIGN}3;;\nz.jpg;1,250;0;;\n",
        "a,id,A\n.5,x.jpg,1\n2,y.jpg,-3\n1.25,z.jpg,0\n",
        ",Unnamed: 0,id,0,1\n0,7,x.jpg,.5,1\n1,3,y.jpg,2,-3\n2,4,z.jpg,1.25,0\n",
        '"X","id","a","b"\n"1",x.jpg,.5,1\n"2",y.jpg,2,-3\n"3",z.jpg,1.25,0\n',
        "id,x,y\nx.jpg,.5,1\ny.jpg,2,-3\nz.jpg,1.25,0\n",
        'id,feature\nx.jpg,"[0.5, 1]"\ny.jpg,"[2,-3]"\nz.jpg,"[1.25, 0]"\n',
        'id,feature\nx.jpg,[0.5 1. ]\ny.jpg,"[ 2.\n -3.]"\nz.jpg,[1.25 0.]\n',
    ],
)
def test_tables_of_text(tmp_path, text):
    (path := tmp_path / "f.csv").write_text(text, "utf-8")
    table, _ = read_own_features(OwnFeatures(path=path, pictures="", backbone="mine"))
    assert table.to_pydict() == {"id": IDS, "feature": VALUES}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"id": IDS, "feature": VALUES}),
        pd.DataFrame(VALUES, pd.Index(IDS, name="ID")),
        pd.DataFrame(VALUES, columns=["a", "A"]).assign(id=IDS).reset_index(),
        pd.DataFrame(VALUES, [4, 9, 2], ["a", "b"]).assign(id=IDS, **{"Unnamed: 0": [0, 1, 2]}),
    ],
)
def test_parquet(tmp_path, table):
    table.to_parquet(tmp_path / "f.parquet")
    ids, values = read_feature_table(tmp_path / "f.parquet")
    assert ids == IDS and values.tolist() == VALUES


def test_a_list_longer_than_the_csv_modules_limit(tmp_path, rng):
    values = rng.standard_normal((2, 10_000), np.float32)
    pd.DataFrame({"id": ["a", "b"], "feature": values.tolist()}).to_csv(tmp_path / "f.csv")
    assert (read_feature_table(tmp_path / "f.csv")[1] == values).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,f\nx,1\nx,2\n", "repeated ids: x"),
        ("id,f,g\nx,1,2\ny,3\n", "line 3: g is ''"),
        ("id,f\nx,1\n,2\n", "line 3: id is empty"),
        ("id,f\nx,1e300\n", "not finite for x"),
        ("id,f,\nx,1,0.5\n", "without a heading looks like an index"),
        ("id,f,\nx,1,\ny,1,2\n", "line 3: a value stands under no heading"),
        ("id,feature\nx,[1 2]\ny,[1]\n", "line 3: 1 features, but the first row has 2"),
        ("id,feature\nx,[1 2 ... 3]\n", r"value 3 of feature is '\.\.\.'"),
        ("id\nx\n", "holds no features"),
        ("id,f\n", "holds no features"),
    ],
)
def test_refusals(tmp_path, text, message):
    (path := tmp_path / "f.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_feature_table(path)
