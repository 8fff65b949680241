"""The whole pipeline, as a user runs it. Two studies are made: one from a wheel, one from a Git URL."""

import json
import os
import shutil
import signal
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from moto.server import ThreadedMotoServer

from mindgloss import Study
from mindgloss.core.errors import InputError
from mindgloss.core.tables import read_table, write_table
from tests.helpers import encoded, photo
from tests.pipeline.tools import ENVIRONMENT, copy_of_the_checkout, edit_params, installed, metrics_of, sh, stages_run

CAPTION_STAGES = {"check", "caption_fit@nic", "caption_score@nic", "brain_caption@simulated-ridge", "report"}
CAPTION_KEYS = {"bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider"}
RANK_KEYS = {"pairwise", "top_1", "top_5"}


def commit(study):
    sh(study, "git", "add", ".")
    sh(study, "git", "commit", "-m", "Run")
    return study


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_of_the_checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def tiny(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    sh(folder, "python", "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", checkout)
    environment = installed(folder, next(folder.glob("*.whl")))
    sh(folder, "site/bin/mindgloss", "init", "study", "--profile", "tiny", **environment)
    sh(folder / "study", "dvc", "repro", **environment)
    return commit(folder / "study")


@pytest.fixture(scope="module")
def own(checkout, tiny, tmp_path_factory):
    """The same data, but as the user's raw files. Its first run is killed."""
    folder = tmp_path_factory.mktemp("git")
    environment, study = installed(folder, f"git+{checkout.as_uri()}"), folder / "study"
    raw = shutil.copytree(tiny / "data/demo", folder / "raw")
    sh(folder, "site/bin/mindgloss", "init", "study", "--profile", "tiny", "--data", raw, **environment)
    (study / "params.yaml").write_text((study / "params.yaml").read_text().replace("data/demo", "data/raw"))
    edit_params(study, generate={})
    options = {"env": os.environ | ENVIRONMENT, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(["dvc", "repro"], cwd=study, **options) as first:
        next(line for line in first.stdout if "stages.caption_fit" in line)
        os.killpg(first.pid, signal.SIGKILL)
    sh(study, "dvc", "repro", **environment)
    return commit(study)


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "study", symlinks=True)


def test_the_promised_files_and_keys(tiny):
    promised = {
        "zeroshot/ours": {"hit_at_1", "hit_at_5"},
        "caption/nic": CAPTION_KEYS,
        "decode/simulated/small/ridge": RANK_KEYS | {"pattern_r_mean", "pattern_r_min", "pattern_r_max"},
        "brain_caption/simulated/ridge": CAPTION_KEYS,
        "naming/simulated/ridge": RANK_KEYS,
        "encode/simulated/small": {"r_mean"},
    }
    for name, keys in promised.items():
        metrics = json.loads((tiny / f"metrics/{name}.json").read_text())
        assert all(np.isfinite(metrics[key]) for key in keys) and metrics["generated_data"]
    assert "generated and simulated data" in (tiny / "data/report/index.html").read_text()
    assert str(tiny) not in (tiny / "dvc.lock").read_text() and not list((tiny / ".cache/work").iterdir())
    assert "Brain to word" in sh(tiny, "mindgloss", "summary").stdout


def test_a_second_run_runs_nothing(tiny):
    assert not stages_run(sh(tiny, "dvc", "repro"))


def test_two_clean_runs_give_identical_metrics_despite_a_kill(tiny, own):
    assert metrics_of(tiny) == metrics_of(own)


def test_experiments(copy):
    ran = sh(copy, "dvc", "exp", "run", "-n", "short", "-S", "caption.models.nic.epochs=1")
    assert stages_run(ran) == CAPTION_STAGES
    changed = json.loads(sh(copy, "dvc", "metrics", "diff", "--json").stdout)
    assert set(changed) == {"metrics/caption/nic.json", "metrics/brain_caption/simulated/ridge.json"}
    sh(copy, "dvc", "plots", "diff")
    assert "Hit@K" in (copy / "dvc_plots/index.html").read_text()
    sh(copy, "dvc", "exp", "run", "--queue", "-S", "encode.settings.fdr=0.001,0.9")
    sh(copy, "dvc", "exp", "run", "--run-all")
    table = sh(copy, "dvc", "exp", "show", "--only-changed", "--csv").stdout
    assert "short" in table and ",0.001" in table and table.count("Success") == 2


def test_code_makes_only_its_importers_stale(copy):
    with (copy / "mindgloss/captioning/search.py").open("a") as file:
        file.write("# changed\n")
    assert set(json.loads(sh(copy, "dvc", "status", "--json").stdout)) == CAPTION_STAGES - {"check", "report"}


def test_bad_params_stop_before_any_work(copy):
    edit_params(copy, caption__models__nic__epocs=3)
    done = sh(copy, "dvc", "repro", fails=True)
    assert stages_run(done) == {"check"} and "epocs: unknown key" in done.stderr


def test_parts_switch_off_and_own_features_stand_in(copy):
    table = read_table(copy / "data/features/stimuli/small.parquet")
    table.assign(feature=table["feature"].map(list)).to_parquet(copy / "data/raw/mine.parquet")
    off = {"zeroshot__models": {}, "zeroshot__backbones": [], "caption__models": {}, "caption__datasets": {}}
    own = {"mine": {"path": "data/raw/mine.parquet", "pictures": "stimuli", "backbone": "mine"}}
    edit_params(copy, **off, naming__studies=[], brain_caption__references={}, own_features=own)
    edit_params(copy, brain__backbones=["mine"], encode__backbones=[])
    sh(copy, "dvc", "repro")
    scores = [(copy / f"metrics/decode/simulated/{name}/ridge.json").read_text() for name in ("mine", "small")]
    page = (copy / "data/report/index.html").read_text()
    assert scores[0] == scores[1] and "into mine" in page and "Hit@1" not in page and "BLEU" not in page


def test_a_replaced_picture_is_extracted_again_and_test_labels_reach_no_model(own, tmp_path):
    study = shutil.copytree(own, tmp_path / "study", symlinks=True)
    with zipfile.ZipFile(own / "data/raw/unseen.zip") as old:
        (study / "data/raw/unseen.zip").unlink()
        with zipfile.ZipFile(study / "data/raw/unseen.zip", "w") as new:
            contents = [encoded(photo()), *map(old.read, old.namelist()[1:])]
            for name, content in zip(reversed(old.namelist()), contents, strict=True):
                new.writestr(name, content)
    ran = stages_run(sh(study, "dvc", "repro", "zeroshot_score"))
    assert ran == {"check", "index@unseen", "features@unseen", "zeroshot_score@ours"}


@pytest.fixture(params=["folder", "s3"])
def remote(request, tmp_path):
    if request.param == "folder":
        yield [["add", "-d", "store", tmp_path / "store"]]
        return
    import boto3

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    address, keys = (
        f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        {"access_key_id": "a", "secret_access_key": "b"},
    )
    boto3.client("s3", "us-east-1", endpoint_url=address, **{f"aws_{k}": v for k, v in keys.items()}).create_bucket(
        Bucket="store"
    )
    settings = {"endpointurl": address, "region": "us-east-1", **keys}
    yield [["add", "-d", "store", "s3://store"], *(["modify", "store", *item] for item in settings.items())]
    server.stop()


def pulled_clone(study, remote, folder):
    source, clone = shutil.copytree(study, folder / "source", symlinks=True), folder / "new machine"
    for command in remote:
        sh(source, "dvc", "remote", *command)
    sh(commit(source), "dvc", "push")
    sh(folder, "git", "clone", "-c", "core.autocrlf=true", source, clone)
    sh(clone, "dvc", "pull")
    return clone


def test_nothing_is_stale_on_a_new_machine(tiny, remote, tmp_path):
    clone = pulled_clone(tiny, remote, tmp_path)
    sh(clone, "python", "-m", "compileall", "-q", "mindgloss", "stages")
    assert not stages_run(sh(clone, "dvc", "repro", OMP_NUM_THREADS="3", MINDGLOSS_SCHEDULER="tcp://127.0.0.1:1"))


def test_retraining_without_the_raw_data(own, tmp_path):
    clone = pulled_clone(own, [["add", "-d", "store", tmp_path / "store"]], tmp_path)
    refused = sh(clone, "dvc", "repro", fails=True)
    assert "data/raw/bids is missing" in refused.stderr and "dvc repro --pull --allow-missing" in refused.stderr
    assert stages_run(refused) == {"check"} and (clone / "data/index/seen/index.parquet").exists()
    edit_params(clone, caption__models__nic__epochs=1)
    assert stages_run(sh(clone, "dvc", "repro", "--pull", "--allow-missing")) == CAPTION_STAGES


def test_the_commands(tiny, tmp_path):
    def lines(*command):
        return [json.loads(line) for line in sh(tiny, "mindgloss", *command, "--json").stdout.splitlines()]

    (among := tmp_path / "among.txt").write_text("dog\ncrane\n")
    photo().save(tmp_path / "a.png")
    [named] = lines("classify", tmp_path, "--among", among, "--define", "kite: a bird")
    assert named["id"] == "a.png" and {entry["name"] for entry in named["top"]} == {"dog", "crane", "kite"}
    expected = read_table(tiny / "data/results/caption/nic.parquet")["captions"].map(list).tolist()
    assert [line["captions"] for line in lines("caption", "data/demo/scenes/test.zip")] == expected
    trials = lines("decode", "data/responses/simulated/responses.npy", "--study", "simulated", "--among", among)
    assert len(trials) == 24 and len(trials[0]["captions"]) == 3 and len(trials[0]["nouns"]) == 2
    assert "No fault" in sh(tiny, "mindgloss", "check").stdout


def test_python_gives_the_pipelines_ranking(tiny):
    expected = read_table(tiny / "data/results/zeroshot/ours.parquet")
    found = Study(tiny).classify(tiny / "data/demo/unseen.zip", among=expected["wnid"].unique(), top=1)
    assert [line["top"][0]["wnid"] for line in found] == [top[0] for top in expected["top"]]
    with pytest.raises(InputError, match="no zero-shot model `other`; it has ours"):
        Study(tiny).classify(tiny / "data/demo/unseen.zip", model="other")


def test_users_text_stays_text_in_the_report(copy):
    path, text = copy / "data/results/caption/nic.parquet", "=<script>alert(1)</script>"
    write_table(pd.read_parquet(path).assign(references=[[text]] * 3), path)
    edit_params(copy, report__title=text)
    sh(
        copy,
        "python",
        "-m",
        "stages.report",
        "metrics",
        "data/results",
        "data/index",
        "data/words/wordnet.parquet",
        "out.html",
    )
    page = (copy / "out.html").read_text()
    assert "<script" not in page and page.count("=&lt;script&gt;") >= 5
