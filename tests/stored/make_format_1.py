"""Made the folder format_1, with commit fb4da4c's code. It runs with that code alone:

cd CHECKOUT_OF_fb4da4c && PYTHONPATH=. python PATH_TO/make_format_1.py
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from mindgloss.caption.fitting import fit_captioner
from mindgloss.caption.params import ConsensusParams, NicParams

from mindgloss.core import devices
from mindgloss.core.features import feature_table, write_features
from mindgloss.core.tables import write_table
from mindgloss.words.candidates import defined_noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.tokens import tokenize
from mindgloss.words.vectors import WordVectors
from mindgloss.words.wordnet import read_wordnet
from mindgloss.zeroshot.dem import Dem
from mindgloss.zeroshot.kernel import Kernel
from mindgloss.zeroshot.params import DemParams, KernelParams
from mindgloss.zeroshot.seen import SeenClasses

SEEN = ["n01440764", "n01443537", "n01514668", "n02084071", "n02363005", "n02444819"]
WNIDS, DEFINED = ["n01621127", "n02121620", "n02363005"], "pond fish: a small freshwater fish"
ANIMALS, PLACES = ["tench", "goldfish", "cock", "dog", "beaver", "otter"], ["snow", "park"]

devices.has_bfloat16 = lambda device: False  # so that any machine gives the same answers
out, work = Path(__file__).parent / "format_1", Path(tempfile.mkdtemp())
rng = np.random.default_rng(0)
ids, animal, place = [f"{n}.jpg" for n in range(60)], np.arange(60) % 6, np.arange(60) // 6 % 2
values = np.float32(np.c_[np.eye(6)[animal], np.eye(2)[place]] @ rng.random((8, 16)))
values += 0.05 * rng.random(values.shape)
features = out / "features.parquet"
origin = {"name": "made up", "weights": "0" * 64, "preprocessing": None}
write_features([feature_table(ids, {"feature": values})], features, origin)
expected = {"first_row": values[0].tolist(), "among": [*WNIDS, DEFINED]}

write_table(read_wordnet(), work / "wordnet.parquet")
lexicon = Lexicon(work / "wordnet.parquet", out / "vectors")
nouns = lexicon.dictionary.lookup(SEEN + WNIDS)
words = sorted({word for n in nouns for word in tokenize(f"{' '.join(n.lemmas)} {n.definition}")})
WordVectors(words, rng.standard_normal((len(words), 4), np.float32)).save(out / "vectors")
seen = SeenClasses.of(pd.DataFrame({"id": ids, "label": np.array(SEEN)[animal]}), features)
seen.save(out / "classes")
names = {"backbone": "made_up", "vectors": "random"}
pictures_only = {"classifier_weight": 0, "picture_weight": 1}
for kind, params in {
    Kernel: KernelParams(kind="kernel", sentences=[], power=0.65, **pictures_only, **names),
    Dem: DemParams(kind="dem", encoder="attention", hidden=8, inner=4, lr=0.02, seeds=2, **names),
}.items():
    model = kind.fit(params, seen, lexicon)[0]
    model.save(out / params.kind)
    prototypes = model.prototypes([*nouns[6:], defined_noun(DEFINED)], lexicon)[0]
    expected[params.kind] = model.scores(values[:3], prototypes).tolist()

texts = [f"A {ANIMALS[a]} in the {PLACES[p]}." for a, p in zip(animal, place, strict=True)]
captions = pd.DataFrame({"id": ids, "split": ["train"] * 48 + ["val"] * 12, "caption": texts})
small = {"dataset": "made_up", "backbone": "made_up", "hidden": 12, "lr": 0.03, "batch": 8}
for params in (
    NicParams(kind="nic", **small),
    ConsensusParams(kind="consensus", components=8, samples=12, neighbours=3, **small),
):
    captioner = fit_captioner(params, captions, features, work)[0]
    captioner.save(out / params.kind)
    expected[params.kind] = captioner.caption(values[48:])
(out / "expected.json").write_text(json.dumps(expected) + "\n")
