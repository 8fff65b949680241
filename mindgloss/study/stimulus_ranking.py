"""`decode` without a captioner or a zero-shot model: which stimulus does each response fit?"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mindgloss.brain.arguments import ONLY_SPACE, Spaces
from mindgloss.brain.decoder import BrainDecoder
from mindgloss.brain.design_files import mean_features
from mindgloss.brain.recording import as_trained
from mindgloss.core.errors import InputError
from mindgloss.core.features import layers_of, read_features
from mindgloss.core.ranking import top_columns
from mindgloss.core.rows import as_texts
from mindgloss.core.stimuli import pictures_of
from mindgloss.core.stored import model_header
from mindgloss.core.tables import read_table
from mindgloss.study.settings import Settings
from mindgloss.words.texts import TextEncoder


def text_encoder(root: Path, settings: Settings, name: str) -> TextEncoder:
    """One of the `texts.encoders` of the study in `root`."""
    params = settings.texts.encoders[name]
    if params.model and (root / params.model).is_dir():  # a folder is named from the study's root
        params = params.model_copy(update={"model": str(root / params.model)})
    return TextEncoder(params, root / "data/words/vectors", root / ".cache")


@dataclass
class StimulusRanking:
    """The stimuli of one recording of the study in `root`, and its decoders."""

    root: Path
    settings: Settings
    recording: str

    def rank(
        self, responses: np.ndarray, decoder: str, among: Iterable[str] | None, top: int
    ) -> list[list[dict[str, Any]]]:
        """For each row of `responses` (trials, voxels), the `top` candidates with their scores.

        The candidates are the recording's stimuli, or those in `among`: any texts, or names of
        pictures in its set. A score is the mean over the feature spaces.
        """
        if top < 1:
            raise InputError(f"top must be 1 or more, not {top}")
        chosen = None if among is None else list(dict.fromkeys(as_texts(among, "among")))
        stimuli = read_table(self.root / "data/designs" / self.recording / "stimuli.parquet")
        own = stimuli["same_as"].unique().tolist()
        scores = [
            self._scores(responses, decoder, space, own, chosen) for space in self.settings.backbones_of(self.recording)
        ]
        mean, names = np.mean(scores, axis=0), chosen or self._shown_as(own)
        return [
            [{"name": names[column], "score": float(row[column])} for column in best]
            for row, best in zip(mean, top_columns(mean, top), strict=True)
        ]

    def _scores(
        self,
        responses: np.ndarray,
        decoder: str,
        space: str,
        own: list[str],
        chosen: list[str] | None,
    ) -> np.ndarray:
        """(trials, candidates), as the decoder identifies."""
        data = self.root / "data"
        folder = data / "models/decode" / self.recording / space / decoder / "decoder"
        model, table = BrainDecoder.load(folder), data / f"designs/{self.recording}/features/{space}.parquet"
        candidates = (
            self._features(chosen, space)
            if chosen
            else {layer: read_features(table, own, layer) for layer in layers_of(table)}
        )
        # A network decodes only the last layer.
        fitted = {layer: candidates[layer] for layer in model.shapes_.widths}
        return model.identify(as_trained(responses, model_header(folder)), fitted)

    def _features(self, names: list[str], space: str) -> Spaces:
        """(names, width) features of texts, or of pictures and folders in the recording's set."""
        if self.recording in self.settings.texts.recordings:
            return {ONLY_SPACE: text_encoder(self.root, self.settings, space).embed_known(names)}
        pictures = self.settings.brain.studies[self.recording].pictures
        index = read_table(self.root / "data/index" / pictures / "index.parquet")
        stimuli = list(pictures_of(names, index["id"].tolist()).values())
        return mean_features(self.root / "data/features" / pictures, space, stimuli)

    def _shown_as(self, stimuli: list[str]) -> list[str]:
        """A text stands for itself, and a picture is known by its name."""
        if self.recording not in self.settings.texts.recordings:
            return stimuli
        index = read_table(self.root / "data/index" / self.recording / "index.parquet")
        return index.set_index("id")["text"][stimuli].tolist()
