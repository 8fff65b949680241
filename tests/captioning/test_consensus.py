"""Each step of our captioner, against answers worked out the long way."""

import math
from collections import Counter

import numpy as np
import pytest
import torch

from mindgloss import Captioner
from mindgloss.captioning import consensus
from mindgloss.captioning.denoising import Denoiser
from mindgloss.captioning.judge import Judge
from mindgloss.captioning.nic import Standardiser
from mindgloss.captioning.retrieval import Neighbours

WIDTH = 400
VARIANCES = np.array([100.0, 20.0, 4.0, 1.0])
FLOOR = 0.1


@pytest.fixture(scope="module")
def denoiser():
    """Fitted to features with a mean of 5, whose principal components are the first four columns."""
    deviations = np.sqrt(np.r_[VARIANCES, np.full(WIDTH - 4, FLOOR)])
    features = 5 + deviations * np.random.default_rng(0).standard_normal((20_000, WIDTH))
    denoiser = Denoiser(WIDTH, 4)
    denoiser.fit(torch.tensor(features).float())
    return denoiser


@pytest.mark.parametrize("noise", [0.0, 0.5, 10.0])
def test_each_component_gets_its_wiener_gain(denoiser, noise):
    components = np.array([10.0, 5.0, 3.0, 2.0])
    outside = (FLOOR + noise) ** 0.5 * np.resize([1, -1], WIDTH - 4)
    found = denoiser(torch.tensor(5 + np.r_[components, outside]).float()[None])[0]
    expected = components * VARIANCES / (VARIANCES + noise) / VARIANCES**0.25
    expected /= np.sqrt(np.mean(expected**2))
    np.testing.assert_allclose(found.abs(), expected, rtol=0.06, atol=0.01)  # an axis has no sign


def test_a_decoders_shrinkage_is_undone(denoiser):
    offset = torch.zeros(1, WIDTH)
    offset[0, :4] = torch.tensor([10.0, -5.0, 3.0, 2.0])
    torch.testing.assert_close(*(denoiser(denoiser.mean + k * offset) for k in (1, 0.1)))


def test_a_constant_feature_counts_for_nothing():
    standardiser = Standardiser(2, enabled=True)
    standardiser.fit(torch.tensor([[1.0, 7.0], [5.0, 7.0]]))
    found = standardiser(torch.tensor([[5.0, 900.0]]))
    torch.testing.assert_close(found, torch.tensor([[2 / 2.1, 0]]))  # the floor is a tenth of 1


TRAINING = ["a dog runs", "a dog runs fast", "a cat sleeps", "a cat runs", "two men talk"]
CANDIDATES = ["a dog runs", "a dog and a dog runs fast", "a cat sleeps on a red mat", "a dog runs"]
BELIEF = np.array([0.0, 0.5, 0.2, 0.3])


def ngrams(caption, order):
    words = caption.split()
    return Counter(tuple(words[i : i + order]) for i in range(len(words) - order + 1))


def plain_cider(candidate, reference):
    total = 0.0
    for order in range(1, 5):
        ours, theirs = (
            {
                gram: count * math.log(5 / max(1, sum(gram in ngrams(t, order) for t in TRAINING)))
                for gram, count in ngrams(caption, order).items()
            }
            for caption in (candidate, reference)
        )
        if shared := sum(min(ours[g], theirs[g]) * theirs[g] for g in ours.keys() & theirs.keys()):
            total += shared / math.hypot(*ours.values()) / math.hypot(*theirs.values())
    return 2.5 * total * math.exp(-((len(candidate.split()) - len(reference.split())) ** 2) / 72)


def test_the_judge_expects_cider_against_the_other_candidates():
    expected = [
        sum(BELIEF[j] * plain_cider(caption, CANDIDATES[j]) for j in range(4) if j != i)
        for i, caption in enumerate(CANDIDATES)
    ]
    judge = Judge.of(TRAINING, np.arange(5))
    np.testing.assert_allclose(judge.expected(CANDIDATES, BELIEF), expected)
    assert judge.best(CANDIDATES, BELIEF, 3) == CANDIDATES[:3]  # the repeated one only once


def test_the_judge_adds_the_chance_that_a_reference_holds_each_word():
    judge = Judge.of(TRAINING, np.arange(5))
    precision = judge.expected(CANDIDATES, BELIEF, 2.0) - judge.expected(CANDIDATES, BELIEF)
    # Of the first caption's words, the others hold `a` for certain, and `dog` and `runs` at 0.8.
    assert precision[0] == pytest.approx(2 * (1 + 2 * (1 - 0.2**5)) / 3)
    # Of the third's seven words, they hold one `a` at 0.8 and a second at 0.5.
    assert precision[2] == pytest.approx(2 * (2 - 0.2**5 - 0.5**5) / 7)


def test_neighbours_share_a_topic_where_looks_mislead(rng):
    topic = np.arange(400) % 2
    pictures = np.float32(np.c_[topic - 0.5, rng.standard_normal((400, 8))])  # the topic is faint
    captions = [[["a dog runs", "two men talk"][t]] for t in topic[:300]]
    nearest = np.array(Neighbours.of(pictures[:300], captions).nearest(pictures[300:], 10))
    by_looks = np.argsort(-pictures[300:] @ pictures[:300].T)[:, :10]
    assert (topic[by_looks] == topic[300:, None]).mean() < 0.7
    assert (topic[nearest] == topic[300:, None]).all()


def test_within_a_topic_looks_decide_and_a_stray_caption_counts_against_a_picture(rng):
    topic = np.arange(200) % 2
    pictures = np.float32(np.c_[4 * topic - 2, rng.standard_normal((200, 8))])
    captions = [[["a dog runs", "two men talk"][t]] for t in topic]
    captions[0] = ["two men talk"]
    neighbours = Neighbours.of(pictures, captions)
    assert neighbours.nearest(pictures[1:20], 1) == [[row] for row in range(1, 20)]
    assert 0 not in neighbours.nearest(pictures[:1], 10)[0]


HUMAN = ["a dog runs in snow", "two men talk outside", "one cat sleeps here"]


def trained(**settings):
    """Thirty pictures of three kinds, each with its kind's caption twice."""
    kinds = np.arange(30) % 3
    features = np.eye(12)[kinds] + 0.05 * np.random.default_rng(0).random((30, 12))
    small = {"hidden": 8, "epochs": 1, "min_count": 1, "neighbours": 3, "samples": 4}
    return Captioner(**small | settings).fit(features, [[HUMAN[k]] * 2 for k in kinds]), features


def best_caption(monkeypatch, beams, samples, neighbour_weight):
    """What is chosen for a picture of a dog, if the network proposes these captions."""
    captioner, features = trained(neighbour_weight=neighbour_weight)
    drawn = torch.from_numpy(captioner.model_.vocabulary.encode(samples, 8))[None]
    monkeypatch.setattr(consensus, "sample", lambda *_: drawn)
    monkeypatch.setattr(captioner.model_, "search", lambda *_: [beams])
    return captioner.predict(features[:1])[0]


@pytest.mark.parametrize(("neighbour_weight", "winner"), [(0.8, HUMAN[0]), (0.2, HUMAN[1])])
def test_samples_and_neighbours_vote_and_beams_do_not(monkeypatch, neighbour_weight, winner):
    assert best_caption(monkeypatch, [HUMAN[2]] * 20, [HUMAN[1]] * 4, neighbour_weight) == winner


def test_a_beam_wins_if_it_agrees_best_with_the_samples(monkeypatch):
    samples = ["two men talk here", "one men talk outside", "two men sleeps outside"]
    assert best_caption(monkeypatch, [HUMAN[2], HUMAN[1]], samples, 0.0) == HUMAN[1]


def test_training_adds_noise_to_the_features():
    quiet, again, noisy = (trained(noise=level)[0].history_[0]["loss"] for level in (0, 0, 30))
    assert quiet == again != noisy
