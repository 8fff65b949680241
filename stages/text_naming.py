"""Decode a recording of texts into an encoder's space, and rank nouns that it embeds too."""

from pathlib import Path

from mindgloss.brain.decoders.params import DecoderParams
from mindgloss.brain.design_files import load_design
from mindgloss.brain.recording import Recording
from mindgloss.core.features import read_features
from mindgloss.core.tables import write_table
from mindgloss.joint.naming import evaluate
from mindgloss.joint.text_model import TextModel
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.params import TextEncoderParams
from mindgloss.words.texts import TextEncoder
from stages.common import CACHE, resumable, run, setting, write_metrics


def main(
    name: str,
    study: str,
    words: Path,
    responses: Path,
    trials: Path,
    out: Path,
    results: Path,
    metrics: Path,
) -> None:
    params = setting(DecoderParams, "brain", "decoders", name)
    space = setting(str, "texts", "naming", study)
    encoding = setting(TextEncoderParams, "texts", "encoders", space)
    model = TextModel.of(TextEncoder(encoding, words / "vectors", CACHE))
    lexicon, recording = Lexicon(words / "wordnet.parquet"), Recording.load(responses)
    design = load_design(recording, trials)
    shown = read_features(trials / "features" / f"{space}.parquet", design.trials["stimulus"])
    with resumable([params, space], responses, trials) as work:
        scores, table, null, namer = evaluate(model, lexicon, design, shown, params, work)
        namer.save(out, **recording.columns())
        write_table(table, results, null=null.tolist())
        write_metrics(scores, metrics, recording.notes["simulated"])


if __name__ == "__main__":
    run(main)
