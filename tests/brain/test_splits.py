"""Folds and nulls: what is kept apart, and what is kept in order."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.simulated import autocorrelated
from mindgloss.brain.design import Design
from mindgloss.brain.runs import circular_shifts, inner_groups, noise_gap, rows_of_each
from mindgloss.brain.splits import SplitParams, make_folds
from mindgloss.core.errors import InputError


def trials_of(stimuli, runs="", split=""):
    trials = pd.DataFrame({"stimulus": np.asarray(stimuli).astype(str), "run": runs, "split": split})
    return trials.assign(repeated=trials["stimulus"].duplicated(keep=False))


@given(st.integers(0, 99), st.sampled_from(["runs", "stretches", "crossed", "pictures", "paper", "repeated"]))
def test_no_stimulus_is_on_two_sides(seed, method):
    stimuli, runs = np.random.default_rng(seed).integers(150, size=120), np.arange(120) // 15
    for fold in make_folds(trials_of(stimuli, runs), SplitParams(method=method, seed=seed))[1]:
        sides = [set(stimuli[rows]) for rows in fold]
        assert sum(map(len, sides)) == len(set().union(*sides))
    assert pd.Series(inner_groups(runs, stimuli)).groupby(stimuli).nunique().eq(1).all()


def test_one_run_is_split_into_stretches_with_a_gap_as_long_as_the_noise_lasts(rng):
    responses = autocorrelated(rng, 0.8, (400, 50))
    gap = noise_gap(responses)
    assert 0.02 < 0.8**gap < 0.12
    design = Design.of(responses, trials_of(range(400)), SplitParams())
    assert design.method == "stretches"
    for fold in design.folds:
        assert np.ptp(fold.test) == len(fold.test) - 1
        assert np.abs(fold.train[:, None] - fold.test).min() == gap + 1


def test_where_every_run_shows_every_stimulus_both_are_held_out():
    runs = np.arange(90) // 30
    method, folds = make_folds(trials_of(np.arange(90) % 30, runs), SplitParams())
    assert method == "crossed"
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(90))
    assert not any(set(runs[fold.test]) & set(runs[fold.train]) for fold in folds)


def test_training_on_one_condition_and_testing_on_another():
    trials = trials_of(list("abcdabcd"), split=["train"] * 4 + ["test"] * 4)
    with pytest.raises(InputError, match="share_pictures"):
        make_folds(trials, SplitParams())
    [fold] = make_folds(trials, SplitParams(share_pictures=True))[1]
    assert fold.train.tolist() == [0, 1, 2, 3] and fold.test.tolist() == [4, 5, 6, 7]


@given(st.lists(st.integers(1, 6), min_size=1, max_size=4), st.integers(0, 99))
def test_a_null_order_rotates_each_run_and_none_comes_twice(sizes, seed):
    runs = rows_of_each(np.arange(len(sizes)).repeat(sizes))
    orders = circular_shifts(runs, sum(sizes), 19, seed)
    assert len({tuple(order) for order in [np.arange(sum(sizes)), *orders]}) == min(20, np.prod(sizes))
    for order in orders:
        for rows in runs:
            assert order[rows].tolist() == np.roll(rows, rows[0] - order[rows[0]]).tolist()


def test_repeats_are_averaged_on_request(rng):
    split = SplitParams(method="repeated", average_repeats=True)
    design = Design.of(rng.random((120, 5)), trials_of(np.arange(120) % 100), split)
    rows, responses = design.tested(design.folds[0])
    assert rows.tolist() == list(range(20))
    np.testing.assert_allclose(responses, (design.responses[:20] + design.responses[100:]) / 2)
