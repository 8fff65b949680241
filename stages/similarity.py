"""Compare the distances between stimuli in each region with those in a backbone's layers."""

from pathlib import Path

from mindgloss.brain.design_files import load_design, trial_features
from mindgloss.brain.recording import Recording
from mindgloss.brain.similarity import score_similarity
from mindgloss.core.tables import write_table
from stages.common import run, write_metrics


def main(responses: Path, trials: Path, features: Path, results: Path, distances: Path, metrics: Path) -> None:
    recording = Recording.load(responses)
    design = load_design(recording, trials)
    found = score_similarity(design, trial_features(design, features), recording.voxels["roi"].to_numpy(object))
    write_table(found.items, results, null=found.null.tolist())
    write_table(found.distances, distances)
    write_metrics(found.metrics, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
