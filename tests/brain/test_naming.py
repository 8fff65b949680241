import numpy as np
import pandas as pd
import pytest

from mindgloss.brain.decoders.params import LinearParams
from mindgloss.brain.design import Design
from mindgloss.brain.splits import SplitParams
from mindgloss.joint.naming import Namer, evaluate
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.zeroshot.model import ZeroShotModel
from tests.helpers import ORIGIN, details


class ByName(ZeroShotModel):
    width = 24

    def knows(self, nouns, lexicon):
        return [True] * len(nouns)

    def _prototypes(self, nouns, lexicon):
        return np.stack([lexicon.vectors.mean(" ".join(noun.lemmas)) for noun in nouns])[None]

    def scores(self, features, prototypes):
        return features @ prototypes.T


def test_nouns_that_were_never_shown_are_named(lexicon, rng, tmp_path):
    nouns = [noun for noun in lexicon.dictionary.nouns.values() if noun.topic == "animal"][::60][:120]
    model = ByName(None, [noun.wnid for noun in nouns[:10]], ORIGIN, lexicon.vectors.fingerprint, {})
    prototypes = model.prototypes(nouns, lexicon)[0]
    features = prototypes + 3 * rng.random(24, np.float32)  # pictures lie apart from the prototypes
    responses = (features @ rng.standard_normal((24, 80)) + rng.standard_normal((120, 80))).astype(np.float32)
    wnids = [noun.wnid for noun in nouns[:-5]] + [""] * 5
    trials = pd.DataFrame(
        {"trial": range(120), "stimulus": range(120), "wnid": wnids, "run": np.arange(120) % 4, "split": ""}
    )
    design = Design.of(responses, trials, SplitParams())
    metrics, table, _, namer = evaluate(model, lexicon, design, features, LinearParams(kind="ridge", refits=5))
    assert metrics["top_1"] > 0.9 and metrics["pairwise_shuffled"] == pytest.approx(0.5, abs=0.07)
    novel = details(metrics)["zero_shot"]
    assert len(table) == 115 and novel["trials"] == len(set(wnids[10:-5]) - set(ilsvrc_wnids())) < 105
    assert novel["pairwise"] > 0.9 and novel["pairwise_shuffled"] == pytest.approx(0.5, abs=0.07)
    control = evaluate(model, lexicon, design, features, LinearParams(kind="ridge", shuffle=True, refits=19)).metrics
    novel = details(control)["zero_shot"]
    assert novel["pairwise"] == pytest.approx(novel["pairwise_shuffled"], abs=0.01)
    namer.save(tmp_path / "namer")
    assert Namer.load(tmp_path / "namer").scores(responses[-5:], prototypes).argmax(1).tolist() == list(range(115, 120))
