import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import KernelCenterer

from mindgloss.core.errors import InputError
from mindgloss.core.ranking import unit
from mindgloss.words.dictionary import Noun
from mindgloss.zeroshot.dem import Dem
from mindgloss.zeroshot.descriptions import dense_views
from mindgloss.zeroshot.estimator import ZeroShot
from mindgloss.zeroshot.evaluation import evaluate, per_class
from mindgloss.zeroshot.kernel import Kernel
from mindgloss.zeroshot.params import DemParams, KernelParams
from mindgloss.zeroshot.seen import SeenClasses
from tests.helpers import ORIGIN, cosines, details, feature_file

NAMES = {"backbone": "", "vectors": ""}
DEM = DemParams(kind="dem", encoder="simple_average", hidden=64, lr=0.01, epochs=30, seeds=2, **NAMES)
KERNEL = KernelParams(kind="kernel", sentences=[], classifier_weight=0, picture_weight=1, word_weight=3, **NAMES)
BIRD = "n01503061"


@pytest.fixture(scope="module")
def sets(lexicon, tmp_path_factory):
    """Pictures whose features follow their class's name."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("sets")
    birds = [n.wnid for n in lexicon.dictionary.nouns.values() if BIRD in lexicon.dictionary.ancestors(n)]
    leaves = rng.permutation([wnid for wnid in birds if wnid not in lexicon.dictionary.children]).tolist()
    mixing, made = rng.standard_normal((24, 40)), {}
    for name, wnids in {"seen": leaves[:200], "unseen": [BIRD, *leaves[200:229]]}.items():
        labels = np.repeat(wnids, 3).tolist()
        clean = np.stack([lexicon.vectors.mean(" ".join(n.lemmas)) for n in lexicon.dictionary.lookup(labels)]) @ mixing
        index = pd.DataFrame({"id": [f"{name}{n}" for n in range(len(labels))], "label": labels})
        values = (clean + 0.3 * rng.standard_normal(clean.shape)).clip(0)
        made[name] = index, feature_file(folder / f"{name}.parquet", index["id"], values), values
    return made


@pytest.fixture(scope="module")
def seen(sets):
    return SeenClasses.of(*sets["seen"][:2])


def test_class_means(sets, seen):
    index, _, values = sets["seen"]
    np.testing.assert_allclose(seen.means, pd.DataFrame(values).groupby(index["label"]).mean(), atol=1e-5)


@pytest.mark.parametrize(("kind", "params"), [(Dem, DEM), (Kernel, KERNEL)])
def test_unseen_classes_are_recognised_after_a_round_trip(kind, params, sets, seen, lexicon, tmp_path):
    ZeroShot(**params.model_dump()).fit_classes(seen, lexicon).save(tmp_path / "model")
    index, features, _ = sets["unseen"]
    model = ZeroShot.load(tmp_path / "model", lexicon)
    metrics, table, curve = model.evaluate(features, index.set_index("id")["label"])
    found = details(metrics)
    assert metrics["hit_at_1"] > 0.5 and metrics["chance_at_1"] == pytest.approx(1 / 30)
    assert found["hit_at_1"]["shuffled"] < 0.2 and found["hit_at_1"]["low"] <= metrics["hit_at_1"]
    assert found["seen_and_unseen_hit_at_1"]["value"] <= metrics["hit_at_1"] == (table["rank"] == 1).mean()
    assert found["test_set"]["ancestors_of_seen"] == 1
    assert found["without_ancestors_hit_at_1"]["chance"] == pytest.approx(1 / 29)
    assert found["coverage"]["name_words"] == 1 and curve["hit"].is_monotonic_increasing
    assert ("seeds_hit_at_1" in found) == (kind is Dem)


def test_kernel_equals_scikit_learns_and_scores_each_picture_alone(sets, seen, lexicon):
    model = Kernel.fit(KERNEL, seen, lexicon)[0]
    known, new = (
        lexicon.dictionary.lookup(model.seen),
        [*lexicon.dictionary.lookup([BIRD]), Noun("", ["owl"], "a bird")],
    )

    def kernel(nouns):
        return model.similarity(nouns, dense_views(nouns, lexicon, KERNEL), lexicon.dictionary)

    targets = unit(np.stack([model.view(seen.sample[seen.sample_class == c]).mean(0) for c in range(200)]))
    centre = KernelCenterer().fit(kernel(known))
    theirs = KernelRidge(KERNEL.penalty, kernel="precomputed").fit(
        centre.transform(kernel(known)), targets - targets.mean(0)
    )
    prototypes = model.prototypes(new, lexicon)[0]
    assert cosines(prototypes, theirs.predict(centre.transform(kernel(new)))).min() > 0.9999
    pictures = sets["unseen"][2]
    np.testing.assert_allclose(model.scores(pictures[:1], prototypes), model.scores(pictures, prototypes)[:1])


def test_faults_of_the_test_set_are_refused(sets, seen, lexicon, tmp_path):
    model, (index, features, values) = Kernel.fit(KERNEL, seen, lexicon)[0], sets["unseen"]
    with pytest.raises(InputError, match=f"both seen and unseen: {seen.wnids[0]}"):
        evaluate(model, lexicon, index.replace(BIRD, seen.wnids[0]), features)
    with pytest.raises(InputError, match="the model was made for"):
        evaluate(model, lexicon, index, feature_file(tmp_path / "f", index["id"], values, ORIGIN | {"weights": "1"}))


def test_per_picture_and_per_class():
    hits = np.array([1] * 9 + [0])
    assert hits.mean() == 0.9 and per_class(hits, np.array(list("AAAAAAAAAB"))).mean() == 0.5
