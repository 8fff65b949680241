"""Scores of captions in whatever form the user holds them."""

from collections.abc import Iterable, Mapping, Set
from os import PathLike
from typing import Any

import pandas as pd

from mindgloss.captioning import scores
from mindgloss.core.errors import InputError
from mindgloss.core.rows import as_texts
from mindgloss.datasets.coco import paired


def score_captions(results: Any, references: Any, subset: bool = False) -> scores.Scores:
    """`bleu_1` to `bleu_4`, `rouge_l` and `cider`, as pycocoevalcap computes them.

    results: one caption for each picture.
    references: one caption or several for each picture.
    subset: let pictures go without a result.

    Each may be a list in the pictures' order, a dict or Series keyed by id, a DataFrame with `id`
    and `caption`, COCO's annotations or results, or the path of a JSON file. CIDEr of a single
    picture is undefined, and None.
    """
    pairs = paired(_document(results, "results"), _document(references, "references"), subset)
    return scores.score_captions(*pairs)[0]


def _document(captions: Any, argument: str) -> Any:
    """A path, or the captions as a JSON file would hold them."""
    if isinstance(captions, str | PathLike):
        return captions
    if isinstance(captions, pd.DataFrame):
        table = captions if "image_id" in captions else captions.rename(columns={"id": "image_id"})
        if not {"image_id", "caption"} <= set(table):
            raise InputError(f"{argument}: a DataFrame needs the columns `id` and `caption`")
        return table.to_dict("records")
    if isinstance(captions, Mapping | pd.Series):
        if "annotations" in captions:
            return captions
        entries = list(captions.items())
    elif isinstance(captions, Iterable) and not isinstance(captions, Set):
        entries = list(enumerate(captions))
        if all(isinstance(entry, Mapping) for _, entry in entries):
            return [entry for _, entry in entries]
    else:
        raise InputError(f"{argument}: expected captions, not {captions!r:.60}")
    return [
        {"image_id": id, "caption": text}
        for id, texts in entries
        for text in as_texts(_without_records(texts), f"{argument}[{id!r}]")
    ]


def _without_records(texts: Any) -> Any:
    """pycocoevalcap keeps a picture's captions as [{"caption": ...}, ...]."""
    if not isinstance(texts, list):
        return texts
    return [text.get("caption") if isinstance(text, Mapping) else text for text in texts]
