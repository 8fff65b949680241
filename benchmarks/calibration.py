"""How often the statistics err on simulated studies. usage: [studies] [decoder kind] [design ...]

For each design: studies of pure noise, and half as many with a planted signal, weak and strong in turn.
The true score of a planted signal is its mean over those studies.
"""

import sys

import pandas as pd

from benchmarks.simulated import PLANS, recording
from mindgloss import evaluate_decoder, evaluate_encoder

SIGNALS = (0.25, 0.6)
PLANTED_SEEDS = 10**6


def scores(plan, seed, signal, kind):
    """One simulated study's metrics, with the fewest refits that allow a test."""
    arguments = recording(plan, seed, signal)
    decoded = evaluate_decoder(**arguments, kind=kind, refits=19).metrics
    encoded = evaluate_encoder(**arguments).metrics
    return decoded | encoded | {"p": decoded["p"], "r_p": encoded["p"], "signal": signal}


def covered(table, score, truth):
    """The share of studies whose interval holds `truth`."""
    return ((table[f"{score}_low"] <= truth) & (truth <= table[f"{score}_high"])).mean()


def on_noise(plan, studies, kind):
    """The shares of noise studies with a finding, and whose intervals cover chance."""
    noise = pd.DataFrame([scores(plan, seed, 0.0, kind) for seed in range(studies)])
    return {
        "pairwise": noise["pairwise"].mean(),
        "p <= 0.05": (noise["p"] <= 0.05).mean(),
        "covers chance": covered(noise, "pairwise", 0.5),
        "r: p <= 0.05": (noise["r_p"] <= 0.05).mean(),
        "r: covers 0": covered(noise, "r_mean", 0.0),
        "any voxel": (noise["significant"] > 0).mean(),
    }


def on_signal(plan, studies, kind):
    """The shares of studies with a signal whose intervals cover the true score."""
    table = pd.DataFrame([scores(plan, PLANTED_SEEDS + n, SIGNALS[n % 2], kind) for n in range(studies)])
    truth = table.groupby("signal")[["pairwise", "r_mean"]].transform("mean")
    return {
        "weak": truth["pairwise"].min(),
        "strong": truth["pairwise"].max(),
        "covers truth": covered(table, "pairwise", truth["pairwise"]),
        "r: covers truth": covered(table, "r_mean", truth["r_mean"]),
    }


def main(studies="200", kind="encoder", *designs):
    rows = {}
    for name in designs or PLANS:
        rows[name] = on_noise(PLANS[name], int(studies), kind) | on_signal(PLANS[name], int(studies) // 2, kind)
        print(name, {key: round(float(value), 3) for key, value in rows[name].items()}, file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.mean()
    print(f"Simulated: {studies} noise studies and half as many with a signal for each design")
    print(table.round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
