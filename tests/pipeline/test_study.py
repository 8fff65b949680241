import hashlib
import json
import re
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pandas as pd
import pytest

from mindgloss.core.errors import InputError
from mindgloss.datasets.downloads import DOWNLOADS, Download
from mindgloss.study.creation import create_study
from mindgloss.study.inspection import problems
from mindgloss.study.settings import load_settings
from stages import common
from tests.helpers import photo
from tests.pipeline.tools import ROOT, edit_params, sh

LAYERS = [["core"], ["vision", "words"], ["zeroshot", "captioning", "brain"], ["joint", "datasets"]]


def test_dvc_yaml_is_short_and_names_no_code():
    text = (ROOT / "dvc.yaml").read_text()
    assert len(text.splitlines()) <= 450 and ".py" not in text and "mindgloss/" not in text


def test_imports_run_downward():
    for level, packages in enumerate(LAYERS):
        for package in packages:
            allowed = {package, *(name for lower in LAYERS[:level] for name in lower)}
            for path in (ROOT / "mindgloss" / package).rglob("*.py"):
                imported = re.findall(r"^\s*(?:from|import) mindgloss\.(\w+)", path.read_text(), re.M)
                assert set(imported) <= allowed, path


@pytest.mark.parametrize("profile", ["demo", "sample", "tiny", "paper"])
def test_each_profile_is_valid_to_mindgloss_and_to_dvc(tmp_path, profile):
    create_study(tmp_path, profile)
    assert load_settings(tmp_path / "params.yaml").generated_data == (profile in ("demo", "tiny"))
    assert "zeroshot_score@ours" in sh(tmp_path, "dvc", "dag", "--dot").stdout
    with pytest.raises(InputError, match="not empty"):
        create_study(tmp_path, profile)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"generate__demo__runs": -1}, "generate.demo.runs"),
        ({"caption__models__nic__backbone": "vgg"}, "needs an entry of `features`: `scenes with vgg`"),
        ({"brain__studies__simulated__read__only": "*.jpg"}, "only: .*regular expression"),
        ({"brain__studies__simulated__read__mask": "../mask.nii"}, "mask: .*inside `path`"),
        ({"naming__model": "lstm"}, "naming.model: `lstm` is not among: ours"),
        ({"pictures__a; rm": {"path": "x"}}, "should match pattern"),
    ],
)
def test_bad_params_are_named(tmp_path, change, message):
    (tmp_path / "params.yaml").write_bytes((ROOT / "profiles/tiny.yaml").read_bytes())
    edit_params(tmp_path, **change)
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "params.yaml")


def test_check_gives_each_missing_files_source_size_and_terms(tmp_path):
    create_study(tmp_path, "paper")
    told = "\n".join(problems(tmp_path))
    assert all(f"{d.path} is missing ({d.size}; {d.terms}). Source: {d.source}" in told for d in DOWNLOADS)


def test_check_finds_mismatched_data(tmp_path):
    create_study(tmp_path, "tiny")
    for name in ("seen", "unseen"):
        (folder := tmp_path / f"data/raw/{name}/n01440764").mkdir(parents=True)
        photo().save(folder / "a.png")
        edit_params(tmp_path, **{f"pictures__{name}": {"path": f"data/raw/{name}"}})
    assert problems(tmp_path) == ["1 classes are both seen and unseen: n01440764"]


def test_fetching_checks_the_checksum(tmp_path):
    (tmp_path / "file").write_bytes(b"content")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        download = Download("set/file", f"http://127.0.0.1:{server.server_port}/file", "", "", True, "md5:" + "0" * 32)
        with pytest.raises(ValueError, match="does not match"):
            download.fetch(tmp_path / "raw")
        assert not list((tmp_path / "raw/set").iterdir())
        download._replace(checksum=f"md5:{hashlib.md5(b'content').hexdigest()}").fetch(tmp_path / "raw")
        server.shutdown()
    assert (tmp_path / "raw/set/file").read_bytes() == b"content"


def test_work_is_resumed_only_with_the_same_settings_and_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(common, "CACHE", tmp_path)
    monkeypatch.setattr("sys.argv", [str(ROOT / "stages/classes.py")])

    def killed_run(settings, content):
        (tmp_path / "input").write_text(content)
        with pytest.raises(KeyboardInterrupt), common.resumable(settings, tmp_path / "input") as work:
            resumed = (work / "checkpoint").exists()
            (work / "checkpoint").touch()
            raise KeyboardInterrupt
        return resumed

    assert [killed_run(*run) for run in [(1, "a"), (1, "a"), (2, "a"), (2, "b")]] == [False, True, False, False]


def test_commands_that_work_anywhere(tmp_path):
    (tmp_path / "results.json").write_text('{"1": "A dog runs on grass.", "2": "a cat"}')
    assert (
        json.loads(sh(tmp_path, "mindgloss", "score-captions", "results.json", "results.json").stdout)["rouge_l"] == 1
    )
    photo().save(tmp_path / "a.jpg")
    command = ["mindgloss", "features", ".", "--backbone", "resnet50", "--out", "out.parquet"]
    sh(tmp_path, *command)
    (tmp_path / "b.jpg").touch()
    assert sh(tmp_path, *command, fails=True).stderr.splitlines()[-1] == "error: b.jpg: the file is empty"
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert table["id"].tolist() == ["a.jpg"] and len(table["feature"][0]) == 2048
    assert "not inside a study" in sh(tmp_path, "mindgloss", "caption", "a.jpg", fails=True).stderr
