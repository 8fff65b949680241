"""One result of several people as the result of their group."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mindgloss.analysis.people import few_people, interval_over_people, p_in_these_people, sign_flip_p
from mindgloss.analysis.tidy import KEYS, main_measure, tidy
from mindgloss.brain.inference import ENOUGH_REFITS

SHARES = ("pairwise", "top_1", "top_5", "significant", "weight")
CORRELATIONS = ("r_mean", "rho", "pattern_r")


def _mean(values: Any) -> float | None:
    """None unless everyone has a value."""
    numbers = np.asarray(values, float)
    return None if np.isnan(numbers).any() else float(numbers.mean())


def _entry(rows: pd.DataFrame) -> dict[str, Any]:
    """An entry of `details`, from one row of `tidy` for each person."""
    entry: dict[str, Any] = rows[KEYS].iloc[0].to_dict()
    entry |= {name: _mean(rows[name]) for name in ("value", "chance", "shuffled", "ceiling")}
    low, high = interval_over_people(rows["value"].to_numpy())
    if entry["measure"] in SHARES + CORRELATIONS:
        low, high = max(low, 0.0 if entry["measure"] in SHARES else -1.0), min(high, 1.0)
    # A person's own null carries any bias or leak of their design, which chance does not.
    effects = (rows["value"] - rows["shuffled"].fillna(rows["chance"])).to_numpy()
    p = None if np.isnan(effects).any() else float(sign_flip_p(effects[:, None])[0])
    by_person = dict(zip(rows["person"], rows["value"], strict=True))
    return entry | {"low": low, "high": high, "p": p, "people": len(rows), "by_person": by_person}


def score_group(people: Mapping[str, dict[str, Any]], nulls: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The group's metrics, with the keys of one person's, from each of two or more people's.

    nulls: each person's main score in each order of their null.
    """
    everyone = list(people.values())
    main = main_measure(everyone[0])
    table = pd.concat([tidy(metrics).assign(person=name) for name, metrics in people.items()])
    details = [_entry(rows) for _, rows in table.groupby(KEYS, sort=False) if len(rows) > 1]
    keys = [key for key in everyone[0] if key not in ("details", "reason", "generated_data")]
    group: dict[str, Any] = {key: _mean([metrics.get(key) for metrics in everyone]) for key in keys}
    overall = next(entry for entry in details if [entry[key] for key in KEYS] == [main, "all", "all"])
    group |= {f"{main}_low": overall["low"], f"{main}_high": overall["high"], "p": overall["p"]}
    group["people"] = len(people)
    if all(len(nulls[name]) >= ENOUGH_REFITS for name in people):
        scores = [metrics[main] for metrics in everyone]
        group["p_in_these_people"] = p_in_these_people(scores, [nulls[name] for name in people])
        group["people_significant"] = sum(metrics["p"] <= 0.05 for metrics in everyone)
    if caution := few_people(len(people)):
        details.append({"measure": "caution", "text": caution})
    if any(entry.get("leaks") for metrics in everyone for entry in metrics["details"]):
        details.append({"measure": "split", "leaks": True})
    return group | {"details": details}
