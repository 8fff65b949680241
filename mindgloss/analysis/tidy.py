"""A metrics file as rows: one for each measure, region and layer."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

MAIN_MEASURES = ("hit_at_1", "cider", "pairwise", "r_mean", "rho")  # each result has one of these
KEYS = ["measure", "region", "layer"]
NUMBERS = ["value", "low", "high", "chance", "shuffled", "p", "ceiling", "ceiling_lower"]
OF_REGIONS = ("pairwise", "top_1", "top_5", "r_mean", "r2_mean", "significant")
OF_LAYERS = {"by_layer": "r_mean", "weight": "weight", "unique": "unique", "shared": "shared"}
CAPTION_CONTROLS = ("nearest_picture", "fixed_sentence", "mean", "shuffled", "picture")
# These have no entry in `details`.
PLAIN = ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", *(f"cider_{name}" for name in CAPTION_CONTROLS)]


def main_measure(metrics: dict[str, Any]) -> str:
    """The score that a result's `p` belongs to."""
    return next(measure for measure in MAIN_MEASURES if measure in metrics)


def _rows(metrics: dict[str, Any]) -> Iterator[dict[str, Any]]:
    estimates = [entry for entry in metrics["details"] if "low" in entry]
    chances = {entry["measure"]: entry.get("chance") for entry in estimates}
    for entry in estimates:
        is_main = entry["measure"] == main_measure(metrics)
        yield {"p": metrics.get("p") if is_main else None} | entry
    yield from ({"measure": key, "value": metrics[key]} for key in PLAIN if key in metrics)
    for entry in (entry for entry in metrics["details"] if entry["measure"] == "region"):
        region = {"region": entry["region"]}
        for key in (key for key in OF_REGIONS if key in entry):
            beside = {"shuffled": entry["r_mean_shuffled"], "ceiling": entry["ceiling"]} if key == "r_mean" else {}
            yield region | beside | {"measure": key, "value": entry[key], "chance": chances.get(key)}
        for key, measure in OF_LAYERS.items():
            layers = entry.get(key, {})
            for layer, value in layers.items() if len(layers) > 1 else []:
                yield region | {"measure": measure, "layer": layer, "value": value, "chance": chances.get(measure)}


def tidy(metrics: dict[str, Any]) -> pd.DataFrame:
    """The columns `KEYS` and `NUMBERS`. A score over every region or layer has "all" there."""
    rows = [{"region": "all", "layer": "all"} | row for row in _rows(metrics)]
    table = pd.DataFrame(rows, columns=KEYS + NUMBERS).astype(dict.fromkeys(NUMBERS, float))
    # A score can stand twice, as with its interval and among the regions.
    return table.groupby(KEYS, sort=False, as_index=False).first().dropna(subset="value")
