"""Making, checking and mending studies, and a study of one small recording."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from dvc.repo import Repo

from mindgloss.core.errors import InputError
from mindgloss.core.imports import Code
from mindgloss.datasets.demo.drawings import drawable_nouns
from mindgloss.datasets.downloads import DOWNLOADS, Download
from mindgloss.study.creation import create_study
from mindgloss.study.inspection import problems
from mindgloss.study.lock import read_lock, recover
from mindgloss.study.settings import load_settings
from stages import common
from tests.helpers import photo
from tests.pipeline.tools import (
    ROOT,
    Refused,
    commit,
    edit_params,
    groups,
    python_m,
    replace_in,
    repro,
    sh,
)

BRAIN_ONLY = """
pictures:
  mine: {path: data/raw/mine/stimuli}
own_features:
  mine: {path: data/raw/features.csv, pictures: mine, backbone: table}
brain:
  studies:
    mine: {pictures: mine, read: {form: folder, path: data/raw/mine}}
  backbones: [table]
  decoders:
    ridge: {kind: ridge, refits: 3}
"""
SCRIPT = """
from library.maths import scale

print(scale(1))
"""
LIBRARY = """
from library.other import OFFSET

def scale(x: float) -> float:
    "Doubles."
    if x < 0:
        raise ValueError("negative")
    return 2 * x + OFFSET  # why

def unused():
    return 1
"""
LAYERS = [["core"], ["vision", "words"], ["zeroshot", "captioning", "brain"], ["joint", "datasets", "analysis"]]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A study of one recording of 48 trials, whose params have no other section."""
    study, rng = tmp_path_factory.mktemp("brain"), np.random.default_rng(0)
    create_study(study, params=BRAIN_ONLY)
    (raw := study / "data/raw/mine/stimuli").mkdir(parents=True)
    ids, features = [f"p{number}.png" for number in range(48)], rng.normal(size=(48, 5))
    for number, id in enumerate(ids):
        photo(number, (8, 8)).save(raw / id)
    np.save(raw.parent / "responses.npy", features @ rng.normal(size=(5, 30)) + rng.normal(size=(48, 30)))
    pd.DataFrame({"stimulus": ids, "run": np.arange(48) // 8}).to_csv(raw.parent / "trials.tsv", sep="\t", index=False)
    pd.DataFrame(features).assign(id=ids).to_csv(study / "data/raw/features.csv", index=False)
    repro(study)
    return commit(study)


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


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
    with Repo(str(tmp_path)) as repo:
        assert "zeroshot_score@ours" in {stage.name for stage in repo.index.graph}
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
        ({"caption__models__nic__epocs": 3}, "epocs: unknown key"),
        ({"brain__backbones": ["clip$(touch marker)"]}, "brain.backbones.0: .*should match pattern"),
        (
            {"own_features": {"mine": {"path": "x", "pictures": "seen", "backbone": "ViT-B/32"}}},
            "own_features.mine.backbone: .*should match pattern",
        ),
        (
            {"generate__raw": load_settings(ROOT / "params.yaml").generate["demo"].model_dump()},
            "would overwrite data/raw",
        ),
        ({"pictures__a; rm": {"path": "x"}}, "should match pattern"),
    ],
)
def test_bad_params_are_named(tmp_path, change, message):
    (tmp_path / "params.yaml").write_bytes((ROOT / "profiles/tiny.yaml").read_bytes())
    edit_params(tmp_path, **change)
    with pytest.raises(InputError, match=message):
        load_settings(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"backbones__small__model": "resnet5"}, "backbones.small: timm has no model"),
        (
            {"zeroshot__models__ours": {"kind": "dem", "encoder": "gru", "backbone": "small", "vectors": "glosses"}},
            "zeroshot.models.ours: .*no plugins/gru.py",
        ),
        (
            {"caption__models__nic": {"kind": "nick", "dataset": "scenes", "backbone": "small"}},
            "caption.models.nic: .*no plugins/nick.py",
        ),
        ({"encode": {"pictures": False}}, "encode.backbones: DVC needs this list"),
    ],
)
def test_check_names_a_wrong_network_or_plugin(tmp_path, change, message):
    create_study(tmp_path, "tiny")
    edit_params(tmp_path, **change)
    [problem] = problems(tmp_path)
    assert re.search(message, problem)


def test_a_command_that_loads_pytorch_ends_with_its_error_and_nothing_else(tmp_path):
    photo().save(tmp_path / "a.png")
    command = [sys.executable, "-m", "mindgloss", "features", tmp_path / "a.png", "--out", tmp_path / "out"]
    done = subprocess.run([*command, "--backbone", "resnet5"], cwd=ROOT, capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and "resnet5" in line


def test_check_asks_for_gensim_only_where_word2vec_is_trained(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)  # as if it were not installed
    create_study(tmp_path / "demo", "tiny")
    [problem] = problems(tmp_path / "demo")
    assert "mindgloss install-gensim" in problem
    create_study(tmp_path / "empty", params="generated_data: false\n")
    assert not problems(tmp_path / "empty")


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
    scores = sh(tmp_path, "mindgloss", "score-captions", "results.json", "results.json").stdout
    assert json.loads(scores)["rouge_l"] == 1
    photo().save(tmp_path / "a.jpg")
    features = partial(python_m, tmp_path, "mindgloss", "features", ".", "--backbone", "resnet50", "--out")
    features("out.parquet")
    pd.DataFrame({"id": [1]}).to_parquet(tmp_path / "mine.parquet")
    for name in ("a.jpg", "mine.parquet"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(Refused, match="choose another --out"):
            features(name)
        assert (tmp_path / name).read_bytes() == before
    (tmp_path / "b.jpg").touch()
    with pytest.raises(Refused, match="error: b.jpg: the file is empty"):
        features("out.parquet")
    table = pd.read_parquet(tmp_path / "out.parquet")
    assert table["id"].tolist() == ["a.jpg"] and len(table["feature"][0]) == 2048
    with pytest.raises(Refused, match="not inside a study"):
        python_m(tmp_path, "mindgloss", "summary")


@pytest.mark.parametrize(
    ("file", "old", "new", "matters"),
    [
        ("maths", "# why", "# because", False),
        ("maths", "Doubles.", "Twice as much.", False),
        ("maths", "negative", "below zero", False),
        ("maths", "x: float", "x: int", False),
        ("maths", "return 1", "return 2", False),
        ("maths", "2 * x", "3 * x", True),
        ("maths", "x < 0", "x < 1", True),
        ("maths", "def unused", "scale = abs\ndef unused", True),
        ("other", "0.5", "0.0", True),
        ("other", "OFFSET", "import random\nrandom.seed(1)\nOFFSET", True),
    ],
)
def test_a_fingerprint_changes_with_what_a_script_computes(tmp_path, file, old, new, matters):
    def fingerprint():
        code = Code({"library": tmp_path})
        return code.fingerprint(code.reached(["library.script"]))

    for name, text in {"script": SCRIPT, "maths": LIBRARY, "other": "OFFSET = 0.5"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    before = fingerprint()
    replace_in(tmp_path / f"{file}.py", old, new)
    assert (fingerprint() != before) == matters


def test_a_study_of_a_recording_alone_runs_nothing_else(finished):
    ran = {"check", "wordnet", "index", "own_features", "responses", "design", "decode", "report"}
    assert groups(read_lock(finished)) == ran and problems(finished) == []
    assert json.loads((finished / "metrics/decode/mine/table/ridge.json").read_text())["pairwise"] > 0.9


def test_a_picture_whose_name_holds_partial_is_watched(study):
    for seed in (100, 101):
        photo(seed).save(study / "data/raw/mine/stimuli/face.partial.png")
        assert repro(study, "index") == {"index@mine"}


def test_captions_behind_a_linked_folder_are_refused(study, tmp_path):
    (tmp_path / "annotations").mkdir()
    (study / "data/raw/coco").mkdir()
    (study / "data/raw/coco/annotations").symlink_to(tmp_path / "annotations")
    references = {"mine": {"path": "data/raw/coco", "file": "annotations/captions.json"}}
    edit_params(study, brain_caption={"references": references, "decoders": []})
    with pytest.raises(Refused, match="behind the linked folders annotations"):
        repro(study, "references")


def test_files_that_were_not_fetched_stop_nothing_and_are_watched_once_they_are(study):
    (study / "data/raw/mine/sub-02").mkdir()
    (link := study / "data/raw/mine/sub-02/T1w [1].nii.gz").symlink_to("../../annex")
    assert problems(study) == [] and repro(study) == set()
    link.resolve().write_text("fetched")
    assert problems(study) == [] and repro(study) == {"responses@mine"}


def test_recover_mends_a_cut_lock_and_leaves_a_conflicted_one(study):
    whole, lock = read_lock(study), study / "dvc.lock"
    text = lock.read_text()
    lock.write_text(conflicted := f"<<<<<<< HEAD\n{text}=======\n{text}>>>>>>> other\n")
    with pytest.raises(InputError, match="merge conflict"):
        recover(study)
    assert lock.read_text() == conflicted
    lock.write_text(text[: text.index("md5:", len(text) // 2) + 2])
    (study / ".dvc/tmp/rwlock").write_text('{"read')
    assert len(recover(study)) == 2 and read_lock(study) == whole and repro(study) == set()


def test_there_are_drawings_for_all_the_demos_classes(lexicon):
    demo = load_settings(ROOT / "params.yaml").generate["demo"]
    assert len(drawable_nouns(lexicon.dictionary)) >= demo.seen_classes + demo.unseen_classes


def test_the_committed_metrics_are_marked_as_generated():
    files = list(ROOT.glob("metrics/**/*.json"))
    assert files and all(json.loads(file.read_text())["generated_data"] for file in files)
