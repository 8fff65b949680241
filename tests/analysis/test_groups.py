import numpy as np
import pandas as pd
import pytest
from scipy.stats import permutation_test, ttest_1samp, ttest_rel

from benchmarks import calibration_groups
from benchmarks.simulated import PLANS, recording
from mindgloss import evaluate_decoder
from mindgloss.analysis.ceilings import encoding_ceilings
from mindgloss.analysis.group_maps import group_voxels
from mindgloss.analysis.groups import score_group
from mindgloss.analysis.paired import holm, over_items
from mindgloss.analysis.people import sign_flip_p
from mindgloss.analysis.tidy import tidy
from mindgloss.brain.evaluation import design_and_spaces
from mindgloss.core.errors import InputError
from tests.helpers import details

PLAN = PLANS["independent trials"]


def test_flipping_signs_equals_scipy(rng):
    effects = rng.standard_normal(8) + 0.5
    theirs = permutation_test([effects], np.mean, permutation_type="samples", alternative="greater")
    assert sign_flip_p(effects[:, None])[0] == pytest.approx(theirs.pvalue)


@pytest.mark.parametrize(("count", "p"), [(2, 0.25), (6, 1 / 64)])
def test_people_are_the_unit_and_few_are_called_few(count, p):
    people = {f"p{n}": evaluate_decoder(**recording(PLAN, 0, 0.3, n), kind="ridge", refits=19) for n in range(count)}
    group = score_group(*({name: getattr(own, part) for name, own in people.items()} for part in ("metrics", "null")))
    scores = [own.metrics["pairwise"] for own in people.values()]
    interval = ttest_1samp(scores, 0.5).confidence_interval()
    assert (group["pairwise_low"], group["pairwise_high"]) == pytest.approx(np.clip(interval, 0, 1))
    assert group["pairwise"] == pytest.approx(np.mean(scores)) and group["top_1_chance"] == pytest.approx(1 / 24)
    assert (group["people"], group["p"]) == (count, p) and group["p_in_these_people"] < 0.01
    assert ("caution" in details(group)) == (count == 2)
    assert tidy(group).set_index("measure").loc["pairwise", ["chance", "p"]].tolist() == [0.5, p]


@pytest.mark.parametrize(("people", "test"), [(3, "in these people"), (12, "over people")])
def test_a_group_map_finds_the_planted_voxels_and_few_others(rng, people, test):
    maps = 0.1 * rng.standard_normal((people, 20, 500)) - 0.05
    maps[:, 0, :50] += 0.35
    table, used = group_voxels(maps[:, 0], maps[:, 1:], 0.05)
    assert table["significant"][:50].mean() > 0.95 and table["significant"][50:].sum() <= 6 and test in used


def test_other_people_bound_the_ceiling_from_below(rng):
    content, runs = rng.standard_normal((300, 4)), np.arange(300) // 50
    designs = []
    for order in (rng.permutation(300) for _ in range(3)):
        tuning = rng.standard_normal((4, 100))
        responses = content[order] @ (tuning / np.linalg.norm(tuning, axis=0)) + rng.standard_normal((300, 100))
        designs.append(design_and_spaces(responses, content[order], order, runs, None)[0])
    assert 0.63 < encoding_ceilings(designs, [np.full(100, "", object)] * 3)["all"] < 0.5**0.5


def test_pictures_are_compared_as_by_a_paired_t_test(rng):
    first, second = (pd.DataFrame({"id": range(40), "value": rng.random(40) + shift}) for shift in (0.1, 0))
    found, theirs = over_items(first, second[::-1]), ttest_rel(first["value"], second["value"])
    assert (found.p, found.low, found.high) == pytest.approx((theirs.pvalue, *theirs.confidence_interval()))
    assert "only the 30 pictures" in over_items(first, second[10:]).note
    with pytest.raises(InputError, match="cannot be paired"):
        over_items(first[:20], second[20:])


def test_holms_correction():
    corrected = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    np.testing.assert_allclose(corrected, [0.09, np.nan, 0.04, 0.09, 0.6])


def test_noise_gives_few_findings():
    """A small seeded version of `python -m benchmarks.calibration_groups`."""
    plans = [PLANS[name] for name in calibration_groups.DESIGNS]
    noise = pd.DataFrame([calibration_groups.scores(plan, seed, 0.0) for plan in plans for seed in range(2)])
    assert (noise.filter(regex=" p$") <= 0.05).mean(axis=None) <= 0.1
    assert noise.filter(like="voxel").mean(axis=None) <= 0.11
    assert ((noise["rho low"] < 0) & (noise["rho high"] > 0)).mean() > 0.85
