"""A study of two simulated people in one space: its group, comparisons, export and report."""

import json
import re
import shutil

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

from mindgloss import BrainDecoder, Study, VoxelEncoder, evaluate_decoder, evaluate_encoder
from mindgloss.core.errors import InputError
from mindgloss.study.creation import create_study
from tests.helpers import details, photo
from tests.pipeline.tools import Refused, commit, edit_params, python_m, replace_in, repro

PARAMS = """
pictures:
  shown: {path: data/raw/stimuli}
own_features:
  early: {path: data/raw/early.csv, pictures: shown, backbone: early}
  late: {path: data/raw/late.csv, pictures: shown, backbone: late}
brain:
  studies:
    one: {pictures: shown, read: {form: folder, path: data/raw/one, mni: true, simulated: true}}
    two: {pictures: shown, read: {form: folder, path: data/raw/two, mni: true, simulated: true}}
  groups: {all: [one, two]}
  backbones: [early+late]
  decoders:
    ridge: {kind: ridge, refits: 19}
    neighbours: {kind: neighbours, count: 3, by_region: false}
encode: {backbones: [early+late], pictures: false}
report:
  credits: {data/raw/one: Our own scans., data/raw/coco: Pictures from COCO.}
"""
PLUGIN = """
from sklearn.neighbors import KNeighborsRegressor


class Decoder:
    def __init__(self, count=5):
        self.model = KNeighborsRegressor(count)

    def fit(self, responses, features):
        self.model.fit(responses, features)

    def predict(self, responses):
        return self.model.predict(responses)
"""
IDS = [f"={number}.png" for number in range(60)]  # as a spreadsheet's formulas begin
RUNS = np.arange(60) // 12
REGIONS = np.repeat(["front", "<b>back</b>", "silent", "silent"], 16)  # early, late and nothing drive them


@pytest.fixture(scope="module")
def spaces():
    return {name: np.random.default_rng(seed).normal(size=(60, 4)) for seed, name in enumerate(["early", "late"])}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, spaces):
    study, rng = tmp_path_factory.mktemp("group"), np.random.default_rng(2)
    create_study(study, params=PARAMS)
    (study / "plugins/neighbours.py").write_text(PLUGIN)
    raw = study / "data/raw"
    (raw / "stimuli").mkdir()
    for number, id in enumerate(IDS):
        photo(number, (8, 8)).save(raw / "stimuli" / id)
    for name, features in spaces.items():
        pd.DataFrame(features).assign(id=IDS).to_csv(raw / f"{name}.csv", index=False)
    for person in (raw / "one", raw / "two"):
        person.mkdir()
        signal = np.hstack([*(x @ rng.normal(size=(4, 16)) for x in spaces.values()), np.zeros((60, 32))])
        np.save(person / "responses.npy", signal + rng.normal(size=(60, 64)))
        pd.DataFrame({"stimulus": IDS, "run": RUNS}).to_csv(person / "trials.tsv", sep="\t", index=False)
        pd.DataFrame({"roi": REGIONS}).to_csv(person / "voxels.tsv", sep="\t", index=False)
        nib.Nifti1Image(np.ones((4, 4, 4), np.uint8), np.diag([8.0, 8, 8, 1])).to_filename(person / "mask.nii.gz")
    repro(study)
    return commit(study)


@pytest.fixture
def study(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def metrics(study, name):
    return json.loads((study / f"metrics/{name}.json").read_text())


def test_a_notebook_gets_the_pipelines_scores(finished, spaces):
    arguments = np.load(finished / "data/raw/one/responses.npy"), spaces, IDS, RUNS, REGIONS
    decoded, encoded = evaluate_decoder(*arguments, kind="ridge", refits=19), evaluate_encoder(*arguments)
    for found, name in [(decoded, "decode/one/early+late/ridge"), (encoded, "encode/one/early+late")]:
        scores = {key: value for key, value in found.metrics.items() if key != "details"}
        assert scores == pytest.approx({key: metrics(finished, name)[key] for key in scores}, abs=1e-4)


def test_the_groups_metrics_and_map(finished):
    group = metrics(finished, "group/all/decode/early+late/ridge")
    people = [metrics(finished, f"decode/{name}/early+late/ridge")["pairwise"] for name in ("one", "two")]
    assert group["pairwise"] == pytest.approx(np.mean(people)) and group["generated_data"]
    assert (group["people"], group["p"], group["people_significant"]) == (2, 0.25, 2)
    significant = nib.load(finished / "data/groups/all/early+late/significant.nii.gz").get_fdata().ravel()
    assert significant[:32].all() and significant[32:].sum() <= 4
    assert "in these people" in details(metrics(finished, "group/all/encode/early+late"))["map"]["test"]
    scores = Study(finished).scores().query("group == 'all' and main and layer == 'all'").set_index(["kind", "region"])
    assert scores["ceiling_lower"]["encode", "front"] > 0.6 > 0.2 > scores["ceiling_lower"]["encode", "silent"]
    assert scores["ceiling"]["similarity", "front"] > scores["ceiling_lower"]["similarity", "front"] > 0.3


def test_a_plugin_decoder_is_shown_everywhere_and_reruns_alone(study):
    assert metrics(study, "decode/one/early+late/neighbours")["pairwise"] > 0.8
    assert "neighbours" in python_m(study, "mindgloss", "summary")
    assert '<th scope="row">neighbours' in (study / "data/report/index.html").read_text()
    [trial] = Study(study).decode(np.load(study / "data/raw/one/responses.npy")[0], "one", model="neighbours")
    assert IDS[0] in [stimulus["name"] for stimulus in trial["stimuli"]]
    replace_in(study / "plugins/neighbours.py", "predict(responses)", "predict(-responses)")
    decoders = {f"decode@{name}-early+late-neighbours" for name in ("one", "two")}
    assert repro(study) == {"check", *decoders, "group@all", "report"}
    changes = Study(study).compare("workspace", "HEAD").set_index("a")
    assert changes["difference"]["decode/one/early+late/ridge"] == 0
    worse = changes.loc["decode/one/early+late/neighbours"]
    assert worse["high"] < -0.3 and worse["p"] < worse["p_corrected"] < 0.05 and worse["b"].endswith("@HEAD")


def test_comparing_models_spaces_and_regions(finished):
    study = Study(finished)
    assert study.compare("ridge", "neighbours")["unit"].tolist() == ["trials", "trials", "people"]
    spaces = study.compare("early.last/front", "late.last/front").set_index("a")
    assert spaces.loc["encode/one/early+late/early.last/front", "low"] > 0.3
    first = "decode/one/early+late/ridge"
    [printed] = python_m(finished, "mindgloss", "compare", f"{first}/front", f"{first}/silent", "--json").splitlines()
    assert json.loads(printed)["low"] > 0.1
    with pytest.raises(Refused, match="`lasso` is no part of a result's name and no Git revision"):
        python_m(finished, "mindgloss", "compare", "ridge", "lasso")
    with pytest.raises(InputError, match="different measures"):
        study.compare(first, "encode/one/early+late")


def test_nothing_stale_is_compared_or_exported(study):
    edit_params(study, brain__decoders__ridge__refits=20)
    opened = Study(study)
    for ask in (opened.scores, lambda: opened.compare("ridge", "neighbours"), lambda: opened.export(study / "out")):
        with pytest.raises(InputError, match="stale"):
            ask()


def test_exported_weights_and_predictions_are_the_models(finished, spaces, tmp_path):
    Study(finished).export(tmp_path / "out", "image", only="one")
    out, models = tmp_path / "out", finished / "data/models"
    responses = np.load(finished / "data/responses/one/responses.npy")
    weights = nib.load(out / "decode/one/early+late/ridge/weights/late.last.nii.gz").get_fdata().reshape(64, 4)
    decoded = BrainDecoder.load(models / "decode/one/early+late/ridge/decoder").predict(responses)["late.last"]
    np.testing.assert_allclose(np.diff(responses @ weights, axis=0), np.diff(decoded, axis=0), atol=1e-4)

    encoded = out / "encode/one/early+late"
    encoder = VoxelEncoder.load(models / "encode/one/early+late/encoder")
    named = {f"{name}.last": x for name, x in spaces.items()}
    scaled = [space.scaled(x) for space, x in zip(encoder.fit_.spaces, spaces.values(), strict=True)]
    weights = [nib.load(encoded / f"weights/{name}.nii.gz").get_fdata().reshape(64, 4) for name in named]
    np.testing.assert_allclose(
        np.hstack(scaled) @ np.hstack(weights).T + encoder.fit_.mean, encoder.predict(named), atol=1e-2
    )
    predicted = nib.load(encoded / "predictions.nii.gz").get_fdata().reshape(64, 60)
    measured = pd.DataFrame(responses).groupby(RUNS).transform(lambda x: x - x.mean())
    measured = measured.iloc[pd.read_parquet(encoded / "items.parquet")["trial"]]
    r = nib.load(encoded / "r.nii.gz").get_fdata()[0, 0, 0]
    assert np.corrcoef(predicted[0], measured[0])[0, 1] == pytest.approx(r, abs=1e-4)


def test_exported_text_stays_text_and_nothing_is_overwritten(finished, tmp_path):
    python_m(finished, "mindgloss", "export", "--out", tmp_path, "--format", "tsv", "--part", "scores")
    items = pd.read_csv(tmp_path / "decode/two/early+late/ridge/items.tsv", sep="\t")
    assert set(items["stimulus"]) == {f"'{id}" for id in IDS} and len(json.loads(items["best"][0])) == 3
    assert (tmp_path / "group/all/encode/early+late/p_corrected.nii.gz").exists()
    assert "group/all/encode/early+late" in (tmp_path / "scores.tsv").read_text()
    with pytest.raises(InputError, match="not empty"):
        Study(finished).export(tmp_path)


def test_the_report(finished):
    page = (finished / "data/report/index.html").read_text()
    links = re.findall(r'href="(figures/[^"]+)"', page)
    assert len(links) == 21 and all((finished / "data/report" / link.replace("%2B", "+")).exists() for link in links)
    assert "2 people are too few" in page and "Nunez-Elizalde et al. 2019. Voxelwise" in page
    assert "Our own scans." in page and "COCO" not in page.partition("params.yaml, as it was run")[0]
    assert "<b>back" not in page and "Vinyals" not in page
    assert set(re.findall(r'<tr class="best"><th scope="row">(\w+)', page)) == {"ridge"}
    numbers = pd.read_csv(finished / "data/report/figures/decode-early+late-pairwise-by-model.tsv", sep="\t")
    assert numbers["value"][0] == pytest.approx(metrics(finished, "decode/one/early+late/ridge")["pairwise"])
