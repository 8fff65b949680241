"""Models on disk: a folder with model.json and model.safetensors. Nothing is pickled."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from mindgloss.core.errors import InputError
from mindgloss.core.files import FORMAT, atomic, check_format, read_json, write_json

Arrays = dict[str, np.ndarray]


def save_model(folder: Path, header: Mapping[str, Any], arrays: Arrays) -> None:
    with atomic(folder) as draft:
        write_json({"format": FORMAT, **header}, draft / "model.json")
        save_file({k: np.ascontiguousarray(v) for k, v in arrays.items()}, draft / "model.safetensors")


def model_header(folder: Path) -> dict[str, Any]:
    if not (folder / "model.json").exists():
        raise InputError(f"{folder}: no trained model here; run `dvc repro` or `dvc pull`")
    header = read_json(folder / "model.json")
    check_format(header.pop("format", None), folder)
    return header


def load_model(folder: Path) -> tuple[dict[str, Any], Arrays]:
    return model_header(folder), load_file(folder / "model.safetensors")


def cached_array(path: Path | None, compute: Callable[[], np.ndarray]) -> np.ndarray:
    """`path` must name everything that the result depends on; None turns the cache off."""
    if path is None:
        return compute()
    if not path.exists():
        with atomic(path) as draft:
            np.save(draft, compute(), allow_pickle=False)
    return np.load(path)
