"""Caption scores against pycocoevalcap; training and beam search against plain loops."""

import numpy as np
import torch
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from benchmarks.timing import show, timed
from mindgloss.captioning.networks import Nic
from mindgloss.captioning.scores import score_captions
from mindgloss.captioning.search import beam_search
from mindgloss.captioning.vocabulary import END, PAD
from mindgloss.core.schedule import Schedule
from mindgloss.core.training import train
from tests.captioning.plain_search import plain_beam_search

WORDS = 3000
rng = np.random.default_rng(0)


def caption():
    return " ".join(f"w{n % WORDS}" for n in rng.zipf(1.3, 6 + int(rng.gamma(2, 2.5)))).capitalize() + "."


def coco_scores(results, references):
    sides = (references, [[result] for result in results])
    tokens = [PTBTokenizer().tokenize({n: [{"caption": c} for c in group] for n, group in enumerate(s)}) for s in sides]
    Bleu().compute_score(*tokens, verbose=0), Rouge().compute_score(*tokens)
    return Cider().compute_score(*tokens)[0]


def scoring():
    results, references = [caption() for _ in range(1000)], [[caption() for _ in range(5)] for _ in range(1000)]
    (ours, (scores, _)), (theirs, cider) = (
        timed(lambda f=f: f(results, references)) for f in (score_captions, coco_scores)
    )
    show("Caption scores", ours, "pycocoevalcap", theirs, f"CIDEr differs by {abs(scores['cider'] - cider):.0e}")


def training():
    network, features = Nic(2048, WORDS, 512, 0.0), torch.randn(2560, 2048)
    lengths = torch.from_numpy(7 + rng.gamma(2, 2.5, (2560, 1))).long().clamp(max=30)
    targets = torch.randint(2, WORDS, (2560, 30)).masked_fill(torch.arange(30) >= lengths, PAD)

    def padded(rows):
        words = targets[rows, : lengths[rows].max()]
        inputs = torch.nn.functional.pad(words[:, :-1].clamp(min=END), (1, 0))
        logits = network.out(network.read(inputs, network.start(features[rows]))[0])
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), words.flatten())

    schedule = Schedule(epochs=1, batch=128)
    ours = timed(
        lambda: train(network, lambda rows: network.loss(features[rows], targets[rows]), 2560, schedule, mixed=True), 2
    )
    show(
        "Captioner training", ours[0], "a padded float32 loop", timed(lambda: train(network, padded, 2560, schedule))[0]
    )


def search():
    network, features = Nic(2048, WORDS, 512, 0.0).eval(), torch.randn(128, 2048)
    ours, found = timed(lambda: beam_search(network, features, 3, 12), 2)
    theirs, plain = timed(lambda: [plain_beam_search(network, feature, 3, 12) for feature in features])
    same = sum(a == b for a, b in zip(found, plain, strict=True))
    show("Beam search", ours, "a one-picture search", theirs, f"{same} of {len(plain)} equal")


scoring()
training()
search()
