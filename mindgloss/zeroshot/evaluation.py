"""Hit@K on pictures of classes that were never seen."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, listed
from mindgloss.core.features import check_same_origin, feature_blocks, origin_of
from mindgloss.core.intervals import estimate
from mindgloss.core.progress import track
from mindgloss.core.ranking import Ranks, joined, rank_truth, top_columns
from mindgloss.vision.ilsvrc import ilsvrc_wnids
from mindgloss.words.candidates import nouns_by_key
from mindgloss.words.dictionary import Noun
from mindgloss.words.lexicon import Lexicon
from mindgloss.words.tokens import tokenize
from mindgloss.zeroshot.model import ZeroShotModel

KS = (1, 2, 5, 10, 20)


class Evaluation(NamedTuple):
    """A zero-shot model's results on a test set."""

    metrics: dict[str, Any]  # `hit_at_1` and the like; intervals and controls are under `details`
    items: pd.DataFrame  # each picture's class, five best guesses and the rank of the truth
    curve: pd.DataFrame  # Hit@K and its chance for K from 1 to 20


def per_class(hits: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The mean of `hits` within each class."""
    return pd.Series(hits).groupby(classes).mean().to_numpy()


def coverage(nouns: Sequence[Noun], lexicon: Lexicon) -> dict[str, Any]:
    """How many of the nouns' words have a vector."""
    known = lexicon.vectors.row
    names = [tokenize(" ".join(noun.lemmas)) for noun in nouns]
    return {
        "measure": "coverage",
        "name_words": float(np.mean([word in known for name in names for word in name])),
        "definition_words": float(np.mean([word in known for noun in nouns for word in tokenize(noun.definition)])),
        "classes_without_name_vector": sum(not any(word in known for word in name) for name in names),
    }


def _rank_pictures(
    model: ZeroShotModel,
    prototypes: np.ndarray,
    truth: pd.Series,
    features: Path | pd.DataFrame,
    below_seen: np.ndarray,
) -> tuple[dict[str, Ranks], pd.DataFrame]:
    """The unseen classes' prototypes come first. `below_seen` marks those that are no seen class's ancestor."""
    unseen = len(below_seen)
    shuffle = np.random.default_rng(0).permutation(unseen)
    parts: dict[str, list[Ranks]] = {}
    tables = []
    for ids, block in track(feature_blocks(features), "Ranking"):
        own = truth.reindex(ids).dropna().astype(int)
        block, right = block[pd.Index(ids).isin(own.index)], own.to_numpy()
        scores = model.scores(block, prototypes[0])
        kept = below_seen[right]
        ranked = {
            "unseen": rank_truth(scores[:, :unseen], right),
            "shuffled": rank_truth(scores[:, :unseen], shuffle[right]),
            "seen_and_unseen": rank_truth(scores, right),
            "without_ancestors": rank_truth(scores[kept, :unseen][:, below_seen], below_seen.cumsum()[right[kept]] - 1),
        }
        for seed, other in enumerate(prototypes[1:], 1):
            ranked[f"seed{seed}"] = rank_truth(model.scores(block, other[:unseen]), right)
        for name, ranks in ranked.items():
            parts.setdefault(name, []).append(ranks)
        tables.append(pd.DataFrame({"id": own.index, "truth": right, "top": list(top_columns(scores[:, :unseen], 5))}))
    table = pd.concat(tables, ignore_index=True)
    if missing := sorted(set(truth.index) - set(table["id"])):
        raise InputError(f"{features}: no features for {len(missing)} pictures: {listed(missing)}")
    return {name: joined(ranks) for name, ranks in parts.items()}, table


def evaluate(model: ZeroShotModel, lexicon: Lexicon, index: pd.DataFrame, features: Path | pd.DataFrame) -> Evaluation:
    """Rank each picture among the classes of `index`, which holds its `id` and `label`."""
    if isinstance(features, Path):
        check_same_origin(model.origin, origin_of(features), features)
    label, wnids = pd.factorize(index["label"], sort=True)
    nouns = nouns_by_key(wnids, lexicon.dictionary, "unseen classes")
    seen = nouns_by_key(model.seen, lexicon.dictionary)
    if both := sorted(set(wnids) & {*model.seen, *model.pictured}):
        raise InputError(f"{len(both)} classes are both seen and unseen: {listed(both, len(both))}")
    prototypes = np.concatenate([model.prototypes(group, lexicon) for group in (nouns, seen)], axis=1)
    ancestors = {wnid for noun in seen for wnid in lexicon.dictionary.ancestors(noun)}
    below_seen = ~wnids.isin(ancestors)
    ranks, table = _rank_pictures(model, prototypes, pd.Series(label, index["id"]), features, below_seen)
    classes, main = table.pop("truth").to_numpy(), ranks["unseen"]

    details = [
        estimate(f"hit_at_{k}", main.hit(k), classes, chance=main.chance(k), shuffled=ranks["shuffled"].hit(k).mean())
        for k in KS
    ]
    details += [estimate(f"class_hit_at_{k}", per_class(main.hit(k), classes), chance=main.chance(k)) for k in KS]
    for name, groups in {"seen_and_unseen": classes, "without_ancestors": classes[below_seen[classes]]}.items():
        for k in KS if len(groups) else ():
            details.append(estimate(f"{name}_hit_at_{k}", ranks[name].hit(k), groups, chance=ranks[name].chance(k)))
    seeds = [main, *(ranks[f"seed{seed}"] for seed in range(1, len(prototypes)))]
    for k in KS if len(seeds) > 1 else ():
        values = [float(seed.hit(k).mean()) for seed in seeds]
        details.append(
            {"measure": f"seeds_hit_at_{k}", "value": np.mean(values), "sd": np.std(values, ddof=1), "seeds": values}
        )
    counts = {"pictures": len(table), "classes": len(nouns), "ancestors_of_seen": int((~below_seen).sum())}
    counts["in_ilsvrc2012"] = int(wnids.isin(ilsvrc_wnids()).sum())
    details += [coverage(nouns, lexicon), {"measure": "test_set", **counts}]

    metrics = {f"hit_at_{k}": float(main.hit(k).mean()) for k in KS}
    metrics |= {f"chance_at_{k}": main.chance(k) for k in (1, 5)}
    names = wnids.to_numpy(object)
    table = table.assign(wnid=names[classes], top=[names[top].tolist() for top in table["top"]], rank=main.rank)
    table = table.assign(hit_at_1=main.hit(1), hit_at_5=main.hit(5))
    curve = pd.DataFrame([{"k": k, "hit": main.hit(k).mean(), "chance": main.chance(k)} for k in range(1, 21)])
    return Evaluation(metrics | {"details": details}, table, curve)
