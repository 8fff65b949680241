"""Where our zero-shot model's gain comes from: python benchmarks/ablation.py STUDY, after `dvc repro` there.

Each row adds one thing to the row before; the interval of its gain resamples classes, paired.
"""

import sys
from pathlib import Path

from mindgloss import Study
from mindgloss.core.intervals import interval
from mindgloss.core.tables import read_table
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.evaluation import evaluate
from mindgloss.zeroshot.kernel import Kernel
from mindgloss.zeroshot.seen import SeenClasses

study = Study(sys.argv[1])
data, zeroshot = study.root / "data", study.settings.zeroshot
ours = zeroshot.models["ours"]
lexicon = Lexicon(data / "words/wordnet.parquet", data / "words/vectors" / ours.vectors, study.root / ".cache")
seen = SeenClasses.load(data / "classes" / ours.backbone)
test = (
    read_table(data / "index" / zeroshot.unseen / "index.parquet"),
    Path(data, "features", zeroshot.unseen, f"{ours.backbone}.parquet"),
)
STEPS = {
    "kernel ridge from names' Word2Vec onto class means": {
        "sentences": [],
        "ancestor_weight": 0,
        "classifier_weight": 0,
    },
    "+ WordNet ancestors": {"ancestor_weight": ours.ancestor_weight},
    "+ a sentence vector of the definition": {"sentences": ours.sentences[:1]},
    "+ the classifier's weights as targets": {"classifier_weight": 1},
    "+ the other two texts (= ours)": {"sentences": ours.sentences},
    "ours without any picture": {"picture_weight": 0, "centre": False, "power": 1},
}

params, before = ours, read_table(data / "results/zeroshot/simple_average.parquet")
for name, change in STEPS.items():
    params = params.model_copy(update=change)
    table, cells = evaluate(Kernel.fit(params, seen, lexicon)[0], lexicon, *test)[1], []
    for key in ("hit_at_1", "hit_at_5"):
        gain = (table[key] - before[key]).to_numpy()
        low, high = interval(gain, table["wnid"].to_numpy(object))
        cells.append(f"{table[key].mean():.3f} | {gain.mean():+.3f} ({low:+.3f} to {high:+.3f})")
    print(f"| {name} | {' | '.join(cells)} |")
    before = table
