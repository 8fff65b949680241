"""Decode a study into a zero-shot model's space, and rank nouns by their definitions."""

from pathlib import Path

from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design_files import load_design
from mindgloss.brain.recording import Recording
from mindgloss.core.features import check_same_origin, origin_of, read_features
from mindgloss.core.files import file_digest
from mindgloss.core.tables import write_table
from mindgloss.joint.naming import evaluate
from mindgloss.words.lexicon import Lexicon
from mindgloss.zeroshot.registry import load_zeroshot
from stages.common import CACHE, resumable, run, setting, write_metrics


def main(
    name: str,
    zeroshot: Path,
    wordnet: Path,
    vectors: Path,
    responses: Path,
    trials: Path,
    features: Path,
    out: Path,
    results: Path,
    metrics: Path,
) -> None:
    params = setting(DecoderParams, "brain", "decoders", name)
    model, recording = load_zeroshot(zeroshot), Recording.load(responses)
    check_same_origin(model.origin, origin_of(features), features)
    design = load_design(recording, trials)
    shown = read_features(features, design.trials["stimulus"])
    with resumable(params, zeroshot, responses, trials, features) as work:
        scores, table, null, namer = evaluate(model, Lexicon(wordnet, vectors, CACHE), design, shown, params, work)
        namer.save(out, zeroshot=file_digest(zeroshot / "model.safetensors"), **recording.columns())
        write_table(table, results, null=null.tolist())
        write_metrics(scores, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
