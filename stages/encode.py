"""Predict each voxel from a backbone's layers."""

from pathlib import Path

from mindgloss.brain.design import Design
from mindgloss.brain.encoding import encode
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.recording import Recording
from mindgloss.brain.voxel_scores import score_voxels
from mindgloss.core.features import layers_of, read_features
from mindgloss.core.tables import write_table
from stages.common import run, setting, write_metrics


def main(responses: Path, trials: Path, features: Path, results: Path, metrics: Path) -> None:
    params = setting(EncodingParams, "encode", "settings")
    recording = Recording.load(responses)
    design = Design.load(recording, trials)
    layers = {layer: read_features(features, design.trials["stimulus"], layer) for layer in layers_of(features)}
    scores, table = score_voxels(*encode(design, layers, recording.voxels, params), recording, params.fdr)
    write_table(table, results)
    write_metrics(scores, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
