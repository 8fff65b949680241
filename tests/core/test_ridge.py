import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

from mindgloss import Ridge
from mindgloss.core import arrays, decomposition, held_out
from mindgloss.core.ridge import RidgeSolver, relative_alphas

ALPHAS = [0.1, 3.0, 100.0]
CUDA = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"))


def problem(rng, samples, features, targets=6):
    x = rng.standard_normal((samples, features)) + 2
    noise = rng.standard_normal((samples, targets)) * np.geomspace(0.1, 30, targets)
    return x, x @ rng.standard_normal((features, targets)) + noise + 5


@given(st.integers(3, 30), st.integers(1, 30), st.floats(0.01, 100))
def test_equals_scikit_learn_at_a_fixed_penalty(samples, features, alpha):
    x, y = problem(np.random.default_rng(samples), samples, features)
    ours, theirs = Ridge(alpha).fit(x, y), linear_model.Ridge(alpha).fit(x, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-7)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6)
    np.testing.assert_allclose(ours.predict(x + 1), theirs.predict(x + 1), atol=1e-6)


@parametrize_with_checks([Ridge()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("device", [None, "cpu", CUDA])
@pytest.mark.parametrize("features", [3, 8, 60])
@pytest.mark.parametrize("bundle", [1, 16])
def test_held_out_groups_equal_refitting(rng, features, bundle, device, monkeypatch):
    monkeypatch.setattr(arrays, "BATCH", 4)
    monkeypatch.setattr(held_out, "BUNDLE", bundle)
    x, y = problem(rng, 30, features)
    groups = rng.integers(4, size=30)
    refits = [cross_val_predict(linear_model.Ridge(a), x, y, groups=groups, cv=LeaveOneGroupOut()) for a in ALPHAS]
    errors = ((np.array(refits) - y) ** 2).mean(1)
    solver = RidgeSolver(x, ALPHAS, groups, device)
    np.testing.assert_allclose(solver.fit(y).errors, errors.min(0), rtol=1e-6)
    np.testing.assert_array_equal(solver.fit(y).alphas, np.take(ALPHAS, errors.argmin(0)))
    choices = np.arange(6) % 3
    expected = y - np.array(refits)[choices, :, np.arange(6)].T
    np.testing.assert_allclose(solver.residuals(y, choices), expected, atol=1e-6)
    np.testing.assert_allclose(solver.weights(y, solver.fit(y).alphas), solver.fit(y).weights)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("features", [400, 900])
def test_large_groups_in_float32_equal_refitting(rng, features):
    x = (rng.standard_normal((600, features)) / np.arange(1, features + 1) ** 0.5).astype(np.float32)
    y, groups = rng.standard_normal((600, 3), np.float32), np.arange(600) // 300
    solver = RidgeSolver(x, relative_alphas(x), groups)
    for choice in (0, 7):
        theirs = linear_model.Ridge(solver.alphas[choice]).fit(x[:300].astype(float), y[:300]).predict(x[300:])
        np.testing.assert_allclose(solver.residuals(y, choice)[300:], y[300:] - theirs, atol=5e-3)


def test_long_groups_need_no_matrix_of_their_own_size(rng):
    solver = RidgeSolver(rng.standard_normal((3000, 5)), ALPHAS, np.arange(3000) % 3)
    assert [correction.matrices.shape for correction in solver._corrections] == [(3, 6, 6)] * 3


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("scale", [1e3, 1e7, 1e10])
def test_a_column_in_other_units_costs_the_others_nothing(rng, scale, dtype):
    x = rng.standard_normal((200, 6))
    y = x[:, :5].sum(1)
    x[:, 5] *= scale
    expected = linear_model.Ridge(1.0, solver="svd").fit(x, y).predict(x)
    np.testing.assert_allclose(Ridge(1.0).fit(x.astype(dtype), y).predict(x), expected, atol=1e-3)
    assert Ridge().fit(x.astype(dtype), y).score(x, y) > 0.999


@pytest.mark.parametrize("features", [8, 60])
def test_generalised_cross_validation_follows_its_formula(rng, features):
    x, y = problem(rng, 30, features)
    hat = linear_model.Ridge(3.0).fit(x, np.eye(30)).predict(x)
    expected = ((y - hat @ y) ** 2).mean(0) / (1 - np.trace(hat) / 30) ** 2
    np.testing.assert_allclose(RidgeSolver(x, [3.0]).fit(y).errors, expected, rtol=1e-6)


@pytest.mark.parametrize("exact_up_to", [0, 2048])
@pytest.mark.parametrize("width", [40, 400])
def test_float32_features_of_low_rank_are_stable(rng, width, exact_up_to, monkeypatch):
    monkeypatch.setattr(decomposition, "FLOAT64_UP_TO", exact_up_to)
    x = (rng.standard_normal((120, 3)) @ rng.standard_normal((3, width))).astype(np.float32)
    y = x[:, :5] + 0.1 * rng.standard_normal((120, 5), np.float32)
    model = Ridge(np.logspace(-8, 3, 12)).fit(x[:100], y[:100], groups=np.arange(100) % 5)
    assert np.abs(model.predict(x[100:]) - x[100:, :5]).max() < 0.15


@pytest.mark.parametrize(("alphas", "groups"), [(-1, None), ([], None), (1, [0, 1]), (1, [0] * 10)])
def test_bad_arguments_are_named(rng, alphas, groups):
    with pytest.raises(ValueError, match="alphas|groups"):
        Ridge(alphas).fit(*problem(rng, 10, 3), groups=groups)
