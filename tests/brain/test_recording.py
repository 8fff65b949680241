import json
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore

from mindgloss.brain import cleaning
from mindgloss.brain.recording import Recording, aligned, as_trained, read_matrix
from mindgloss.core.errors import InputError


def recording(responses, places=None, **trials):
    trials = pd.DataFrame({"stimulus": [f"s{n}" for n in range(len(responses))]} | trials)
    return Recording(responses, trials, pd.DataFrame({"roi": [""] * responses.shape[1]} | (places or {})))


def scanner_units(rng, trials=40, voxels=30):
    return np.linspace(500, 1500, voxels) + 10 * rng.standard_normal((trials, voxels))


@given(st.integers(0, 99), st.integers(1, 200), st.booleans())
def test_cleaning_equals_scipys_at_any_block_size(seed, block, scale):
    rng = np.random.default_rng(seed)
    responses, runs = scanner_units(rng, 24, 9), rng.permutation(np.arange(24) % 3)
    responses[:, 2], responses[10, 5] = 7, np.nan
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cleaning, "BLOCK", block)
        clean = recording(responses, run=runs).tidied(scale, re.compile("s1"))
    expected = np.delete(responses, [2, 5], 1)
    for run in range(3 if scale else 0):
        expected[runs == run] = zscore(expected[runs == run])
    assert clean.trials["trial"].tolist() == [1, *range(10, 20)]
    assert clean.voxels["voxel"].tolist() == [0, 1, 3, 4, 6, 7, 8]
    np.testing.assert_allclose(clean.responses, expected[clean.trials["trial"]], rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("scale", [False, True])
def test_cleaning_makes_one_copy(rng, monkeypatch, scale):
    monkeypatch.setattr(cleaning, "BLOCK", 2**14)
    raw = recording(rng.standard_normal((400, 5000), np.float32))
    tracemalloc.start()
    raw.tidied(scale)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.25 * raw.responses.nbytes


def test_nan_in_a_trial_that_is_left_out_costs_no_voxel(rng):
    responses = rng.standard_normal((5, 4))
    responses[1, :3] = np.nan
    clean = recording(responses, split=["train", "", "", "test", "test"]).tidied(True)
    assert clean.trials["trial"].tolist() == [0, 2, 3, 4] and clean.notes["trials_with_nan"] == 1
    np.testing.assert_allclose(clean.responses, zscore(responses[[0, 2, 3, 4]]), atol=1e-6)
    responses[1] = np.nan
    with pytest.raises(InputError, match="the trials 1 .* hold nothing but NaN"):
        recording(responses).tidied(False)


def test_marked_showings_keep_their_names(rng):
    names = ["rep_n01234567_1.jpg", "n01234567_1.jpg", "n01234567_2.jpg", "b.jpg"]
    trials = recording(rng.random((4, 2)), stimulus=names, repeated=False).tidied(False, re.compile("^n0")).trials
    assert trials["stimulus"].tolist() == names[:3] and trials["repeated"].tolist() == [True, True, False]
    assert set(trials["wnid"]) == {"n01234567"}


@pytest.mark.parametrize("scale", [False, True])
def test_new_responses_are_in_the_studys_units_or_refused(rng, scale):
    header = json.loads(json.dumps(recording(scanner_units(rng)).tidied(scale).columns()))
    raw = scanner_units(rng)
    right, wrong = (zscore(raw), raw) if scale else (raw, zscore(raw))
    assert (as_trained(right, header) == right).all()
    assert all(as_trained(trial, header).shape == (1, 30) for trial in [*right, right[:10].mean(0)])
    for responses in (wrong, wrong[0], right / 100, right[:1] * 100, np.vstack([right, wrong[:1]])):
        with pytest.raises(InputError, match="standard deviations from the study's mean"):
            as_trained(responses, header)


@given(st.integers(0, 99), st.integers(2, 30), st.integers(1, 30), st.booleans())
def test_a_studys_own_trials_always_fit(seed, trials, voxels, scale):
    own = recording(np.random.default_rng(seed).standard_cauchy((trials, voxels))).tidied(scale)
    header = own.columns()
    for responses in (own.responses, *own.responses):
        assert (as_trained(responses, header) == responses).all()


def test_a_header_of_format_1_and_a_file_of_one_trial(tmp_path):
    np.save(tmp_path / "one.npy", [5, np.nan, 7])
    assert as_trained(read_matrix(tmp_path / "one.npy"), {"voxels_read": 3, "voxels": [0, 2]}).tolist() == [[5, 7]]


def test_a_new_recording_is_scaled_as_the_study_was(rng):
    own, raw = recording(scanner_units(rng)).tidied(True), scanner_units(rng, 20)
    new = recording(raw, run=[1] * 10 + [2] * 10).tidied(False)
    np.testing.assert_allclose(aligned(new, own), np.vstack([zscore(raw[:10]), zscore(raw[10:])]), atol=1e-4)
    with pytest.raises(InputError, match="only 3 trials"):
        aligned(recording(raw[:3]).tidied(False), own)
    with pytest.raises(InputError, match="read with `scale`, but the study's were not"):
        aligned(own, new)


def test_voxels_are_matched_by_whatever_places_them(rng):
    values = rng.random((5, 4), np.float32)
    own = recording(values[:, :2], {"hemisphere": ["R", "L"], "vertex": [0, 1]}).tidied(False)
    new = recording(values, {"hemisphere": list("LLRR"), "vertex": [0, 1, 0, 1]}).tidied(False)
    assert (aligned(new, own) == values[:, [2, 1]]).all()
    unplaced = recording(values).tidied(False)
    with pytest.raises(InputError, match="placed by their order alone"):
        aligned(unplaced, own)
    with pytest.raises(InputError, match="have 4 voxels and the study has 2"):
        aligned(unplaced, recording(values[:, :2]).tidied(False))
