"""BOLD5000's region files (release 1.0) and betas (release 2.0). Its BIDS form is read as any."""

from fnmatch import fnmatch
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from mindgloss.brain.recording import Recording
from mindgloss.brain.volumes import Grid
from mindgloss.core.errors import InputError, blaming, listed
from mindgloss.core.files import downloaded
from mindgloss.core.progress import track
from mindgloss.core.sheets import read_list
from mindgloss.datasets.regions import MISNAMED, Masker, mask_files
from mindgloss.datasets.study_params import Bold5000Betas, Bold5000Rois

TRIALS_IN_A_RUN = 37


def _find(folder: Path, *patterns: str) -> Path:
    for pattern in patterns:
        for path in sorted(folder.glob(f"**/{pattern}")):
            return downloaded(path)
    raise InputError(f"{folder}: holds no {' or '.join(patterns)}")


def read_stimulus_list(path: Path, count: int) -> pd.DataFrame:
    """The stimulus and the run of each of `count` trials."""
    names = pd.Series(read_list(path), dtype=str)
    if len(names) != count:
        raise InputError(f"{path}: lists {len(names)} stimuli, but the responses have {count} trials")
    if count % TRIALS_IN_A_RUN:
        raise InputError(f"{path}: {count} trials are not whole runs of {TRIALS_IN_A_RUN}")
    runs = [f"run-{trial // TRIALS_IN_A_RUN + 1}" for trial in range(count)]
    return pd.DataFrame({"stimulus": names, "run": runs})


def read_rois(params: Bold5000Rois) -> Recording:
    """The files do not say which voxel a column is, so this form gives no maps."""
    stem = f"{params.subject}_ROIs_{params.volumes}"
    path = _find(params.path, f"{stem}.h5", f"{stem}.mat")
    with blaming(path, OSError, ValueError, MatReadError):
        if path.suffix == ".h5":
            with h5py.File(path) as file:
                arrays = {name: file[name][()] for name in file}
        else:
            arrays = {name: values for name, values in loadmat(path).items() if not name.startswith("__")}
    named = {MISNAMED.get(name, name): values for name, values in arrays.items()}
    regions = {name: named[name] for name in sorted(named) if fnmatch(name, params.regions)}
    if len({len(values) for values in regions.values()}) != 1:
        shapes = listed((f"{name} {values.shape}" for name, values in named.items()), 20)
        raise InputError(f"{path}: expected regions like {params.regions} of shape (trials, voxels), got {shapes}")
    responses = np.hstack(list(regions.values()), dtype=np.float32)
    stimuli = _find(params.path, f"CSI0{params.subject[-1]}_stim_lists.txt", f"{params.subject}_stim_lists.txt")
    voxels = pd.DataFrame({"roi": np.repeat(list(regions), [values.shape[1] for values in regions.values()])})
    return Recording(responses, read_stimulus_list(stimuli, len(responses)), voxels)


def read_betas(params: Bold5000Betas) -> Recording:
    """The GLMsingle betas of every session, (trials, voxels)."""
    pattern = f"{params.subject}_GLMbetas-{params.betas}_ses-*.nii*"
    found = _find(params.path, pattern).parent.glob(pattern)
    sessions = {int(path.name.partition("_ses-")[2].partition(".")[0]): path for path in found}
    if gaps := sorted(set(range(1, max(sessions))) - sessions.keys()):
        raise InputError(f"{params.path}: {params.subject} has no betas for session {listed(gaps)}")
    grid = Grid.of(_placing_file(params))
    masker = Masker(grid, "", params)
    regions = masker.regions()
    is_brain = params.mask == "brain"
    inside = masker.mask(grid.source) if is_brain else masker.chosen(params.mask, regions)
    numbers = track(sorted(sessions), "Reading sessions")
    parts = [grid.series([sessions[number]], inside, trust_affine=False) for number in numbers]
    responses = np.concatenate(parts)
    names = _find(params.path, f"{params.subject}_imgnames.txt")
    trials = read_stimulus_list(names, len(responses))
    trials["session"] = np.repeat(sorted(sessions), [len(part) for part in parts]).astype(str)
    return Recording(responses, trials, masker.voxels(inside, regions), masker.notes())


def _placing_file(params: Bold5000Betas) -> Path:
    """The betas' affine is reported to be broken, so the mask's stands; the shapes must agree."""
    if params.mask == "brain":
        return _find(params.path, f"{params.subject}_brainmask.nii*")
    return mask_files(params, params.mask)[0]
