from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgloss.brain.decoders.base import Decoder
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.decoding import fit_decoder
from mindgloss.brain.evaluation import evaluate, pattern_r
from mindgloss.brain.splits import SplitParams, inner_groups, make_folds, shuffled_within_runs
from mindgloss.core.errors import InputError
from mindgloss.core.schema import validated
from tests.helpers import details

NETWORK = {"hidden": 32, "epochs": 25, "batch": 32}
DECODERS = [
    {"kind": "ridge"},
    {"kind": "whitened"},
    {"kind": "mlp", "lr": 0.01, **NETWORK},
    {"kind": "mlp", "optimiser": "sgd", "lr": 0.3, "clip": 1, **NETWORK},
    {"kind": "autoencoder", "lr": 0.01, **NETWORK},
]


def decoder(**settings):
    return validated(DecoderParams, {"refits": 0, "by_region": False} | settings, "")


@given(st.integers(0, 99), st.sampled_from(["runs", "pictures", "paper", "repeated"]))
def test_no_picture_is_in_two_splits(seed, method):
    rng = np.random.default_rng(seed)
    trials = pd.DataFrame(
        {"stimulus": rng.integers(150, size=120).astype(str), "run": np.arange(120) // 15, "split": ""}
    )
    trials["repeated"] = trials["stimulus"].duplicated(keep=False)
    for fold in make_folds(trials, SplitParams(method=method, seed=seed))[1]:
        pictures = [set(trials["stimulus"][rows]) for rows in fold]
        assert sum(map(len, pictures)) == len(set().union(*pictures))
    assert pd.Series(inner_groups(trials)).groupby(trials["stimulus"]).nunique().eq(1).all()
    assert (trials["run"].to_numpy()[shuffled_within_runs(trials["run"], seed)] == trials["run"]).all()


def test_training_on_one_condition_and_testing_on_another():
    trials = pd.DataFrame({"stimulus": list("abcdabcd"), "run": "", "split": ["train"] * 4 + ["test"] * 4})
    with pytest.raises(InputError, match="share_pictures"):
        make_folds(trials, SplitParams())
    [fold] = make_folds(trials, SplitParams(share_pictures=True))[1]
    assert fold.train.tolist() == [0, 1, 2, 3] and fold.test.tolist() == [4, 5, 6, 7]


@pytest.mark.parametrize("settings", DECODERS, ids=lambda s: s["kind"])
def test_each_decoder_finds_the_signal_and_is_at_chance_when_shuffled(study, settings, tmp_path):
    recording, design, features = study(folds=3)
    found = evaluate(design, features, decoder(**settings, refits=3), {})
    assert found.metrics["pairwise"] > 0.85 and found.metrics["pairwise_shuffled"] == pytest.approx(0.5, abs=0.07)
    assert details(found.metrics)["p_value"]["value"] == 0.001 and len(found.trials) == 120
    found.decoder.save(tmp_path / "decoder")
    again = Decoder.load(tmp_path / "decoder").predict(recording.responses)
    assert pattern_r(again, features).mean() >= found.metrics["pattern_r_mean"] > 0.8


@pytest.mark.parametrize("settings", DECODERS[:3], ids=lambda s: s["kind"])
def test_test_trials_do_not_touch_the_fit(study, settings):
    _, design, features = study()
    fold, responses, other = design.folds[0], design.responses.copy(), features.copy()
    responses[fold.test], other[fold.test] = 99, -99
    both = [
        fit_decoder(d, f, fold, decoder(**settings), None)
        for d, f in [(design, features), (replace(design, responses=responses), other)]
    ]
    np.testing.assert_array_equal(*(fitted.predict(design.responses) for fitted in both))


def test_the_mean_control_is_exactly_at_chance_yet_correlates(study):
    _, design, features = study()
    metrics = evaluate(design, features, decoder(kind="mean"), {}).metrics
    assert metrics["pairwise"] == 0.5 and metrics["top_1"] == pytest.approx(1 / 20) and metrics["pattern_r_mean"] > 0.2
    assert pattern_r(features[:1], features[1:2])[0] == pytest.approx(np.corrcoef(features[:2])[0, 1], abs=1e-6)


def test_regions_and_the_p_value_from_refits(study):
    recording, design, features = study(folds=3)
    metrics = evaluate(design, features, decoder(kind="ridge", refits=19, by_region=True), recording.regions()).metrics
    regions = {entry["region"]: entry["pairwise"] for entry in metrics["details"] if entry["measure"] == "region"}
    assert regions["tuned"] > 0.9 and regions["silent"] < 0.6
    assert details(metrics)["p_value"] == {"measure": "p_value", "value": 0.05, "null": "refits", "permutations": 19}


def test_repeats_are_averaged_on_request(study):
    _, design, _ = study(method="repeated", average_repeats=True)
    rows, responses = design.tested(design.folds[0])
    assert rows.tolist() == list(range(20))
    np.testing.assert_allclose(responses, (design.responses[:20] + design.responses[100:]) / 2)
