import numpy as np
import pandas as pd
import pytest
import torch

from mindgloss.captioning.denoising import with_noise
from mindgloss.captioning.evaluation import evaluate
from mindgloss.captioning.fitting import fit_captioner
from mindgloss.captioning.judge import Judge
from mindgloss.captioning.models import Captioner
from mindgloss.captioning.networks import Guided, Nic
from mindgloss.captioning.params import ConsensusParams, NicParams
from mindgloss.captioning.search import beam_search, sample
from mindgloss.captioning.vocabulary import END, PAD
from tests.captioning.plain_search import plain_beam_search
from tests.helpers import details, feature_file

SMALL = {"dataset": "", "backbone": "", "hidden": 32, "lr": 0.01, "epochs": 25, "batch": 32, "min_count": 1}


def lively(kind, seed):
    torch.manual_seed(seed)
    network = kind(6, 12, 16, 0.0).eval()
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.6)
    return network


@pytest.mark.parametrize("kind", [Nic, Guided])
@pytest.mark.parametrize("beam", [1, 3, 5])
def test_batched_search_equals_the_plain_one(kind, beam):
    network, features = lively(kind, beam), torch.randn(20, 6)
    assert beam_search(network, features, beam, 8) == [plain_beam_search(network, f, beam, 8) for f in features]


def test_a_beam_that_never_ends_is_kept():
    network = lively(Nic, 0)
    network.out.bias.data[END] = -1e9
    assert [len(words) for words in beam_search(network, torch.randn(1, 6), 3, 7)[0]] == [7, 7, 7]


def test_a_pictures_samples_do_not_depend_on_the_others():
    network, features = lively(Guided, 0), torch.randn(4, 6)
    assert torch.equal(sample(network, features, 8, 6, 1.0)[2:3], sample(network, features[2:3], 8, 6, 1.0))


@pytest.mark.parametrize("kind", [Nic, Guided])
def test_the_loss_is_cross_entropy_per_word(kind):
    network, features = lively(kind, 0), torch.randn(3, 6)
    targets, losses = torch.tensor([[4, 5, 6, END], [7, END, PAD, PAD], [3, 2, END, PAD]]), []
    for feature, row in zip(features, targets, strict=True):
        state, last = network.start(feature[None]), torch.tensor([END])
        for word in row[row != PAD]:
            log_probs, state = network.step(last, state)
            losses.append(-log_probs[0, word])
            last = word[None]
    torch.testing.assert_close(network.loss(features, targets), torch.stack(losses).mean())


def test_consensus_picks_the_typical_caption():
    captions = ["a cat sleeps", "a brown dog runs", "a dog runs fast", "a brown dog runs fast", "two men talk"]
    assert Judge.of(captions, np.arange(5)).best(captions, np.full(5, 0.2), 1) == ["a brown dog runs fast"]


def test_the_noise_leaves_a_correlation_of_a_half():
    torch.manual_seed(0)
    clean = torch.rand(1, 20_000) * 3
    assert np.corrcoef(clean, with_noise(clean, 3**0.5))[0, 1] == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    "params",
    [
        NicParams(kind="nic", **SMALL),
        ConsensusParams(kind="consensus", components=8, samples=12, neighbours=3, **SMALL),
    ],
)
def test_learns_to_describe_and_beats_its_controls(params, tmp_path, rng):
    things, places = rng.integers(4, size=120), rng.integers(3, size=120)
    values = np.c_[np.eye(4)[things], np.eye(3)[places]] @ rng.standard_normal((7, 64)) + 0.1 * rng.random((120, 64))
    texts = [
        f"A {'dog cat bird horse'.split()[t]} in the {'snow park sea'.split()[p]}."
        for t, p in zip(things, places, strict=True)
    ]
    captions = pd.DataFrame(
        {"id": list(map(str, range(120))), "split": ["train"] * 90 + ["val"] * 15 + ["test"] * 15, "caption": texts}
    )
    features = feature_file(tmp_path / "f.parquet", captions["id"], values)
    fit_captioner(Captioner(**params.model_dump()), pd.concat([captions] * 2), features, tmp_path).save(
        tmp_path / "model"
    )
    metrics, table = evaluate(Captioner.load(tmp_path / "model"), captions, features)
    assert metrics["bleu_4"] > 0.9 and metrics["cider"] > 2 * metrics["cider_fixed_sentence"]
    assert metrics["cider_nearest_picture"] > 5 and details(metrics)["novel"]["value"] < 0.2
    assert table["captions"].map(len).eq(3).all()
