"""From each voxel's held-out predictions to its scores, its significance and a table by region."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from mindgloss.brain.cleaning import columns_of_regions
from mindgloss.brain.design import Design
from mindgloss.brain.encoding import Encoded
from mindgloss.brain.identification import null_name, split_entry
from mindgloss.brain.inference import FOLD_DEPENDENCE, column_name, estimate, p_value, significance
from mindgloss.brain.runs import rows_of_each
from mindgloss.core.scaling import zscored

LEAST_REPEATS = 10  # showings beyond each stimulus's first


def noise_ceiling(design: Design) -> np.ndarray | None:
    """The r that a perfect model would reach for each voxel, from how a stimulus's repeats differ.

    It is sqrt(signal / (signal + noise / k)), where k trials are averaged into a test response.
    Where the signal is estimated below 0, the ceiling is its mirror image. Setting those to 0 would
    give a region of pure noise a high mean ceiling.
    """
    repeats = [rows for rows in rows_of_each(design.stimuli) if len(rows) > 1]
    freedom = sum(len(rows) - 1 for rows in repeats)
    if freedom < LEAST_REPEATS:
        return None

    def squares_within(groups: list[np.ndarray]) -> np.ndarray:
        zeros = np.zeros_like(design.responses[0])
        return sum((design.responses[rows].var(0) * len(rows) for rows in groups), zeros)

    noise = squares_within(repeats) / freedom
    total = squares_within(rows_of_each(design.runs)) / (len(design.runs) - 1)
    signal, noise = total - noise, np.minimum(noise, total)
    if design.average_repeats:
        showings = [np.unique(design.stimuli[fold.test], return_counts=True)[1] for fold in design.folds]
        noise = noise * np.mean(1 / np.concatenate(showings))
    return np.sign(signal) * np.sqrt(abs(signal) / np.maximum(abs(signal) + noise, 1e-30))


def voxel_significance(r: np.ndarray, null: np.ndarray, fdr: float) -> tuple[np.ndarray, np.ndarray]:
    """Each voxel's p and q, from its r (voxels,) and the null's r (orders, voxels).

    1. p is the share of the null's values, pooled over voxels, that reach the voxel's r.
    2. q is Benjamini and Hochberg's adjustment of p.
    3. Voxels share noise, so a whole map can be lucky. Each null map is therefore treated like the
       true one, against all other maps. Unless the true map's least q stands out among theirs,
       no q is below that comparison's p-value.
    """
    maps = np.vstack([r, null]).astype(np.float32)
    pooled = np.sort(maps, axis=None)

    def p_of(values: np.ndarray) -> np.ndarray:
        reached = len(pooled) - np.searchsorted(pooled, values)
        reached_by_own = len(values) - np.searchsorted(np.sort(values), values)
        return (1 + reached - reached_by_own) / (1 + null.size)

    least_q = np.array([false_discovery_control(p_of(values)).min() for values in maps])
    p_of_map = p_value(-np.log(least_q[0]), -np.log(least_q[1:]))
    p = p_of(maps[0])
    q = false_discovery_control(p)
    stands_out = p_of_map <= max(fdr, 1 / len(maps))
    return p, q if stands_out else np.maximum(q, p_of_map)


def trial_shares(found: Encoded, design: Design, spaces: list[str], regions: np.ndarray) -> pd.DataFrame:
    """A row for each test trial, and a column for each space and region.

    A column's mean is the voxels' mean r, and its spread is each trial's pull on that.
    """
    models = {"all": (found.predicted, found.joint)}
    if found.predicted_alone:
        models |= dict(zip(spaces, zip(found.predicted_alone, found.alone, strict=True), strict=True))
    areas: dict[str, Any] = {"all": slice(None), **columns_of_regions(regions)}
    measured, shares = zscored(found.measured), {}
    for layer, (predictions, agreement) in models.items():
        r, predicted = agreement.r(), zscored(predictions.astype(np.float32))
        pull = predicted * measured - r.astype(np.float32) / 2 * (predicted**2 + measured**2)
        for region, columns in areas.items():
            own = pull[:, columns].mean(1, dtype=np.float64)
            shares[column_name("r_mean", layer, region)] = own - own.mean() + r[columns].mean()
    shown = design.trials.iloc[found.rows].filter(["trial", "stimulus", "run"]).reset_index(drop=True)
    return shown.join(pd.DataFrame(shares))


def voxel_table(found: Encoded, design: Design, spaces: list[str], fdr: float, reason: str | None) -> pd.DataFrame:
    """A row of scores for each voxel."""
    r, r2 = found.joint.r(), found.joint.r2()
    p, q = np.full((2, len(r)), np.nan) if reason else voxel_significance(r, found.null, fdr)
    columns = {
        "r": r,
        "r2": r2,
        "scaled": (r - r.min()) / max(np.ptp(r), 1e-12),
        "p": p,
        "q": q,
        "significant": q <= fdr,
        "layer": np.array(spaces)[found.weights.argmax(1)],
    }
    ceiling = noise_ceiling(design)
    if ceiling is not None:
        columns["ceiling"] = ceiling.clip(min=0)
    for number, name in enumerate(spaces):
        columns[f"r_{name}"] = found.alone[number].r()
        columns[f"weight_{name}"] = found.weights[:, number]
        if found.without:
            columns[f"unique_{name}"] = r2 - found.without[number].r2()
            columns[f"shared_{name}"] = found.alone[number].r2() - columns[f"unique_{name}"]
    return pd.DataFrame(columns)


def encoding_metrics(
    found: Encoded,
    table: pd.DataFrame,
    shares: np.ndarray,
    design: Design,
    spaces: list[str],
    regions: np.ndarray,
    reason: str | None,
) -> dict[str, Any]:
    """The scores over all voxels, and in `details` those of each region."""
    ceiling = noise_ceiling(design)

    def of_region(name: str, columns: np.ndarray) -> dict[str, Any]:
        part = table.iloc[columns]
        entry = {
            "measure": "region",
            "region": name,
            "voxels": len(part),
            "r_mean": float(part["r"].mean()),
            "r2_mean": float(part["r2"].mean()),
            "r_mean_shuffled": float(found.null[:, columns].mean()) if len(found.null) else None,
            "significant": None if reason else float(part["significant"].mean()),
            "ceiling": None if ceiling is None else max(float(ceiling[columns].mean()), 0.0),
            "layer": part["layer"].mode()[0],
        }
        for key, prefix in {"by_layer": "r", "weight": "weight", "unique": "unique", "shared": "shared"}.items():
            if f"{prefix}_{spaces[0]}" in part:
                entry[key] = {space: float(part[f"{prefix}_{space}"].mean()) for space in spaces}
        return entry

    everything = of_region("all", np.arange(len(table)))
    null = found.null.mean(1, dtype=np.float64)
    clusters = [design.stimuli[found.rows], design.runs[found.rows]]
    r_mean = estimate("r_mean", shares, null, clusters, chance=0.0, inflation=FOLD_DEPENDENCE)
    test = significance(everything["r_mean"], null, reason)
    return {
        "r_mean": everything["r_mean"],
        "r_mean_low": r_mean["low"],
        "r_mean_high": r_mean["high"],
        "r_mean_shuffled": everything["r_mean_shuffled"],
        "significant": everything["significant"],
        **test,
        "details": [
            everything,
            *(of_region(name, columns) for name, columns in columns_of_regions(regions).items()),
            r_mean,
            {"measure": "p_value", "value": test["p"], "null": null_name(design), "permutations": len(null)},
            split_entry(design),
        ],
    }
