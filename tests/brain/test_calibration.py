"""Noise stays noise. These are small seeded versions of `python -m benchmarks.calibration`."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest, sem
from scipy.stats import t as student

from benchmarks.calibration import covered, scores
from benchmarks.simulated import PLANS, Plan, recording
from mindgloss import evaluate_decoder, evaluate_encoder
from mindgloss.brain.inference import clustered_margin, wilson
from tests.helpers import details


def test_noise_gives_few_findings_and_intervals_that_cover_chance():
    noise = pd.DataFrame([scores(plan, seed, 0.0, "ridge") for plan in PLANS.values() for seed in range(5)])
    assert (noise["p"] <= 0.05).mean() <= 0.1 and (noise["r_p"] <= 0.05).mean() <= 0.1
    assert covered(noise, "pairwise", 0.5) >= 0.9 and covered(noise, "r_mean", 0) >= 0.9
    assert (noise["significant"] > 0).mean() <= 0.1


@pytest.mark.parametrize("design", ["one run", "session offsets", "drifting film"])
def test_slow_noise_is_not_decoded(design):
    found = [evaluate_decoder(**recording(PLANS[design], seed), refits=0) for seed in range(10)]
    assert np.mean([each.metrics["pairwise"] for each in found]) == pytest.approx(0.5, abs=0.04)


def test_a_signal_is_found_and_its_interval_holds_the_true_score():
    table = pd.DataFrame([scores(PLANS["independent trials"], seed, 0.4, "ridge") for seed in range(12)])
    assert (table["p"] == 0.05).all() and (table["significant"] > 0.3).all()
    assert covered(table, "pairwise", table["pairwise"].mean()) > 0.9 and table["pairwise_low"].min() > 0.7
    assert covered(table, "r_mean", table["r_mean"].mean()) > 0.9 and table["r_mean_low"].min() > 0.1


def test_a_leaky_split_is_labelled_and_its_null_has_the_same_leak():
    arguments = recording(Plan(1, 96, "blocked", memory=0.9), 0) | {"split": "pictures"}
    metrics = evaluate_decoder(**arguments, kind="ridge", refits=19).metrics
    assert details(metrics)["split"]["leaks"]
    assert metrics["pairwise"] > 0.7 and metrics["pairwise_shuffled"] > 0.7 and metrics["p"] > 0.05


@pytest.mark.parametrize(("evaluate", "score"), [(evaluate_decoder, "pairwise"), (evaluate_encoder, "r_mean")])
def test_a_design_too_small_to_test_gets_no_p_and_the_reason(evaluate, score):
    metrics = evaluate(**recording(Plan(2, 4), 0, signal=3)).metrics
    assert metrics["p"] is None and metrics[f"{score}_low"] is None
    assert "too small" in metrics["reason"] and "15 other orders" in metrics["reason"]


def test_the_intervals_formulas(rng):
    expected = binomtest(45, 50).proportion_ci(method="wilson")
    assert wilson(0.9, 1.959964**2 / 50) == pytest.approx(tuple(expected))
    values = rng.random((8, 5))
    margin = clustered_margin(values.ravel(), np.arange(8).repeat(5))
    assert margin == pytest.approx(student.ppf(0.975, 7) * sem(values.mean(1)))
