"""The kinds of zero-shot model."""

from pathlib import Path
from typing import Any

from mindgloss.core.schema import validated
from mindgloss.core.stored import load_model
from mindgloss.words.sentences import check_encoder_name
from mindgloss.zeroshot.model import ZeroShotModel
from mindgloss.zeroshot.params import ZeroShotParams


def model_class(kind: str) -> Any:
    """Imported on demand: only one of them needs PyTorch."""
    if kind == "dem":
        from mindgloss.zeroshot.dem import Dem

        return Dem
    from mindgloss.zeroshot.kernel import Kernel

    return Kernel


def check_model(params: ZeroShotParams) -> None:
    """Refuse a wrong encoder name, without fetching or training anything."""
    if params.kind == "dem":
        from mindgloss.zeroshot.encoders import encoder_class

        encoder_class(params.encoder)
    else:
        for view in params.sentences:
            check_encoder_name(view.encoder)


def load_zeroshot(folder: Path) -> ZeroShotModel:
    """The fitted model that `ZeroShotModel.save` wrote."""
    header, arrays = load_model(folder)
    params: ZeroShotParams = validated(ZeroShotParams, header.pop("params"), str(folder))
    return model_class(params.kind)(params, arrays=arrays, **header)
