"""Caption decoded features, and score the captions against the human ones."""

from pathlib import Path

from mindgloss.brain.decoded import Predictions
from mindgloss.brain.design_files import load_design
from mindgloss.brain.recording import Recording
from mindgloss.captioning.models import Captioner
from mindgloss.core.features import read_features
from mindgloss.core.tables import read_table, write_table
from mindgloss.joint.brain_caption import evaluate
from stages.common import run, write_metrics


def main(
    captioner: Path,
    predictions: Path,
    responses: Path,
    trials: Path,
    features: Path,
    references: Path,
    results: Path,
    metrics: Path,
) -> None:
    recording = Recording.load(responses)
    design = load_design(recording, trials)
    human = {stimulus: list(captions) for stimulus, captions in read_table(references).itertuples(index=False)}
    true_features = read_features(features, design.trials["stimulus"])
    scores, table, null = evaluate(
        Captioner.load(captioner), Predictions.load(predictions), design, true_features, human
    )
    write_table(table, results, null=null.tolist())
    write_metrics(scores, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
