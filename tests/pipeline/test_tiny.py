"""The whole pipeline. Two studies are made: one from a wheel, one from a Git URL."""

import json
import os
import re
import resource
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
from tests.pipeline.tools import (
    ENVIRONMENT,
    Refused,
    commit,
    copy_of_the_checkout,
    edit_params,
    groups,
    install,
    metrics_of,
    python_m,
    replace_in,
    repro,
    sh,
    stages_run,
)

CAPTION_STAGES = {"check", "caption_fit", "caption_score", "brain_caption", "report"}
CAPTION_KEYS = {"bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider"}
RANK_KEYS = {"pairwise", "top_1", "top_5"}
ENCODER = """
from mindgloss.zeroshot import encoders

class Encoder(encoders.Encoder):
    def forward(self, words):
        return words.name * words.mean()
"""
CAPTIONER = """
class Captioner:
    def __init__(self, ending):
        self.ending = ending

    def fit(self, features, captions):
        self.caption_ = captions[0][0]

    def predict(self, features):
        return [f"{self.caption_} {self.ending}"] * len(features)
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return copy_of_the_checkout(tmp_path_factory.mktemp("checkout"))


@pytest.fixture(scope="module")
def tiny(checkout, tmp_path_factory):
    """Made and run by the real commands."""
    folder = tmp_path_factory.mktemp("wheel")
    sh(folder, "python", "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", checkout)
    site = str(install(folder, folder / "site", next(folder.glob("*.whl"))))
    sh(folder, "site/bin/mindgloss", "init", "study", "--profile", "tiny", PYTHONPATH=site)
    sh(folder / "study", "dvc", "repro", PYTHONPATH=site)
    return commit(folder / "study")


@pytest.fixture(scope="module")
def own(checkout, tiny, tmp_path_factory):
    """The same data, but as the user's raw files. One of its runs is killed."""
    folder = tmp_path_factory.mktemp("git")
    site, study = install(folder, folder / "site", f"git+{checkout.as_uri()}"), folder / "study"
    raw = shutil.copytree(tiny / "data/demo", folder / "raw")
    python_m(folder, "mindgloss", "init", "study", "--profile", "tiny", "--data", raw, library=site)
    replace_in(study / "params.yaml", "data/demo", "data/raw")
    edit_params(study, generate={})
    repro(study, "captions", "features@scenes", library=site)
    options = {"env": os.environ | ENVIRONMENT, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(["dvc", "repro", "caption_fit"], cwd=study, **options) as killed:
        next(line for line in killed.stdout if b"stages.caption_fit" in line)
        os.killpg(killed.pid, signal.SIGKILL)
    repro(study, library=site)
    return commit(study)


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "study", symlinks=True)


@pytest.fixture
def run_checkout(checkout, copy):
    """A checkout that has run the tiny profile."""
    shutil.copytree(checkout / "mindgloss", copy / "mindgloss")
    for name in ("dvc.yaml", "pyproject.toml"):
        shutil.copyfile(checkout / name, copy / name)
    (copy / "requirements.txt").unlink()
    assert repro(copy) == {"check"}
    return copy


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
    assert str(tiny) not in (tiny / "dvc.lock").read_text()
    assert not list((tiny / ".cache/work").iterdir()) and not (tiny / "mindgloss").exists()
    assert "Brain to word" in python_m(tiny, "mindgloss", "summary")


def test_a_second_run_runs_nothing_and_is_quick(tiny):
    def processor_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = processor_seconds()
    assert not stages_run(sh(tiny, "dvc", "repro"))
    assert processor_seconds() - start < 5


def test_two_clean_runs_give_identical_metrics_despite_a_kill(tiny, own):
    assert metrics_of(tiny) == metrics_of(own)


def test_experiments(copy):
    ran = sh(copy, "dvc", "exp", "run", "-n", "lax", "-S", "encode.settings.fdr=0.9")
    assert groups(stages_run(ran)) == {"check", "encode", "maps", "report"}
    changed = json.loads(sh(copy, "dvc", "metrics", "diff", "--json").stdout)
    assert set(changed) == {"metrics/encode/simulated/small.json"}
    sh(copy, "dvc", "plots", "diff")
    assert "Hit@K" in (copy / "dvc_plots/index.html").read_text()
    sh(copy, "dvc", "exp", "run", "--queue", "-S", "report.title=Queued-title")
    sh(copy, "dvc", "exp", "run", "--run-all")
    table = sh(copy, "dvc", "exp", "show", "--only-changed", "--csv").stdout
    assert "lax" in table and "Queued-title" in table and table.count("Success") == 1


def test_comments_and_reworded_errors_rerun_nothing(run_checkout):
    files = [*run_checkout.glob("mindgloss/**/*.py"), *run_checkout.glob("stages/*.py")]
    for file in files:
        text = re.sub(r'^( *""")(?=[A-Z])', r"\1Reworded. ", file.read_text(), flags=re.MULTILINE)
        file.write_text(f"# A comment\n{text}")
    assert repro(run_checkout) == {"check"}
    reworded = 0
    for file in files:
        text, count = re.subn(r'(raise InputError\(\s*f?")', r"\1Alas, ", file.read_text())
        file.write_text(text)
        reworded += count
    assert reworded > 100 and repro(run_checkout) == {"check"}


def test_changed_arithmetic_reruns_its_stages_and_those_after_them(run_checkout):
    with (run_checkout / "mindgloss/brain/decoders/layers.py").open("a") as file:
        file.write("\n_predict = Layers.predict\nLayers.predict = lambda *given: 2 * _predict(*given)\n")
    assert groups(repro(run_checkout)) == {"check", "decode", "naming", "brain_caption", "report"}


def test_another_mindgloss_than_the_pinned_one_is_refused_until_an_upgrade(checkout, copy, tmp_path):
    newer = shutil.copytree(checkout, tmp_path / "newer")
    replace_in(newer / "mindgloss/words/versions.py", "WORD2VEC = ", "WORD2VEC = 1 + ")
    edit_params(copy, report__title="Another title")
    with pytest.raises(Refused, match="pins mindgloss .* `mindgloss upgrade`"):
        repro(copy, library=newer)
    told = python_m(copy, "mindgloss", "upgrade", library=newer)
    assert "word2vec, report: its code" in told and "features" not in told
    assert groups(repro(copy, library=newer)) == {"check", "word2vec", "report"}


def test_bad_params_stop_before_any_work(copy):
    before = metrics_of(copy)
    edit_params(copy, backbones__small__layers=["layer9"])
    with pytest.raises(Refused, match="backbones.small: .*layer9"):
        repro(copy)
    assert metrics_of(copy) == before and (copy / "data/features/seen/small.parquet").exists()


def test_no_answer_comes_from_a_stale_result(copy):
    pictures, responses = copy / "data/demo/unseen.zip", copy / "data/responses/simulated"
    edit_params(copy, brain__studies__simulated__read__delay=2)
    with pytest.raises(InputError, match="responses@simulated .*read changed"):
        Study(copy).decode(responses, "simulated")
    with pytest.raises(Refused, match="stale"):
        python_m(copy, "mindgloss", "summary")
    with pytest.raises(Refused, match="stale"):
        repro(copy, "report", single_item=True)
    assert Study(copy).classify(pictures, among=["dog"]) and Study(copy).caption(pictures)
    edit_params(copy, caption__models__nic__epochs=1)
    with pytest.raises(InputError, match="caption_fit@nic"):
        Study(copy).caption(pictures)
    with (copy / "data/demo/glosses.txt").open("a") as file:
        file.write("one more line\n")
    with pytest.raises(InputError, match="corpus@glosses .*glosses.txt changed"):
        Study(copy).classify(pictures, among=["dog"])


def test_sections_can_be_removed_and_own_features_stand_in(copy):
    table = read_table(copy / "data/features/stimuli/small.parquet")
    table.assign(feature=table["feature"].map(list)).to_parquet(copy / "data/raw/mine.parquet")
    removed = "words|zeroshot|caption|encode|brain_caption|naming|report"
    params = copy / "params.yaml"
    params.write_text(re.sub(rf"^({removed}):.*\n( .*\n)*", "", params.read_text(), flags=re.MULTILINE))
    mine = {"path": "data/raw/mine.parquet", "pictures": "stimuli", "backbone": "mine"}
    edit_params(copy, own_features={"mine": mine}, brain__backbones=["mine"])
    assert groups(repro(copy)) == {"check", "own_features", "design", "decode", "report"}
    scores = [(copy / f"metrics/decode/simulated/{name}/ridge.json").read_text() for name in ("mine", "small")]
    assert scores[0] == scores[1]
    for shown in ((copy / "data/report/index.html").read_text(), python_m(copy, "mindgloss", "summary")):
        assert "into mine" in shown and not re.search("Hit@1|BLEU|into small", shown)


def test_an_encoder_and_a_captioner_as_plugins(copy):
    (copy / "plugins/product.py").write_text(ENCODER)
    (copy / "plugins/parrot.py").write_text(CAPTIONER)
    product = {"kind": "dem", "encoder": "product", "backbone": "small", "vectors": "glosses", "epochs": 2}
    parrot = {"kind": "parrot", "dataset": "scenes", "backbone": "small", "ending": "again"}
    edit_params(copy, zeroshot__models__product=product, caption__models__parrot=parrot)
    of_product = {"check", "zeroshot_fit@product", "zeroshot_score@product", "report"}
    assert repro(copy) == of_product | {"caption_fit@parrot", "caption_score@parrot"}
    study, pictures = Study(copy), copy / "data/demo/unseen.zip"
    assert study.caption(pictures, model="parrot")[0]["captions"][0].endswith(" again")
    assert study.classify(pictures, among=["dog", "cat"], model="product")
    replace_in(copy / "plugins/product.py", "words.name *", "words.name +")
    with pytest.raises(InputError, match="zeroshot_fit@product"):
        study.classify(pictures, among=["dog", "cat"], model="product")
    assert repro(copy) == of_product


def test_a_replaced_picture_is_extracted_again_and_test_labels_reach_no_model(own, tmp_path):
    study = shutil.copytree(own, tmp_path / "study", symlinks=True)
    with zipfile.ZipFile(own / "data/raw/unseen.zip") as old:
        (study / "data/raw/unseen.zip").unlink()
        with zipfile.ZipFile(study / "data/raw/unseen.zip", "w") as new:
            contents = [encoded(photo()), *map(old.read, old.namelist()[1:])]
            for name, content in zip(reversed(old.namelist()), contents, strict=True):
                new.writestr(name, content)
    assert repro(study, "zeroshot_score") == {"index@unseen", "features@unseen", "zeroshot_score@ours"}


@pytest.fixture
def bucket():
    """The arguments of `dvc remote` for a local stand-in of S3."""
    import boto3

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    address = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b"}
    boto3.client("s3", "us-east-1", endpoint_url=address, **keys).create_bucket(Bucket="store")
    settings = {"url": "s3://store", "endpointurl": address, "region": "us-east-1"}
    yield settings | {key.removeprefix("aws_"): value for key, value in keys.items()}
    server.stop()


def new_machine(study, remote, folder):
    """A clone that has installed its pin and pulled, and the folder of that mindgloss."""
    source, clone = shutil.copytree(study, folder / "source", symlinks=True), folder / "new machine"
    with (source / ".dvc/config").open("a") as config:
        config.write("    remote = store\n['remote \"store\"']\n")
        config.writelines(f"    {key} = {value}\n" for key, value in remote.items())
    sh(commit(source), "dvc", "push")
    sh(folder, "git", "clone", "-c", "core.autocrlf=true", source, clone)
    site = install(clone, folder / "site", "--requirement", "requirements.txt")
    sh(clone, "dvc", "pull")
    return clone, site


def test_a_clone_installs_its_wheel_and_nothing_is_stale(tiny, bucket, tmp_path):
    clone, site = new_machine(tiny, bucket, tmp_path)
    sh(clone, "python", "-m", "compileall", "-q", "stages")
    assert json.loads(sh(clone, "dvc", "status", "--json", OMP_NUM_THREADS="3").stdout) == {}
    assert "No fault" in python_m(clone, "mindgloss", "check", library=site)


def test_a_clone_installs_its_git_url_and_retrains_without_the_raw_data(own, checkout, tmp_path):
    clone, site = new_machine(own, {"url": tmp_path / "store"}, tmp_path)
    assert f"git+{checkout.as_uri()}@" in (clone / "requirements.txt").read_text()
    assert not (clone / "wheels").exists()
    with pytest.raises(FileNotFoundError, match="data/raw/seen.zip"):
        repro(clone, library=site)
    with pytest.raises(Refused, match="is missing\n.*dvc repro --pull --allow-missing"):
        python_m(clone, "mindgloss", "check", library=site)
    assert all((clone / f"data/index/{name}/index.parquet").exists() for name in ("seen", "unseen"))
    (clone / "data/raw").rename(tmp_path / "no data")
    (clone / "data/raw").symlink_to(own / "data/raw")
    assert json.loads(sh(clone, "dvc", "status", "--json").stdout) == {}
    (clone / "data/raw").unlink()
    (tmp_path / "no data").rename(clone / "data/raw")
    edit_params(clone, caption__models__nic__epochs=1)
    assert groups(repro(clone, library=site, pull=True, allow_missing=True)) == CAPTION_STAGES


def test_the_commands(tiny, tmp_path):
    def lines(*command):
        return [json.loads(line) for line in sh(tiny, "mindgloss", *command, "--json").stdout.splitlines()]

    def quick_lines(*command):
        printed = python_m(tiny, "mindgloss", *command, "--json")
        return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]

    (among := tmp_path / "among.txt").write_text("dog\ncrane\n")
    photo().save(tmp_path / "a.png")
    [named] = quick_lines("classify", tmp_path, "--among", among, "--define", "tree: a tall plant")
    assert named["id"] == "a.png" and {noun["name"] for noun in named["top"]} == {"dog", "crane", "tree"}
    expected = read_table(tiny / "data/results/caption/nic.parquet")["captions"].map(list).tolist()
    assert [line["captions"] for line in quick_lines("caption", "data/demo/scenes/test.zip")] == expected
    trials = lines("decode", "data/responses/simulated/responses.npy", "--study", "simulated", "--among", among)
    assert len(trials) == len(read_table(tiny / "data/responses/simulated/trials.parquet"))
    assert len(trials[0]["captions"]) == 3 and len(trials[0]["nouns"]) == 2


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
    python_m(copy, "stages.report", "out")
    page = (copy / "out/index.html").read_text()
    assert "<script" not in page and page.count("=&lt;script&gt;") >= 5
