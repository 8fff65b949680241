"""Simulated fMRI: a known signal, delayed by a haemodynamic response and buried in noise."""

import nibabel as nib
import numpy as np
from scipy.stats import gamma

BASELINE = 100.0


def planted_responses(content: np.ndarray, voxels: int, rng: np.random.Generator) -> np.ndarray:
    """(trials, voxels) of unit variance: random mixtures of `content` (trials, aspects)."""
    responses = (content - content.mean(0)) @ rng.standard_normal((content.shape[1], voxels))
    return (responses / responses.std(0).clip(1e-9)).astype(np.float32)


def haemodynamic(seconds: np.ndarray, delay: float) -> np.ndarray:
    """A gamma curve that peaks at 1, `delay` seconds after the onset."""
    curve = gamma(9, scale=delay / 8)
    return curve.pdf(seconds) / curve.pdf(delay)


def time_series(
    responses: np.ndarray,
    onsets: np.ndarray,
    times: np.ndarray,
    noise: float,
    rng: np.random.Generator,
    delay: float = 6.0,
) -> np.ndarray:
    """(volumes, voxels), with a baseline, a drift of each voxel's own, and white noise."""
    signal = haemodynamic(times[:, None] - onsets, delay) @ responses
    drift = np.outer(np.linspace(-1, 1, len(times)), rng.standard_normal(responses.shape[1]))
    return BASELINE + signal + drift + noise * rng.standard_normal(signal.shape)


def as_image(series: np.ndarray, inside: np.ndarray, affine: np.ndarray, tr: float = 2.0) -> nib.Nifti1Image:
    """Stored as scanners store it: int16 with a slope."""
    volumes = np.zeros((*inside.shape, len(series)), np.float32)
    volumes[inside] = series.T
    image = nib.Nifti1Image(volumes, affine, dtype=np.int16)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = tr
    return image
