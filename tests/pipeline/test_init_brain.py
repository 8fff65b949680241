"""`mindgloss init --brain` on simulated recordings of texts and pictures."""

import json

import numpy as np
import pandas as pd
import pytest

from mindgloss import Study
from mindgloss.core.errors import InputError
from mindgloss.core.tables import read_table
from mindgloss.study.brain_plan import plan_study
from mindgloss.study.brain_study import create_brain_study
from mindgloss.study.inspection import problems
from mindgloss.study.settings import load_settings
from tests.helpers import photo
from tests.pipeline.tools import edit_params, sh

NAMES = [f"p{number}" for number in range(12)]


def recording(folder, responses=None, pictures=False, **trials):
    trials = pd.DataFrame({"run": np.arange(12) // 4, "stimulus": NAMES} | trials)
    (folder / "stimuli").mkdir(parents=True)
    trials.dropna(axis=1).to_csv(folder / "trials.tsv", sep="\t", index=False)
    noise = np.random.default_rng(0).normal(size=(len(trials), 5))
    np.save(folder / "responses.npy", noise if responses is None else responses)
    for seed, name in enumerate(NAMES if pictures else []):
        photo(seed, (8, 8)).save(folder / f"stimuli/{name}.png")
    return folder


@pytest.fixture(scope="module")
def words(tmp_path_factory, lexicon):
    """A finished study in which 48 animals' names drive 30 voxels, and those responses."""
    top, rng = tmp_path_factory.mktemp("words"), np.random.default_rng(0)
    animals = {
        noun.name: noun.wnid
        for noun in lexicon.dictionary.nouns.values()
        if noun.topic == "animal" and len(noun.lemmas) == 1 and noun.name.isalpha()
    }
    names = [name for name in animals if name.islower()][:480:10]
    vectors = rng.normal(size=(48, 8))
    responses = vectors @ rng.normal(size=(8, 30)) + 0.3 * rng.normal(size=(48, 30))
    trials = {"text": names, "wnid": [animals[name] for name in names], "run": np.arange(48) // 12}
    recording(top / "reading", responses, stimulus=None, **trials)
    said = sh(top, "mindgloss", "init", "study", "--brain", "reading").stdout
    assert "48 trials of 48 stimuli in 4 runs" in said and "taken as texts" in said
    study = top / "study"
    table = pd.DataFrame(vectors, index=names)
    table.to_csv(study / "data/raw/toy.txt", sep=" ", header=False)
    edit_params(
        study,
        words={"pretrained": {"toy": {"path": "data/raw/toy.txt", "form": "glove"}}},
        texts__encoders={"toy": {"vectors": "toy"}},
        texts__naming={"reading": "toy"},
        brain__decoders={"ours": {"kind": "ridge", "refits": 3}},
    )
    text = (study / "params.yaml").read_text().replace("[ours, shuffled]", "[ours]")
    (study / "params.yaml").write_text(text)
    sh(study, "dvc", "repro")
    return study, responses, names


def test_texts_are_decoded_named_and_mapped(words):
    study, _, names = words
    paths = ["decode/reading/toy/ours", "naming/reading/ours", "encode/reading/toy"]
    decode, naming, encode = (json.loads((study / f"metrics/{path}.json").read_text()) for path in paths)
    assert decode["pairwise"] > 0.95 and naming["pairwise"] > 0.9 and encode["r_mean"] > 0.8
    assert len(read_table(study / "data/results/maps/reading/toy/voxels.parquet")) == 30
    page = (study / "data/report/index.html").read_text()
    assert sum(f"<blockquote>{name}<" in page for name in names) == 6
    assert not problems(study) and "up to date" in sh(study, "dvc", "status").stdout


def test_decode_ranks_texts_and_nouns(words):
    study, responses, names = words
    np.save(study.parent / "new.npy", responses[:3])
    printed = sh(study, "mindgloss", "decode", "../new.npy", "--top", 1).stdout.splitlines()
    assert [line.split()[1] for line in printed[1::3]] == names[:3]
    found = Study(study).decode(responses[:3], "reading", among=names[:10], top=1)
    assert [trial["nouns"][0]["name"] for trial in found] == names[:3]


def test_pictures_are_shared_and_texts_kept_apart(tmp_path):
    first = recording(tmp_path / "a/01", pictures=True)
    second = recording(tmp_path / "b/01", run=np.arange(12) % 3)
    third = recording(tmp_path / "my words", text=[f"word {name}" for name in NAMES])
    create_brain_study(tmp_path / "study", [second, first, third, first])
    settings = load_settings(tmp_path / "study/params.yaml")
    assert settings.decoded() == settings.encoded()
    assert settings.decoded() == [
        *((name, "resnet50") for name in ("01", "01_2")),
        ("my_words", "mpnet"),
    ]
    assert len(settings.pictures) == 1 and not problems(tmp_path / "study")
    assert len((tmp_path / "study/params.yaml").read_text().splitlines()) <= 40
    stages = sh(tmp_path / "study", "dvc", "dag", "--dot").stdout
    assert "decode@01_2-resnet50-ours" in stages and "text_decode@my_words-mpnet-ours" in stages
    assert not any(unused in stages for unused in ("word2vec", "caption", "zeroshot", "naming"))


def test_pictures_that_cannot_be_found_are_asked_for(tmp_path):
    bare, other = recording(tmp_path / "bare"), recording(tmp_path / "other", pictures=True)
    with pytest.raises(InputError, match="--pictures"):
        create_brain_study(tmp_path / "study", [bare])
    assert not (tmp_path / "study").exists()
    plan = plan_study([bare], other / "stimuli")
    assert plan.links == {"bare": bare, "stimuli": other / "stimuli"}
    with pytest.raises(InputError, match="inside the data"):
        create_brain_study(other / "study", [other])


def test_stimuli_are_held_out_where_every_run_shows_them_all(tmp_path):
    trials = {"stimulus": NAMES * 3, "run": np.arange(36) // 12}
    plan = plan_study([recording(tmp_path / "mine", pictures=True, **trials)])
    assert any("runs and stimuli are both held out" in reason for reason in plan.reasons["mine"])
