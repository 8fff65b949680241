import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgloss.core.errors import InputError
from mindgloss.core.sheets import numbers, read_list, read_sheet


@pytest.mark.parametrize(
    "text",
    [
        "onset\tname\tnote\n1.5\ta b\tn/a\n12\tc\t\n",
        "\ufeffonset\tname\r\n1.5\ta b\r\n12\tc\r\n\r\n\t\r\n",
        "onset,name\r1.5,a b\r12,c",
        'ONSET; Name;\n1,5;"a b";\n;;\n12;c;\n',
        'My study, run 1\n\n"onset","name"\n"1.5", a b\nonset,name\n1.2E1,c\n',
        'onset , name\n"1.5" , "a b" \n12 , c\n',
        "onset,name,answer,Answer,key,key\n1.5,a b,1,2,3,4\n12,c,5,6,7,8\n",
        'onset,name,note\n1.5,a b,"two,\nlines"\n12,c,\n',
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
        (b"onset;name\n0,5;a\n1.234;b\n", "line 3: onset is '1.234', where"),
        (b"onset;name\n1_2;a\n", "line 2: onset is '1_2', not a plain number"),
        (b'onset,name\n1,a\n2,"b\n3,c\n', "line 3: a quote is not closed"),
        (b'onset,name\n1,"a\n2,b\n3,c"\n4,d\n', "line 2: a quote is not closed"),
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


def test_a_spreadsheets_error_in_a_list_is_no_comment(tmp_path):
    (path := tmp_path / "l.txt").write_text("dog\n#NAME?\n")
    with pytest.raises(InputError, match="line 2: holds the spreadsheet error"):
        read_list(path)


@given(st.lists(st.sampled_from(["dog", '"red fox', 'red fox"', '"Hi" he said', '5" nail']), min_size=1))
def test_stray_quotes_between_tabs_are_characters(tmp_path_factory, typed):
    path = tmp_path_factory.mktemp("quotes") / "t.tsv"
    path.write_text("n\ttyped\tend\n" + "".join(f"{n}\t{text}\tx\n" for n, text in enumerate(typed)))
    sheet = read_sheet(path, ["n"])
    assert sheet["typed"].tolist() == typed and sheet.index.tolist() == list(range(2, len(typed) + 2))


@given(
    st.lists(st.from_regex(r'[b"][b ",;|é]{0,5}(\nb)?[b"]', fullmatch=True), min_size=1),
    st.sampled_from("\t,;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator, quoting):
    path = tmp_path_factory.mktemp("written") / "t.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        rows = [["n", "text", "end"], *([n, text, "x"] for n, text in enumerate(texts))]
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(rows)
    assert read_sheet(path, ["n", "text"])["text"].tolist() == texts


def test_a_repeated_heading_matters_only_where_it_is_used(tmp_path):
    (path := tmp_path / "t.csv").write_text("onset,Run,run\n1,2,3\n")
    assert read_sheet(path, ["onset"])["run"].tolist() == ["3"]
    with pytest.raises(InputError, match="the heading run is repeated"):
        read_sheet(path, ["onset"], optional=["run"])
