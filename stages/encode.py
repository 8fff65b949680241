"""Predict each voxel from a backbone's layers."""

from pathlib import Path

from mindgloss.brain.design_files import load_design, trial_features
from mindgloss.brain.encoder_scores import score_encoder
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.recording import Recording
from mindgloss.core.features import origin_of
from mindgloss.core.files import atomic
from mindgloss.core.stored import save_model
from mindgloss.core.tables import write_table
from stages.common import run, setting, write_metrics


def main(responses: Path, trials: Path, features: Path, scores: Path, results: Path, metrics: Path, out: Path) -> None:
    params = setting(EncodingParams, "encode", "settings")
    recording = Recording.load(responses)
    design, voxels = load_design(recording, trials), recording.voxels
    places = voxels[["i", "j", "k"]].to_numpy() if "i" in voxels and "vertex" not in voxels else None
    found = score_encoder(design, trial_features(design, features), params, voxels["roi"].to_numpy(object), places)
    with atomic(out) as draft:
        found.model.save(draft / "encoder", origin=origin_of(features), **recording.columns())
        save_model(draft / "predictions", {}, {"responses": found.predictions})
    write_table(voxels.join(found.items).assign(null=list(found.null.T)), scores)
    write_table(found.trials, results, null=found.null.mean(1).tolist())
    write_metrics(found.metrics, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
