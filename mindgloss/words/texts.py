"""Words and sentences as stimuli. They get an index and features, as pictures do."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mindgloss.core.errors import InputError, listed
from mindgloss.core.features import Origin
from mindgloss.core.files import digest
from mindgloss.core.progress import console
from mindgloss.core.ranking import unit
from mindgloss.core.stimuli import text_key
from mindgloss.words.params import TextEncoderParams
from mindgloss.words.sentences import embed
from mindgloss.words.vectors import WordVectors


def text_index(trials: pd.DataFrame, source: object) -> pd.DataFrame:
    """A row for each of the trials' stimuli: `id` (its name), `hash`, `label` and `text`.

    Stimuli with the same text have the same hash, like copies of a picture, and so share a split.
    """
    if "text" not in trials:
        raise InputError(f"{source}: its trials have no `text` column")
    texts = trials["text"].map(lambda text: " ".join(text.split()))
    index = pd.DataFrame({"id": trials["stimulus"], "hash": texts.map(text_key).map(digest)})
    index = index.assign(label="", text=texts).drop_duplicates(["id", "hash"], ignore_index=True)
    if empty := index["id"][index["text"] == ""].tolist():
        raise InputError(
            f"{source}: {len(empty)} stimuli have a trial with no text: {listed(empty)}; "
            "give them one, or leave them out with `only`"
        )
    if several := index["id"][index["id"].duplicated()].unique().tolist():
        raise InputError(f"{source}: {len(several)} stimuli have several texts: {listed(several)}")
    return index


class TextEncoder:
    """A sentence encoder, or the mean of a text's word vectors.

    vectors: the folder that holds each set of word vectors under its name.
    cache: a folder in which a sentence encoder's results are kept.
    """

    def __init__(self, params: TextEncoderParams, vectors: Path, cache: Path | None = None) -> None:
        self.params, self.cache = params, cache
        self.vectors = WordVectors.load(vectors / params.vectors) if params.vectors else None

    def origin(self) -> Origin:
        """What the features record of their maker."""
        name = self.params.model or f"the word vectors {self.params.vectors}"
        weights = self.vectors.fingerprint if self.vectors else name
        return {"name": name, "weights": weights, "preprocessing": None}

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, width) rows of length 1, or of zeros where the word vectors know no word."""
        row_of, distinct = pd.factorize(np.array(texts, object))
        if self.vectors:
            rows = unit(np.stack([self.vectors.mean(text) for text in distinct]))
        else:
            rows = embed(distinct.tolist(), str(self.params.model), self.cache)
        return rows[row_of].astype(np.float32)

    def embed_known(self, texts: Sequence[str]) -> np.ndarray:
        """Like `embed`, but a text with no known word is refused."""
        rows = self.embed(texts)
        if unknown := [text for text, row in zip(texts, rows, strict=True) if not row.any()]:
            raise InputError(f"{self.origin()['name']} know no word of {listed(unknown)}")
        return rows

    def features(self, texts: Sequence[str]) -> np.ndarray:
        """Like `embed`, but a text with no known word gets the mean of the others.

        Zeros would set such texts far apart from all others, and so make them easy to decode.
        """
        rows = self.embed(texts)
        unknown = ~rows.any(1)
        if unknown.any():
            name, examples = self.origin()["name"], listed(np.array(texts, object)[unknown])
            fault = f"{name} know no word of {unknown.sum()} of {len(texts)} texts: {examples}"
            if unknown.mean() > 0.5:
                raise InputError(f"{fault}; use vectors of their language, or a sentence encoder")
            console.print(f"{fault}. Each gets the mean vector of the other texts.")
            rows[unknown] = rows[~unknown].mean(0)
        return rows
