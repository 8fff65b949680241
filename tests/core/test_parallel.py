import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mindgloss import evaluate_decoder, evaluate_encoder
from mindgloss.core.parallel import fit_each


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_small_fits_share_out_the_cores_and_keep_their_order():
    both_started = threading.Barrier(2, timeout=20)

    def fit(item):
        both_started.wait()
        return item, blas_threads()

    with threadpool_limits(2):
        assert fit_each(fit, range(4), "Fits", at_once=True) == [(item, {1}) for item in range(4)]
        assert blas_threads() == {2}


@pytest.mark.parametrize("evaluate", [evaluate_decoder, evaluate_encoder])
def test_the_null_is_the_same_on_one_core_and_on_several(evaluate, rng):
    features = rng.standard_normal((60, 4))
    responses = features @ rng.standard_normal((4, 20)) + rng.standard_normal((60, 20))
    nulls = []
    for cores in (1, 3):
        with threadpool_limits(cores):
            nulls.append(evaluate(responses, features, runs=[trial // 20 for trial in range(60)]).null)
    assert nulls[0].std() > 0 and nulls[0] == pytest.approx(nulls[1], abs=1e-5)
