"""Cross-validation of a decoder, in the true order of the trials and under the null."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindgloss.brain.arguments import Spaces, main_space, rows_of
from mindgloss.brain.decoded import Decoded
from mindgloss.brain.decoders.fitted import Fitted, fit_decoder
from mindgloss.brain.decoders.params import DecoderParams, NetworkParams, PluginParams
from mindgloss.brain.decoders.training import Training
from mindgloss.brain.design import Design
from mindgloss.brain.identification import Columns, null_means
from mindgloss.brain.inference import ENOUGH_REFITS, p_value, why_untested
from mindgloss.brain.splits import Fold
from mindgloss.core.parallel import SMALL, fit_each
from mindgloss.core.progress import track

HOPELESS = 0.25  # a p-value after the first refits that further ones would not make small


class Answer(NamedTuple):
    """What a decoder says of one fold's test trials."""

    fold: int
    decoded: Decoded  # in the main feature space
    scores: np.ndarray  # (trials, candidates)
    candidates: np.ndarray  # a row of the trials table for each held-out stimulus, by its number


Judge = Callable[[Answer], Columns]  # gives `row` and `pairwise`, and whatever else it scores


class Outcome(NamedTuple):
    """One order of the trials, over all folds."""

    trials: Columns
    folds: list[Decoded]  # kept only for the true order and the first of the null


class Tested(NamedTuple):
    """A decoder's outcome beside those of the null."""

    true: Outcome
    null: list[Outcome]
    regions: list[Outcome]
    reason: str | None  # why there is no p-value
    decoder: Fitted  # for new responses


@dataclass
class CrossValidation:
    """Fits a decoder in each fold. `work` is a folder for the networks' checkpoints."""

    design: Design
    spaces: Spaces
    params: DecoderParams
    pools: np.ndarray  # (voxels,)
    judge: Judge
    work: Path | None = None
    on_fit: Callable[[Fitted, Design, Fold], None] | None = None  # sees the true order's decoders
    _last: Fitted = field(init=False)

    def run(self, regions: Sequence[np.ndarray] = ()) -> Tested:
        """The true order, the null, and the columns of each of `regions` alone.

        After the first refits of the null, the rest run only if p may be small.
        """
        own = self.design.shuffled() if self.params.shuffle else self.design
        nulls = own.nulls(self.params.refits)
        first = ENOUGH_REFITS if own.needs_refits else len(nulls)
        true, *others = self.outcomes([own, *nulls[:first], *(replace(own, region=region) for region in regions)])
        null, by_region = others[: len(nulls[:first])], others[len(nulls[:first]) :]
        final = self._last
        so_far = null_means([outcome.trials for outcome in null], "pairwise")
        if nulls[first:] and p_value(true.trials["pairwise"].mean(), so_far) <= HOPELESS:
            null += self.outcomes(nulls[first:], start=first + 1)
        if len(own.folds) > 1:
            everything = Fold(own.final_rows, np.arange(0), np.arange(0))
            final = self._fit(own, everything, self._training(everything), "all")
        asked = self.params.refits if own.needs_refits or not self.params.refits else ENOUGH_REFITS
        return Tested(true, null, by_region, why_untested(len(null), asked), final)

    def outcomes(self, orders: Sequence[Design], start: int = 0) -> list[Outcome]:
        """Folds are the outer loop, so that all orders share the work on a fold's features.

        `start` is the number of the first of these `orders`, where the true one has 0.
        """
        judged: list[list[Columns]] = [[] for _ in orders]
        kept: list[list[Decoded]] = [[] for _ in orders]
        for number in track(range(len(self.design.folds)), "Folds"):
            for place, answer in enumerate(self._answers(number, orders, start)):
                columns = self.judge(answer)
                judged[place].append(columns | {"fold": np.full(len(columns["row"]), number)})
                if start + place <= ENOUGH_REFITS and orders[place].region is None:
                    kept[place].append(answer.decoded)
        joined = [{name: np.concatenate([part[name] for part in parts]) for name in parts[0]} for parts in judged]
        return [Outcome(trials, folds) for trials, folds in zip(joined, kept, strict=True)]

    def _answers(self, number: int, orders: Sequence[Design], start: int) -> Iterator[Answer]:
        design, fold = self.design, self.design.folds[number]
        training, main = self._training(fold), main_space(self.spaces)
        centre = training.joining.parted(training.mean[None])[main][0]
        candidates = fold.test[np.unique(design.stimuli[fold.test], return_index=True)[1]]
        shown = rows_of(self.spaces, candidates)

        def answer_of(decoder: Fitted, order: Design) -> Answer:
            rows, responses = order.tested(fold)
            decoded = Decoded(rows, decoder.predict(responses)[main], centre)
            return Answer(number, decoded, decoder.scores(responses, shown), candidates)

        decoder = self._fit(orders[0], fold, training, f"{number}-{start}")
        if not start:
            self._last = decoder
            if self.on_fit:
                self.on_fit(decoder, orders[0], fold)
        first = answer_of(decoder, orders[0])

        def further_answer(place: int) -> Answer:
            order = orders[place]
            if design.needs_refits or order.region is not None:
                return answer_of(self._fit(order, fold, training, f"{number}-{start}-{start + place}"), order)
            if design.average_repeats:
                return answer_of(decoder, order)
            # The same answers, each now paired with the trial that its response has moved to.
            moved_to = np.argsort(order.order)[orders[0].order[fold.test]]
            return first._replace(decoded=first.decoded._replace(rows=moved_to))

        # A network or a plugin may draw on a random state that threads would share.
        is_linear = not isinstance(self.params, NetworkParams | PluginParams)
        yield first
        at_once = is_linear and design.responses.size <= SMALL
        yield from fit_each(further_answer, range(1, len(orders)), "Refits", at_once)

    def _training(self, fold: Fold) -> Training:
        rows = fold.fitted
        return Training(
            rows_of(self.spaces, rows), self.design.runs[rows], self.design.stimuli[rows], np.isin(rows, fold.val)
        )

    def _fit(self, order: Design, fold: Fold, training: Training, name: str) -> Fitted:
        checkpoint = self.work / f"{name}.safetensors" if self.work else None
        pools = self.pools if order.region is None else pd.factorize(self.pools[order.region])[0]
        return fit_decoder(order.responses_of(fold.fitted), training, self.params, pools, checkpoint)
