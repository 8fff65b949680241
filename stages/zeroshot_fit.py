"""Fit a zero-shot model. Nothing of the unseen classes is read."""

from pathlib import Path

import pandas as pd

from mindgloss.core.files import atomic
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.estimator import ZeroShot
from mindgloss.zeroshot.params import ZeroShotParams
from mindgloss.zeroshot.seen import SeenClasses
from stages.common import CACHE, resumable, run, setting


def main(name: str, classes: Path, wordnet: Path, vectors: Path, out: Path, curve: Path) -> None:
    params = setting(ZeroShotParams, "zeroshot", "models", name)
    lexicon = Lexicon(wordnet, vectors, CACHE)
    with resumable(params, classes, wordnet, vectors) as work:
        model = ZeroShot(**params.model_dump()).fit_classes(SeenClasses.load(classes), lexicon, work)
        model.save(out)
        with atomic(curve) as draft:
            pd.DataFrame(model.history_, columns=["epoch", "loss"]).to_csv(draft, index=False, lineterminator="\n")


if __name__ == "__main__":
    run(main)
