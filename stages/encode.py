"""Predict each voxel from a backbone's layers."""

from pathlib import Path

from mindgloss.brain.design_files import load_design, trial_features
from mindgloss.brain.encoder_scores import score_encoder
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.recording import Recording
from mindgloss.core.features import origin_of
from mindgloss.core.tables import write_table
from stages.common import run, setting, write_metrics


def main(responses: Path, trials: Path, features: Path, results: Path, metrics: Path, model: Path) -> None:
    params = setting(EncodingParams, "encode", "settings")
    recording = Recording.load(responses)
    design, voxels = load_design(recording, trials), recording.voxels
    places = voxels[["i", "j", "k"]].to_numpy() if "i" in voxels and "vertex" not in voxels else None
    found = score_encoder(design, trial_features(design, features), params, voxels["roi"].to_numpy(object), places)
    found.model.save(model, origin=origin_of(features), **recording.columns())
    write_table(voxels.join(found.items), results)
    write_metrics(found.metrics, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
