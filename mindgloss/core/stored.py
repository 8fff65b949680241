"""Models on disk: a folder with model.json and model.safetensors. Nothing is pickled."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from mindgloss.core.errors import InputError
from mindgloss.core.files import FORMAT, atomic, check_format, read_json, write_json

Arrays = dict[str, np.ndarray]
MODEL_FILES = ("model.json", "model.safetensors", ".DS_Store")  # macOS adds the last by itself


def save_arrays(arrays: Arrays, path: Path, metadata: dict[str, str] | None = None) -> None:
    """Write a .safetensors file, whole or not at all, with the permissions of any new file."""
    with atomic(path) as draft:
        draft.touch()
        usual_mode = draft.stat().st_mode  # as the umask has it; safetensors would leave 0600
        contiguous = {name: np.require(values, requirements="C") for name, values in arrays.items()}
        save_file(contiguous, draft, metadata)
        draft.chmod(usual_mode)


def save_model(folder: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
    """Write a model's folder. It may replace an earlier model, but no other file."""
    if folder.is_file() or any(path.name not in MODEL_FILES for path in folder.glob("*")):
        raise InputError(f"{folder}: holds files that are not a model's; save to a new folder")
    with atomic(folder) as draft:
        write_json({"format": FORMAT, **header}, draft / "model.json")
        save_arrays(arrays, draft / "model.safetensors")


def model_header(folder: Path) -> dict[str, Any]:
    """What model.json holds besides the format's number."""
    if not (folder / "model.json").exists():
        raise InputError(f"{folder}: no trained model here; run `dvc repro` or `dvc pull`")
    header = read_json(folder / "model.json")
    check_format(header.pop("format", None), folder)
    return header


def load_model(folder: Path) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays that `save_model` wrote."""
    return model_header(folder), load_file(folder / "model.safetensors")


def cached_array(path: Path | None, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """`path` must name everything that the result depends on; None turns the cache off."""
    if path is None:
        return compute()
    if not path.exists():
        with atomic(path) as draft:
            np.save(draft, compute(), allow_pickle=False)
    return np.load(path)
