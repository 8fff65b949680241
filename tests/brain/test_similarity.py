import numpy as np
import pandas as pd
import pytest
import rsatoolbox
from scipy.stats import zscore

from mindgloss import evaluate_similarity
from mindgloss.brain.similarity import ceiling_between_people


def their_distances(patterns):
    return rsatoolbox.rdm.calc_rdm(rsatoolbox.data.Dataset(zscore(patterns)), "correlation").dissimilarities[0]


def test_distances_and_rho_equal_rsatoolboxs_on_pairs_from_different_runs(rng):
    features, runs = rng.standard_normal((60, 10)), np.arange(60) // 15
    responses = features @ rng.standard_normal((10, 80)) / 3 + rng.standard_normal((60, 80))
    responses = (pd.DataFrame(responses) - pd.DataFrame(responses).groupby(runs).transform("mean")).to_numpy()
    found = evaluate_similarity(responses, features, [f"s{n:02d}" for n in range(60)], runs)
    apart = (runs[:, None] != runs)[np.triu_indices(60, 1)]
    brain, model = (np.where(apart, their_distances(rows), np.nan) for rows in (responses, features))
    np.testing.assert_allclose(found.distances["all"], brain[apart], atol=1e-5)
    theirs = rsatoolbox.rdm.compare(rsatoolbox.rdm.RDMs(brain[None]), rsatoolbox.rdm.RDMs(model[None]), "spearman")
    assert found.metrics["rho"] == pytest.approx(theirs.item(), abs=1e-4) and found.metrics["p"] == 0.01
    assert found.items["rho"].mean() == pytest.approx(found.metrics["rho"])


def test_the_ceiling_between_people_equals_rsatoolboxs(rng):
    distances = rng.random(190) + rng.random((5, 190))
    rdms = rsatoolbox.rdm.RDMs(distances)
    theirs = rsatoolbox.inference.boot_noise_ceiling(rdms, method="spearman")
    assert ceiling_between_people(distances) == pytest.approx(theirs, abs=1e-3)


def test_regions_and_spaces_are_told_apart(study, rng):
    data = study()
    spaces = {"idle": rng.random((120, 30)), "last": data["features"]}
    found = evaluate_similarity(data["responses"], spaces, data["stimuli"], data["runs"], data["regions"])
    rho = {(entry["region"], entry["layer"]): entry["value"] for entry in found.metrics["details"]}
    assert rho["tuned", "last"] > 0.7 and abs(rho["tuned", "idle"]) < 0.06 and abs(rho["silent", "last"]) < 0.06
    assert found.metrics["details"][0]["ceiling"] is None  # a fifth of the stimuli are repeated


def test_the_true_model_reaches_the_ceiling_from_repeats(rng):
    patterns, stimuli = rng.standard_normal((50, 200)), np.concatenate([rng.permutation(50) for _ in range(6)])
    responses = patterns[stimuli] + 1.5 * rng.standard_normal((300, 200))
    metrics = evaluate_similarity(responses, patterns[stimuli], stimuli, np.arange(300) // 50).metrics
    assert 0.5 < metrics["rho"] == pytest.approx(metrics["details"][0]["ceiling"], abs=0.08)
