"""Score a captioner on the test pictures."""

from pathlib import Path

from mindgloss.captioning.evaluation import evaluate
from mindgloss.captioning.models import Captioner
from mindgloss.core.tables import read_header, read_table, write_table
from stages.common import run, write_metrics


def main(model: Path, captions: Path, features: Path, results: Path, metrics: Path) -> None:
    scores, table = evaluate(Captioner.load(model), read_table(captions), features)
    scores["details"].append({"measure": "stimuli_left_out", "value": read_header(captions)["stimuli_left_out"]})
    write_table(table, results)
    write_metrics(scores, metrics)


if __name__ == "__main__":
    run(main)
