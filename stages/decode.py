"""Decode a study into a backbone's features, and score it beside the controls."""

from pathlib import Path

from mindgloss.brain.decoded import Predictions
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design import Design
from mindgloss.brain.evaluation import evaluate
from mindgloss.brain.recording import Recording
from mindgloss.core.features import origin_of, read_features
from mindgloss.core.files import atomic
from mindgloss.core.tables import write_table
from stages.common import resumable, run, setting, write_metrics


def main(name: str, responses: Path, trials: Path, features: Path, out: Path, results: Path, metrics: Path) -> None:
    params = setting(DecoderParams, "brain", "decoders", name)
    recording = Recording.load(responses)
    design, origin = Design.load(recording, trials), origin_of(features)
    with resumable(params, responses, trials, features) as work:
        found = evaluate(design, read_features(features, design.trials["stimulus"]), params, recording.regions(), work)
        with atomic(out) as draft:
            found.decoder.save(draft / "decoder", origin=origin, **recording.columns())
            Predictions(found.folds, found.shuffled[:1], origin).save(draft / "predictions")
        write_table(found.trials, results)
        write_metrics(found.metrics, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
