"""GLMsingle's betas in its three forms: MATLAB's .mat, HDF5, and a pickled dictionary in a .npy."""

import pickle
import re
import zlib
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import downloaded

ENDINGS = (".mat", ".hdf5", ".h5", ".npy")
VARIABLES = ("modelmd", "betasmd")  # as MATLAB and Python name the betas


def read_glmsingle(path: Path) -> np.ndarray:
    """The betas, (x, y, z, trials) or (voxels, trials)."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    downloaded(path)
    faults = (OSError, EOFError, ValueError, IndexError, zlib.error, MatReadError)
    with blaming(f"{path}: not a whole GLMsingle file", *faults):
        if path.suffix == ".npy":
            betas = _from_npy(path)
        elif h5py.is_hdf5(path):
            with h5py.File(path) as file:
                betas = np.asarray(_variable(file, path))
            if path.suffix == ".mat":  # MATLAB 7.3 stores the axes in reverse
                betas = betas.T
        else:
            betas = _variable(loadmat(path, variable_names=VARIABLES), path)
    if betas.dtype.kind not in "fiu" or betas.ndim not in (2, 3, 4):
        raise InputError(f"{path}: expected betas with trials last, got {betas.dtype} {betas.shape}")
    # GLMsingle pads data that is not a volume to four axes.
    return betas.reshape(len(betas), -1) if set(betas.shape[1:-1]) == {1} else betas


def _variable(contents: Any, path: Path) -> Any:
    for name in VARIABLES:
        if name in contents:
            return contents[name]
    raise InputError(f"{path}: holds neither of GLMsingle's variables {listed(VARIABLES)}")


class _Inert:
    """Stands in for a NumPy object in a pickle, and only remembers what it was made from."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _GuardedUnpickler(pickle.Unpickler):
    """Imports and calls nothing that the file names, not even NumPy's own functions."""

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in (
            "_reconstruct",
            "ndarray",
            "dtype",
            "scalar",
        ):
            return _Inert
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only NumPy arrays are read")


def _from_npy(path: Path) -> np.ndarray:
    with path.open("rb") as file:
        if np.lib.format.read_magic(file) == (1, 0):
            _, _, kind = np.lib.format.read_array_header_1_0(file)
        else:
            _, _, kind = np.lib.format.read_array_header_2_0(file)
        if not kind.hasobject:
            return np.asarray(np.lib.format.open_memmap(path, "r"))
        faults = (pickle.UnpicklingError, AttributeError, TypeError, LookupError, MemoryError)
        with blaming(f"{path}: not a dictionary of arrays", *faults):
            # An array's state is (version, shape, dtype, whether in Fortran's order, contents).
            [dictionary] = _GuardedUnpickler(file).load().state[-1]
            _, shape, dtype, fortran, contents = _variable(dictionary, path).state
            code = f"{dtype.state[1]}{dtype.arguments[0]}"  # such as <f4
            if not re.fullmatch(r"[<>|=][fiu][1248]", code):
                raise InputError(f"{path}: its betas are not numbers")
            return np.frombuffer(contents, code).reshape(shape, order="F" if fortran else "C")
