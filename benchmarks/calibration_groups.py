"""How often groups, comparisons and similarity err on simulated studies. usage: [studies] [design ...]

For each design: studies of pure noise, and half as many with a planted signal. The two models of a
comparison see equally noisy copies of the features, so their true difference is 0.
"""

import sys

import numpy as np
import pandas as pd

from benchmarks.calibration import PLANTED_SEEDS, SIGNALS
from benchmarks.simulated import PLANS, VOXELS, recording
from mindgloss import evaluate_decoder, evaluate_similarity
from mindgloss.analysis.group_maps import group_voxels
from mindgloss.analysis.groups import score_group
from mindgloss.analysis.paired import over_items
from mindgloss.analysis.people import p_in_these_people, sign_flip_p
from mindgloss.brain.encoder import Voxels
from mindgloss.brain.encoding import encode_folds
from mindgloss.brain.encoding_params import EncodingParams
from mindgloss.brain.evaluation import design_and_spaces
from mindgloss.brain.voxel_scores import trial_shares

PEOPLE, FEW = 6, 2
NO_REGIONS = np.full(VOXELS, "", object)
DESIGNS = [name for name in PLANS if name not in ("all pictures in every run", "one fold", "the paper's split")]


def encoded(arguments, refits):
    """What `evaluate_encoder` starts from. It would insist on 19 refits, which are not always needed."""
    design, spaces = design_and_spaces(**arguments)
    voxels, params = Voxels(VOXELS, None, None, 0.0), EncodingParams(partition=False)
    return design, encode_folds(design, design.nulls(refits), spaces, voxels, params)


def similarity(plan, seed, signal):
    arguments = recording(plan, seed, signal)
    metrics = evaluate_similarity(*(arguments[key] for key in ("responses", "features", "stimuli", "runs"))).metrics
    return {
        "rho": metrics["rho"],
        "rho low": metrics["rho_low"],
        "rho high": metrics["rho_high"],
        "rho p": metrics["p"],
    }


def comparisons(plan, seed, signal):
    arguments = recording(plan, seed, signal)
    # With a signal, an error that a whole category shares would make one model truly the better.
    unordered = plan if plan.order in ("repeated", "every run") else plan._replace(order="random")
    copies = {
        name: arguments["features"] + recording(unordered if signal else plan, seed, stimulus_set=number)["features"]
        for number, name in enumerate("ab", 1)
    }
    tables = [evaluate_decoder(**arguments | {"features": x}, kind="ridge", refits=0).items for x in copies.values()]
    decoders = over_items(*(table.assign(value=table["pairwise"]) for table in tables))
    design, found = encoded(arguments | {"features": copies}, 0)
    shares = trial_shares(found, design, list(copies), NO_REGIONS)
    spaces = over_items(*(shares.assign(value=shares[f"r_mean_{name}"]) for name in copies))
    stimuli = evaluate_similarity(arguments["responses"], copies, arguments["stimuli"], arguments["runs"]).items
    rhos = over_items(*(stimuli.assign(value=stimuli[f"rho_{name}"]) for name in copies))
    return {"decoders p": decoders.p, "spaces p": spaces.p, "rhos p": rhos.p}


def group(plan, seed, signal):
    # A group's interval is about people, so its true score is that of one set of stimuli.
    stimuli = 0 if signal else seed
    people = {str(n): recording(plan, stimuli, signal, seed * PEOPLE + n) for n in range(PEOPLE)}
    decoded = {name: evaluate_decoder(**own, kind="ridge", refits=0).metrics for name, own in people.items()}
    metrics = score_group(decoded, dict.fromkeys(people, np.zeros(0)))
    return {"group": metrics["pairwise"], "group p": metrics["p"]} | {
        f"group {end}": metrics[f"pairwise_{end}"] for end in ("low", "high")
    }


def group_maps(plan, seed):
    """On noise. Only the first few people get the whole null."""
    people = [encoded(recording(plan, seed, 0.0, n), 19 if n < FEW else 1)[1] for n in range(PEOPLE)]
    r, few_nulls = np.array([own.joint.r() for own in people]), np.array([own.null for own in people[:FEW]])
    return {
        "these people p": p_in_these_people(r[:FEW].mean(1), few_nulls.mean(2)),
        "voxel of few": group_voxels(r[:FEW], few_nulls, 0.05)[0]["significant"].any(),
        "voxel of group": sign_flip_p(r - [own.null.mean(0) for own in people]).min() <= 0.05,
    }


def scores(plan, seed, signal):
    """One simulated study of each kind."""
    found = similarity(plan, seed, signal) | comparisons(plan, seed, signal) | group(plan, seed, signal)
    return found | ({"signal": signal} if signal else group_maps(plan, seed))


def rates(plan, studies):
    """The shares of studies with a finding, and whose intervals cover the truth."""
    noise = pd.DataFrame([scores(plan, seed, 0.0) for seed in range(studies)])
    planted = pd.DataFrame([scores(plan, PLANTED_SEEDS + n, SIGNALS[n % 2]) for n in range(studies // 2)])
    found = {f"{name} <= 0.05": (noise[name] <= 0.05).mean() for name in noise if name.endswith(" p")}
    found |= {f"any {name}": noise[name].mean() for name in ("voxel of few", "voxel of group")}
    found |= {
        f"signal: {name} <= 0.05": (planted[name] <= 0.05).mean() for name in ("decoders p", "spaces p", "rhos p")
    }
    for name, chance in {"rho": 0.0, "group": 0.5}.items():
        truths = {"chance": (noise, chance), "truth": (planted, planted.groupby("signal")[name].transform("mean"))}
        for what, (table, truth) in truths.items():
            found[f"{name} covers {what}"] = ((table[f"{name} low"] <= truth) & (truth <= table[f"{name} high"])).mean()
    return found


def main(studies="200", *designs):
    rows = {}
    for name in designs or DESIGNS:
        rows[name] = rates(PLANS[name], int(studies))
        print(name, {key: round(float(value), 3) for key, value in rows[name].items()}, file=sys.stderr, flush=True)
    table = pd.DataFrame(rows)
    print(f"Simulated: {studies} noise studies and half as many with a signal for each design")
    print(table.assign(all=table.mean(axis=1)).round(3).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
