"""Train a captioner."""

from pathlib import Path

import pandas as pd

from mindgloss.captioning.fitting import fit_captioner
from mindgloss.captioning.models import Captioner
from mindgloss.captioning.params import CaptionerParams
from mindgloss.core.files import atomic
from mindgloss.core.tables import read_table
from stages.common import resumable, run, setting


def main(name: str, captions: Path, features: Path, out: Path, curve: Path) -> None:
    params = setting(CaptionerParams, "caption", "models", name)
    with resumable(params, captions, features) as work:
        model = fit_captioner(Captioner(**params.model_dump()), read_table(captions), features, work)
        model.save(out)
        with atomic(curve) as draft:
            pd.DataFrame(model.history_, columns=["epoch", "loss"]).to_csv(draft, index=False, lineterminator="\n")


if __name__ == "__main__":
    run(main)
