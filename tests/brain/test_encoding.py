import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nilearn import datasets, surface
from scipy.linalg import null_space, toeplitz
from scipy.signal import lfilter
from scipy.stats import multivariate_normal
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score, roc_auc_score

from benchmarks import joint
from mindgloss import VoxelEncoder, evaluate_encoder
from mindgloss.brain.encoders import evidence
from mindgloss.brain.encoding import Agreement
from mindgloss.brain.maps import write_maps
from mindgloss.core.ridge import RidgeSolver


def test_finds_the_tuned_voxels_and_their_layer(study, rng):
    data = study()
    data["features"] = {"other": rng.random((120, 9)), "feature": data["features"]}
    found = evaluate_encoder(**data)
    table, tuned = found.items, data["regions"] == "tuned"
    assert roc_auc_score(tuned, table["r"]) > 0.99 and (table["layer"][tuned] == "feature").all()
    assert table["significant"][tuned].all() and table["significant"][~tuned].mean() < 0.08
    assert table["scaled"].agg(["min", "max"]).tolist() == [0, 1] and found.metrics["r_mean_shuffled"] < 0.02


def test_neighbours_help_where_tuning_is_smooth(study, cube):
    data = study(tuned=216, noise=4, smooth=True, folds=3) | {"places": cube.voxels[list("ijk")]}
    alone, shared = (evaluate_encoder(**data, neighbours=n).metrics["r_mean"] for n in (0, 0.8))
    assert shared > alone + 0.05


def test_each_voxel_is_kernel_ridge_at_its_weights_and_penalty(rng):
    spaces, responses, _ = joint.simulated(*joint.KINDS["a space for each voxel"], trials=100, signal=1, seed=0)
    model = VoxelEncoder().fit({n: x[:100] for n, x in enumerate(spaces)}, responses[:100])
    predicted = model.predict({n: x[100:] for n, x in enumerate(spaces)})
    scaled = [space.scaled(x) for space, x in zip(model.fit_.spaces, spaces, strict=True)]
    for voxel in rng.choice(300, 5):
        kernel = sum(weight * x @ x[:100].T for weight, x in zip(model.fit_.weights[voxel], scaled, strict=True))
        mean = responses[:100, voxel].mean()
        theirs = KernelRidge(model.alpha_[voxel], kernel="precomputed").fit(kernel[:100], responses[:100, voxel] - mean)
        np.testing.assert_allclose(predicted[:, voxel], theirs.predict(kernel[100:]) + mean, atol=1e-3)


def test_the_evidence_is_the_gaussian_likelihood_with_memory_in_the_noise(rng, monkeypatch):
    monkeypatch.setattr(evidence, "NOISE_TO_SIGNAL", np.array([[2.0]]))
    runs, contrasts = np.zeros(30, int), null_space(np.ones((1, 30)))
    x, y = (contrasts @ rng.standard_normal((29, width)) for width in (5, 1))
    ours, theirs = [], []
    for memory in (0.0, 0.4, 0.8):
        solver = RidgeSolver(evidence.without_memory(x, runs, memory), [1.0])
        found = evidence.log_evidence(solver, evidence.without_memory(y, runs, memory), 29)
        ours.append(found[0] + evidence.log_determinant(runs, memory))
        noise = toeplitz(memory ** np.arange(30)) / (1 - memory**2)
        covariance, z = contrasts.T @ (noise + x @ x.T / 2) @ contrasts, contrasts.T @ y[:, 0]
        scale = z @ np.linalg.solve(covariance, z) / 29
        theirs.append(multivariate_normal(cov=scale * covariance).logpdf(z))
    np.testing.assert_allclose(np.diff(ours), np.diff(theirs), atol=1e-3)


@pytest.mark.parametrize("kind", joint.KINDS)
def test_the_joint_model_keeps_up_with_its_best_space(kind):
    spaces, responses, regions = joint.simulated(*joint.KINDS[kind], trials=150, signal=0.6, seed=1)
    gain = joint.held_out_r(spaces, responses, regions) - max(joint.held_out_r([x], responses, regions) for x in spaces)
    assert gain > (0.1 if kind.startswith(("a space", "all")) else -0.005)


def test_planted_unique_and_shared_variance_are_recovered(rng):
    planted = {"first": 0.25, "both": 0.15, "second": 0.05}
    sources = {name: rng.standard_normal((900, 5)) for name in planted}
    responses = rng.standard_normal((900, 40)) * 0.55**0.5
    for name, share in planted.items():
        tuning = rng.standard_normal((5, 40))
        responses += sources[name] @ tuning / np.linalg.norm(tuning, axis=0) * share**0.5
    spaces = {name: np.hstack([sources[name], sources["both"]]) for name in ("first", "second")}
    spaces["idle"] = rng.standard_normal((900, 30))
    [found, *_] = evaluate_encoder(responses, spaces, runs=np.arange(900) // 150).metrics["details"]
    assert found["unique"] == pytest.approx({"first": 0.25, "second": 0.05, "idle": 0}, abs=0.02)
    assert found["shared"] == pytest.approx({"first": 0.15, "second": 0.15, "idle": 0}, abs=0.02)


def test_pooled_scores_are_pearsons_and_scikit_learns(rng):
    predicted, measured = rng.random((2, 30, 1)) + 100
    pooled = Agreement(measured.mean(0))
    for rows in (slice(10), slice(10, None)):
        pooled.add(predicted[rows], measured[rows])
    assert pooled.r()[0] == pytest.approx(np.corrcoef(predicted.T, measured.T)[0, 1])
    assert pooled.r2()[0] == pytest.approx(r2_score(measured, predicted))


@pytest.mark.parametrize(("averaged", "expected"), [(False, 0.5**0.5), (True, 0.75**0.5)])
def test_a_good_model_reaches_the_ceiling_of_equal_signal_and_noise(rng, averaged, expected):
    stimuli, features = np.tile(np.arange(300), 3), rng.standard_normal((300, 1))
    responses = features[stimuli] / features.std() + rng.standard_normal((900, 50))
    split = {"method": "pictures", "folds": 2, "average_repeats": averaged}
    table = evaluate_encoder(responses, features[stimuli], stimuli, np.arange(900) // 300, split=split).items
    assert table[["ceiling", "r"]].mean().tolist() == pytest.approx([expected] * 2, abs=0.015)


def test_pure_noise_with_few_repeats_has_a_ceiling_near_zero(rng):
    stimuli = np.arange(140) % 128
    features, responses = rng.standard_normal((128, 3))[stimuli], rng.standard_normal((140, 2000))
    found = evaluate_encoder(responses, features, stimuli, np.arange(140) // 28)
    assert 0 <= found.metrics["details"][0]["ceiling"] < 0.1 and found.items["ceiling"].between(0, 1).all()


def test_maps_lie_in_the_inputs_space_and_use_the_persons_surfaces(cube, rng, tmp_path):
    average = datasets.fetch_surf_fsaverage("fsaverage5")
    for name in (f"{part}_{side}" for part in ("pial", "white", "infl") for side in ("left", "right")):
        cube.anatomy[f"{name}.gii"] = tmp_path / f"{name}.gii"
        surface.load_surf_mesh(average[name]).to_gifti(tmp_path / f"{name}.gii")
    table = pd.DataFrame({"r": rng.random(216), "significant": True})
    write_maps(table, cube, tmp_path)
    image = nib.load(tmp_path / "r.nii.gz")
    assert image.get_data_dtype() == np.float32 and image.affine.tolist() == cube.notes["affine"]
    np.testing.assert_allclose(image.get_fdata().ravel(), table["r"], atol=1e-6)
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["cortex.png", "slices.png"]


def test_slow_noise_in_one_run_does_not_push_r_below_zero(rng):
    """Each stretch's training mean is low where its test trials' mean is high."""
    noise = lfilter([1], [1, -0.9], rng.standard_normal((160, 80)), axis=0)
    found = evaluate_encoder(noise, rng.standard_normal((160, 10)))
    assert abs(found.metrics["r_mean"]) < 0.08
