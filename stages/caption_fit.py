"""Train a captioner."""

from pathlib import Path

import pandas as pd

from mindgloss.captioning.fitting import fit_captioner
from mindgloss.captioning.params import CaptionerParams
from mindgloss.core.files import atomic
from mindgloss.core.tables import read_table
from stages.common import resumable, run, setting


def main(name: str, captions: Path, features: Path, out: Path, curve: Path) -> None:
    params = setting(CaptionerParams, "caption", "models", name)
    with resumable(params, captions, features) as work:
        model, history = fit_captioner(params, read_table(captions), features, work)
        model.save(out)
        with atomic(curve) as draft:
            pd.DataFrame(history).to_csv(draft, columns=["epoch", "loss"], index=False, lineterminator="\n")


if __name__ == "__main__":
    run(main)
