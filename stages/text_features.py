"""Run a recording's texts through an encoder."""

from pathlib import Path

from mindgloss.core.features import feature_table, write_features
from mindgloss.core.tables import read_table
from mindgloss.words.params import TextEncoderParams
from mindgloss.words.texts import TextEncoder
from stages.common import CACHE, run, setting


def main(name: str, index: Path, vectors: Path, out: Path) -> None:
    encoder = TextEncoder(setting(TextEncoderParams, "texts", "encoders", name), vectors, CACHE)
    stimuli = read_table(index)
    features = encoder.features(stimuli["text"].tolist())
    table = feature_table(stimuli["id"].tolist(), {"feature": features})
    write_features([table], out, encoder.origin())


if __name__ == "__main__":
    run(main)
