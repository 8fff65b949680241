"""Each step of our zero-shot model, against answers worked out the long way."""

import zlib

import numpy as np
import pandas as pd
import pytest
import timm
import torch

from mindgloss import ZeroShot
from mindgloss.core.errors import InputError
from mindgloss.vision.features import named_backbone
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.words.dictionary import Noun
from mindgloss.words.vectors import WordVectors
from mindgloss.zeroshot import descriptions
from mindgloss.zeroshot.descriptions import TEXTS, dense_views, name_vectors
from mindgloss.zeroshot.kernel import class_targets
from mindgloss.zeroshot.seen import SeenClasses
from tests.helpers import ORIGIN, cosines

SEEN = ["n01440764", "n01443537", "n02363005", "n02444819", "n02084071", "n01514668"]
OWL, BEAVER = "n01621127", "n02363005"
WEIGHTS = {"definition": 1.5, "name": 0.4, "family": 2.0}
SENTENCES = [{"encoder": "any", "text": text, "weight": weight} for text, weight in WEIGHTS.items()]
NETWORK = "test_resnet.r160_in1k"


def scrambled(texts, encoder="", cache=None):
    """A sentence encoder that gives each text a random vector of its own."""
    generators = [np.random.default_rng(zlib.crc32(text.encode())) for text in texts]
    return np.float32([generator.standard_normal(16) + 1 for generator in generators])


@pytest.fixture(autouse=True)
def no_sentence_encoder(monkeypatch):
    monkeypatch.setattr(descriptions, "embed", scrambled)


def direction(vector):
    return vector / np.linalg.norm(vector, axis=-1, keepdims=True)


def pictures_of(wnids, width=8, origin=ORIGIN):
    """Three pictures of each class, in the classes' order."""
    frame = pd.DataFrame(np.random.default_rng(0).gamma(1, size=(3 * len(wnids), width)))
    frame.attrs["origin"] = origin
    index = pd.DataFrame({"id": frame.index, "label": np.repeat(sorted(wnids), 3)})
    return SeenClasses.of(index, frame.astype(np.float32))


def fitted(lexicon, pictures, **settings):
    return ZeroShot(**{"sentences": SENTENCES} | settings).fit_classes(pictures, lexicon).model_


def test_the_three_texts(lexicon):
    noun = lexicon.dictionary.nouns[BEAVER]
    texts = {name: write(noun, lexicon.dictionary) for name, write in TEXTS.items()}
    assert texts == {
        "definition": f"beaver: {noun.definition}",
        "name": "a photo of a beaver, a kind of rodent",
        "family": f"beaver (rodent, placental, mammal): {noun.definition}; such as Old World beaver, New World beaver",
    }


def test_a_name_is_the_mean_direction_of_its_words_from_the_common_centre():
    vectors = WordVectors(["sea", "lion", "the"], np.float32([[11, 1], [1, 3], [-9, -1]]))
    found = name_vectors([Noun("", ["sea lion"], ""), Noun("", ["zzz"], "")], vectors)
    np.testing.assert_allclose(found, [[0.5**0.5, 0.5**0.5], [0, 0]], atol=1e-6)


def test_the_kernel_compares_the_joined_views(lexicon):
    dictionary = lexicon.dictionary
    model = fitted(lexicon, pictures_of(SEEN), word_weight=0.7, ancestor_weight=1.2, sharpness=2)
    seen = dictionary.lookup(model.seen)
    new = [dictionary.nouns[OWL], Noun("", ["owl"], "a bird"), Noun("", ["zzq"], "a bird")]
    family = sorted({wnid for n in [*seen, new[0]] for wnid in [n.wnid, *dictionary.ancestors(n)]})

    def joined(noun):
        lineage = np.isin(family, [noun.wnid, *dictionary.ancestors(noun)])
        parts = [1.2**0.5 * direction(1.0 * lineage) if noun.wnid else np.zeros(len(family))]
        for text, weight in WEIGHTS.items():
            own, *others = scrambled([TEXTS[text](each, dictionary) for each in [noun, *seen]])
            parts.append(weight**0.5 * direction(own - np.mean(others, 0)))
        own, *others = name_vectors([noun, *seen], lexicon.vectors)
        parts.append(0.7**0.5 * direction(own - np.mean(others, 0)) * (noun.name != "zzq"))
        return direction(np.concatenate(parts))

    expected = np.exp([[2 * (joined(a) @ joined(b) - 1) for b in seen] for a in new])
    found = model.similarity(new, dense_views(new, lexicon, model.params), dictionary)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_a_score_is_the_cosine_of_powered_and_centred_features(lexicon, rng):
    pictures = pictures_of(SEEN)
    model = fitted(lexicon, pictures, power=0.5, seen_scale=0.6)
    prototypes = model.prototypes(lexicon.dictionary.lookup([OWL, BEAVER]), lexicon)[0]
    features = rng.standard_normal((4, 8))
    centred = np.sign(features) * np.abs(features) ** 0.5 - np.sqrt(pictures.sample).mean(0)
    expected = cosines(centred[:, None], prototypes) * [1, 0.6]  # the beaver was seen
    np.testing.assert_allclose(model.scores(features, prototypes), expected, atol=1e-5)


@pytest.fixture(scope="module")
def network():
    """A network's origin, and its classifier's weights less their mean, of length 1."""
    origin = named_backbone(NETWORK, weights="random").origin()
    torch.manual_seed(0)
    weights = timm.create_model(NETWORK).fc.weight.detach().numpy()
    return origin, direction(weights - weights.mean(0))


def test_targets_mix_the_classifiers_weights_with_the_pictures(lexicon, network):
    origin, weights = network
    pictures = pictures_of(["n01440764", OWL], weights.shape[1], origin)  # only the first is ILSVRC's
    params = ZeroShot(classifier_weight=2, picture_weight=0.5, power=1)._params(origin)
    centre = pictures.sample.mean(0)
    tench, owl = direction(direction(pictures.sample - centre).reshape(2, 3, -1).mean(1))
    targets = class_targets(pictures, centre, params)
    assert list(targets) == [*ilsvrc_wnids(), OWL]
    np.testing.assert_allclose(targets["n01440764"], direction(2 * weights[0] + tench / 2), atol=1e-5)
    np.testing.assert_allclose(targets[OWL], owl, atol=1e-5)
    assert cosines([targets[wnid] for wnid in ilsvrc_wnids()[1:]], weights[1:]).min() > 0.99999


def test_the_classifier_alone_teaches_classes_of_which_no_picture_was_given(lexicon, network):
    origin, weights = network
    model = fitted(lexicon, pictures_of([OWL], weights.shape[1], origin), picture_weight=0)
    prototypes = model.prototypes(lexicon.dictionary.lookup(ilsvrc_wnids()[::50]), lexicon)[0]
    assert (prototypes @ weights.T).argmax(1).tolist() == list(range(0, 1000, 50))
    with pytest.raises(InputError, match="features: has 8 columns, but test_resnet"):
        fitted(lexicon, pictures_of([OWL], 8, origin))
