import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata
from sklearn.metrics import top_k_accuracy_score

from mindgloss.core.intervals import interval
from mindgloss.core.ranking import rank_truth, top_columns


@given(st.integers(0, 1000))
def test_ranks_with_ties_equal_scipys(seed):
    rng = np.random.default_rng(seed)
    scores, truth = rng.integers(4, size=(9, 7)).astype(float), rng.integers(7, size=9)
    np.testing.assert_array_equal(rank_truth(scores, truth).rank, rankdata(-scores, axis=1)[np.arange(9), truth])


def test_hits_equal_scikit_learns(rng):
    scores, truth = rng.random((200, 10)), np.arange(200) % 10
    assert rank_truth(scores, truth).hit(3).mean() == pytest.approx(top_k_accuracy_score(truth, scores, k=3))
    np.testing.assert_array_equal(top_columns(scores, 4), np.argsort(-scores)[:, :4])


def test_a_tie_is_no_free_hit():
    ranks = rank_truth(np.zeros((3, 20)), np.array([0, 5, 19]))
    assert ranks.hit(1).tolist() == [0.05] * 3 and ranks.hit(5).tolist() == [0.25] * 3
    assert ranks.pairwise.tolist() == [0.5] * 3


def test_nan_is_no_hit():
    with pytest.raises(FloatingPointError):
        rank_truth(np.full((1, 3), np.nan), np.array([0]))


def test_intervals_resample_whole_groups(rng):
    values = rng.standard_normal(400)
    low, high = interval(values.repeat(10), np.arange(400).repeat(10))
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)
