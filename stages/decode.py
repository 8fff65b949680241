"""Decode a recording into a backbone's features, and score it beside the controls."""

from pathlib import Path

from mindgloss.brain.decoded import Predictions
from mindgloss.brain.decoder_scores import score_decoder
from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design_files import load_design, trial_features
from mindgloss.brain.recording import Recording
from mindgloss.core.features import origin_of
from mindgloss.core.files import atomic
from mindgloss.core.tables import write_table
from stages.common import resumable, run, setting, write_metrics


def main(name: str, responses: Path, trials: Path, features: Path, out: Path, results: Path, metrics: Path) -> None:
    params = setting(DecoderParams, "brain", "decoders", name)
    recording = Recording.load(responses)
    design, origin = load_design(recording, trials), origin_of(features)
    regions = recording.voxels["roi"].to_numpy(object)
    with resumable(params, responses, trials, features) as work:
        found = score_decoder(design, trial_features(design, features), params, regions, work)
        with atomic(out) as draft:
            found.model.save(draft / "decoder", origin=origin, **recording.columns())
            Predictions(found.folds, found.shuffled, origin).save(draft / "predictions")
        write_table(found.items, results, null=found.null.tolist())
        write_metrics(found.metrics, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
