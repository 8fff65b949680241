"""What a new mindgloss must keep: the long stages' outputs, and the studies of the first release."""

import json
import shutil
import subprocess

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file

from mindgloss import Study
from mindgloss.core.errors import InputError
from mindgloss.core.features import read_features
from mindgloss.core.files import file_digest
from mindgloss.core.tables import read_table
from mindgloss.study import upgrade
from mindgloss.study.creation import create_study
from mindgloss.study.stamps import VERSIONS
from mindgloss.words.vectors import WordVectors
from tests.pipeline.tools import ROOT, commit, edit_params, groups, metrics_of, python_m, replace_in, repro, sh

FIRST_RELEASE = "fb4da4c8a89c658de23c30db5338c396e2c32406"
LONG_STAGES = {"generate", "index", "features", "corpus", "word2vec", "zeroshot_fit", "caption_fit"}
RAISE_THE_NUMBER = "This stage's output changed: raise its number in versions.py, then record the new output."
# Each long stage's version number, with what that version makes of the inputs below.
FIXED = {
    "index": (
        1,
        [
            "a/x.bmp 7202ff5e2dfdd594d610f1f5f07c4f1b a",
            "b/10.bmp 697dcaafc043820edb7d9cbd48a13310 b",
            "b/2.bmp f1afd1b595d467b0a2839e87eee321f8 b",
        ],
    ),
    "features": (1, [8.8826, 9.4235, 9.3004, 5.2528, 5.7591, 5.5874]),
    "corpus": (1, ["a jack o lantern 2 hot air balloons", "étude in किताब it s a dog", "otters eat fish in rivers\n"]),
    "word2vec": (1, [3.488, 0.113, -0.463, -0.280, -2.392, -3.855]),
}
PARAMS = """
pictures:
  ramps: {path: data/raw/ramps}
backbones:
  net:
    model: test_resnet.r160_in1k
    weights: {path: data/raw/net.safetensors, sha256: "%s"}
    layers: [layer1]
    precision: float32
features:
  ramps: {pictures: ramps, backbone: net}
words:
  corpora:
    text: {path: data/raw/text.txt}
    dump: {path: data/raw/dump.xml, form: wikipedia}
  word2vec:
    text: {corpus: text, dimensions: 3, epochs: 20, sample: 0, repeatable: true}
"""
TEXT = "A jack-o'-lantern, 2 hot_air balloons.\nÉtude in किताब: it's a DOG\n"
DUMP = """<mediawiki><page><title>Otter</title><ns>0</ns><revision><text>
'''Otters''' {{cite|x}} eat [[fish|Fish]] in rivers.&lt;ref&gt;A book&lt;/ref&gt;
</text></revision></page></mediawiki>"""


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """What each long stage makes of inputs that no random generator had a part in."""
    raw, study = tmp_path_factory.mktemp("raw"), tmp_path_factory.mktemp("study")
    ramp = (np.arange(30 * 50 * 3).reshape(30, 50, 3) ** 2 // 70 % 256).astype(np.uint8)
    for name, picture in {"b/10.bmp": ramp, "b/2.bmp": ramp[..., 0].T, "a/x.bmp": ramp[:, :20]}.items():
        (raw / "ramps" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(raw / "ramps" / name)
    weights = timm.create_model("test_resnet").state_dict()
    for value in weights.values():
        if value.ndim > 1:
            waves = torch.sin(torch.arange(value.numel(), dtype=torch.float64) ** 2)
            value.copy_(waves.reshape(value.shape) * 2 / value[0].numel() ** 0.5)
        elif value.ndim == 1:
            value.fill_(0.5)
    save_file(weights, raw / "net.safetensors")
    (raw / "text.txt").write_text(TEXT * 50, "utf-8")
    (raw / "dump.xml").write_text(DUMP, "utf-8")
    create_study(study, data=raw, params=PARAMS % file_digest(raw / "net.safetensors"))
    repro(study, "features", "corpus", "word2vec")
    index = read_table(study / "data/index/ramps/index.parquet")
    file = study / "data/features/ramps/net.parquet"
    layers = [read_features(file, index["id"], layer) for layer in ("feature", "layer1")]
    corpora = [(study / f"data/words/corpora/{name}.txt").read_text("utf-8") for name in ("text", "dump")]
    vectors = WordVectors.load(study / "data/words/vectors/text")
    return {
        "index": [" ".join(row) for row in index.itertuples(index=False)],
        "features": [float(value) for layer in layers for value in layer @ np.cos(np.arange(layer.shape[1]))],
        "corpus": [*corpora[0].splitlines()[:2], corpora[1]],
        "word2vec": [float(value) for word in ("dog", "balloons") for value in vectors.mean(word)],
    }


@pytest.mark.parametrize("stage", VERSIONS)
def test_a_long_stages_output_changes_only_with_its_version(outputs, stage):
    version, expected = FIXED[stage]
    assert VERSIONS[stage] == version, "Record the new version's output."
    assert outputs[stage] == pytest.approx(expected, abs=0.05 if stage == "word2vec" else 0.002), RAISE_THE_NUMBER


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A study that the first release made and ran."""
    if subprocess.run(["git", "cat-file", "-e", FIRST_RELEASE], cwd=ROOT, capture_output=True).returncode:
        pytest.skip(f"this clone lacks the first release, commit {FIRST_RELEASE[:7]}")
    library, study = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("released")
    sh(ROOT, "git", "archive", "--output", library / "release.tar", FIRST_RELEASE)
    sh(library, "tar", "-xf", "release.tar")
    python_m(library, "mindgloss", "init", study, "--profile", "tiny", library=library)
    repro(study, library=library)
    return commit(study)


@pytest.fixture
def study(released, tmp_path):
    return shutil.copytree(released, tmp_path / "study")


def contents(study):
    files = [file for file in study.rglob("*") if file.is_file()]
    return {file: file.read_bytes() for file in files if not {".git", ".dvc"} & set(file.parts)}


def answers(study):
    """One from each stored model."""
    opened, pictures = Study(study), study / "data/demo/scenes/test.zip"
    [trial, *_] = opened.decode(study / "data/responses/simulated", "simulated", among=["dog", "cat"])
    assert trial["captions"] and trial["nouns"]
    return opened.caption(pictures), opened.classify(pictures, among=["dog", "cat"])


def test_an_upgrade_drops_the_library_and_keeps_what_took_long(study):
    metrics, before = metrics_of(study), answers(study)
    captions = read_table(study / "data/results/caption/nic.parquet")["captions"].map(list).tolist()
    assert [answer["captions"] for answer in before[0]] == captions
    told = sh(study, "mindgloss", "upgrade").stdout
    assert "decode, " in told and "p-values" in told and "word2vec" not in told
    assert not (study / "mindgloss").exists() and not (study / "pyproject.toml").exists()
    assert metrics_of(study) == metrics and answers(study) == before
    ran = groups(repro(study))
    assert not ran & LONG_STAGES and ran >= {"captions", "responses", "design", "decode", "encode", "naming"}
    assert metrics_of(study).keys() >= metrics.keys() and answers(study) == before
    assert "No result is stale." in upgrade.upgrade(study) and repro(study) == set()


def test_an_upgrade_hides_no_change_of_params(study):
    edit_params(study, words__word2vec__glosses__epochs=1)
    assert "  word2vec: words.word2vec.glosses changed" in upgrade.upgrade(study)
    with pytest.raises(InputError, match="word2vec@glosses"):
        answers(study)


def test_an_edited_library_stops_an_upgrade_which_then_changes_nothing(study):
    replace_in(study / "mindgloss/zeroshot/encoders.py", '"lstm": Lstm', '"mine": Lstm')
    (study / "mindgloss/brain/decoders/mine.py").write_text("PENALTY = 3\n")
    replace_in(study / "Makefile", "python3", "python3.11")
    before = contents(commit(study))
    listed = r"\n  mindgloss/brain/decoders/mine.py\n  mindgloss/zeroshot/encoders.py\n.*plugins/"
    with pytest.raises(InputError, match=listed):
        upgrade.upgrade(study)
    assert contents(study) == before
    (study / "mindgloss/zeroshot/encoders.py").unlink()
    (study / "mindgloss/brain/decoders/mine.py").unlink()
    assert "Left as you edited them: Makefile" in upgrade.upgrade(study)
    assert "python3.11" in (study / "Makefile").read_text() and not (study / "mindgloss").exists()


def test_an_interrupted_upgrade_is_finished_by_the_next(study, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(upgrade, "remove", interrupt)
        upgrade.upgrade(study)
    assert "interrupted" in sh(study, "mindgloss", "check", fails=True).stderr
    upgrade.upgrade(study)
    stale = json.loads(sh(study, "dvc", "status", "--json").stdout)
    assert not groups(stale) & LONG_STAGES and not (study / "mindgloss").exists()
