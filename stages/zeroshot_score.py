"""Score a zero-shot model on the unseen classes."""

from pathlib import Path

from mindgloss.core.files import atomic
from mindgloss.core.tables import read_table, write_table
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.estimator import ZeroShot
from stages.common import CACHE, run, write_metrics


def main(
    model: Path, index: Path, features: Path, wordnet: Path, vectors: Path, results: Path, metrics: Path, curve: Path
) -> None:
    zeroshot = ZeroShot.load(model, Lexicon(wordnet, vectors, CACHE))
    labels = read_table(index).set_index("id")["label"]
    scores, table, hits = zeroshot.evaluate(features, labels)
    write_table(table, results)
    write_metrics(scores, metrics)
    with atomic(curve) as draft:
        hits.to_csv(draft, index=False, lineterminator="\n")


if __name__ == "__main__":
    run(main)
