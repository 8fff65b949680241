"""The kinds of zero-shot model."""

from pathlib import Path
from typing import Any

from mindgloss.core.errors import InputError
from mindgloss.core.schema import validated
from mindgloss.core.stored import Arrays, load_model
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


def restored(header: dict[str, Any], arrays: Arrays, folder: Path) -> ZeroShotModel:
    """The model whose `header()` and `arrays` were stored in `folder`."""
    if "seen" not in header:
        raise InputError(f"{folder}: holds no zero-shot model")
    params: ZeroShotParams = validated(ZeroShotParams, header["params"], "", str(folder))
    return model_class(params.kind)(
        params, header["seen"], header["origin"], header["vectors"], arrays, header["pictured"]
    )


def load_zeroshot(folder: Path) -> ZeroShotModel:
    """The `model_` of a saved `ZeroShot`, without the second that scikit-learn takes to import."""
    return restored(*load_model(folder), folder)
