import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from mindgloss import BrainDecoder, evaluate_decoder
from mindgloss.brain.decoder_scores import pattern_r
from mindgloss.brain.decoders import whitened
from mindgloss.brain.decoders.linear import PENALTIES
from mindgloss.brain.encoders.noise import fit_whitening
from mindgloss.core.ranking import for_correlation
from mindgloss.core.scaling import zscored
from tests.helpers import details

NETWORK = {"hidden": 32, "epochs": 25, "batch": 32}
DECODERS = [
    {"kind": "ridge"},
    {"kind": "encoder"},
    {"kind": "whitened"},
    {"kind": "mlp", "lr": 0.01, **NETWORK},
    {"kind": "mlp", "optimiser": "sgd", "lr": 0.3, "clip": 1, **NETWORK},
    {"kind": "autoencoder", "lr": 0.01, **NETWORK},
]
QUICK = {"refits": 0, "by_region": False}


@pytest.mark.parametrize("settings", DECODERS, ids=lambda s: s["kind"])
def test_each_decoder_finds_the_signal_and_is_at_chance_when_shuffled(study, settings, tmp_path):
    data = study(folds=3)
    found = evaluate_decoder(**data, **settings, refits=3, by_region=False)
    assert found.metrics["pairwise"] > 0.85 and found.metrics["pairwise_shuffled"] == pytest.approx(0.5, abs=0.07)
    assert found.metrics["p"] is None and "19 or more" in found.metrics["reason"] and len(found.items) == 120
    found.model.save(tmp_path / "decoder")
    again = BrainDecoder.load(tmp_path / "decoder")
    assert pattern_r(again.predict(data["responses"]), data["features"]).mean() > 0.8
    scores = [model.identify(data["responses"], data["features"]) for model in (found.model, again)]
    np.testing.assert_allclose(*scores, atol=1e-5)


@pytest.mark.parametrize("settings", DECODERS[:4], ids=lambda s: s["kind"])
def test_test_trials_do_not_touch_the_fit(study, settings, rng):
    data = study() | {"split": ["train"] * 80 + ["test"] * 20 + [""] * 20}
    first = evaluate_decoder(**data, **settings, **QUICK).model
    data["responses"][80:100] = rng.permutation(data["responses"][80:100])
    data["features"][80:100] *= -9
    second = evaluate_decoder(**data, **settings, **QUICK).model
    np.testing.assert_allclose(first.predict(data["responses"]), second.predict(data["responses"]), atol=1e-3)


def test_the_mean_control_is_exactly_at_chance_yet_correlates(study):
    data = study()
    metrics = evaluate_decoder(**data, kind="mean", **QUICK).metrics
    assert metrics["pairwise"] == 0.5 and metrics["top_1"] == pytest.approx(1 / 20) and metrics["pattern_r_mean"] > 0.2
    first, second = data["features"][:2]
    assert pattern_r(first[None], second[None])[0] == pytest.approx(np.corrcoef(first, second)[0, 1], abs=1e-6)


def test_regions_and_the_p_value_from_refits(study):
    metrics = evaluate_decoder(**study(folds=3), kind="ridge").metrics
    regions = {entry["region"]: entry["pairwise"] for entry in metrics["details"] if entry["measure"] == "region"}
    assert regions["tuned"] > 0.9 and regions["silent"] < 0.6
    assert details(metrics)["p_value"] == {"measure": "p_value", "value": 0.01, "null": "refits", "permutations": 99}


def test_the_baseline_is_scikit_learns_ridge_at_one_of_its_penalties(study):
    data = study()
    x, y = zscored(data["responses"]), data["features"]
    ours = BrainDecoder("ridge").fit(x, y).predict(x) - y.mean(0)
    theirs = [Ridge(216 * penalty).fit(x, y).predict(x) - y.mean(0) for penalty in PENALTIES]
    assert max(np.corrcoef(ours.ravel(), each.ravel())[0, 1] for each in theirs) > 0.99999


def test_whitening_follows_its_formula(rng):
    noise = (rng.standard_normal((200, 8)) @ rng.standard_normal((8, 8))).astype(np.float32)
    variances, axes = np.linalg.eigh(np.corrcoef(noise.T))
    expected = np.diag(1 / noise.std(0)) @ axes @ np.diag((1 + variances) ** -0.5) @ axes.T
    np.testing.assert_allclose(fit_whitening(noise)(np.eye(8)), expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["encoder", "whitened"])
def test_ours_beats_ridge_where_noise_is_shared_and_most_voxels_are_silent(rng, kind):
    features = rng.standard_normal((240, 20))
    responses = rng.standard_normal((240, 1500)) + rng.standard_normal((240, 10)) @ rng.standard_normal((10, 1500))
    responses[:, :150] += features @ rng.standard_normal((20, 150)) * 0.22
    runs = np.arange(240) // 30
    ours, ridge = (
        evaluate_decoder(responses, features, runs=runs, split={"folds": 2}, kind=each, **QUICK).metrics["top_1"]
        for each in (kind, "ridge")
    )
    assert ours > ridge + 0.15


def test_the_encoder_whitens_the_noise_that_voxels_share(rng):
    features = rng.standard_normal((300, 20))
    shared = rng.standard_normal((300, 3)) @ rng.standard_normal((3, 100))
    responses = features @ rng.standard_normal((20, 100)) / 8 + shared + 0.5 * rng.standard_normal((300, 100))
    decoder = BrainDecoder().fit(responses[:200], features[:200])
    predicted = decoder.fitted_.identifier.encoder.predict({"feature": features[200:].astype(np.float32)})
    unwhitened = for_correlation(responses[200:]) @ for_correlation(predicted).T
    hits = [
        (scores.argmax(1) == np.arange(100)).mean()
        for scores in (decoder.identify(responses[200:], features[200:]), unwhitened)
    ]
    assert hits[0] > hits[1] + 0.3


def test_the_inner_folds_decide_whether_the_encoder_identifies(study, monkeypatch):
    data = study()
    assert BrainDecoder().fit(data["responses"], data["features"], data["runs"]).identifies_by_ == "encoder"
    at_chance = whitened.SignalAndNoise.loss_through_encoder
    monkeypatch.setattr(
        whitened.SignalAndNoise, "loss_through_encoder", lambda own, rows, fold: at_chance(own, rows[::-1], fold)
    )
    assert BrainDecoder().fit(data["responses"], data["features"], data["runs"]).identifies_by_ == "features"


def test_both_real_people_are_decoded_beyond_the_null(shared):
    """From one person's responses to the other's, which needs no network."""
    people = []
    for name in ("object2vec", "object2vec_person2"):
        trials = pd.read_csv(shared / f"fmri/{name}/trials.tsv", sep="\t")
        people.append((pd.DataFrame(np.load(shared / f"fmri/{name}/responses.npy"), trials["stimulus"]), trials["run"]))
    (first, _), (second, runs) = people
    found = evaluate_decoder(second, first.loc[second.index], runs=runs, kind="ridge")
    assert found.metrics["pairwise"] > 0.75 and found.metrics["p"] == 0.01
