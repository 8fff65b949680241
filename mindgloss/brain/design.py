"""A recording dealt into folds, and the same under the null hypothesis."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mindgloss.brain.runs import circular_shifts, levelled, noise_gap, rows_of_each
from mindgloss.brain.splits import Fold, SplitParams, make_folds, run_numbers

FREE_SHIFTS = 99  # at least, where the null needs no refit


@dataclass(frozen=True)
class Design:
    """Trial i showed the stimulus in row i of `trials`, and has the response in row `order[i]`."""

    responses: np.ndarray  # (trials, voxels), with every run at the same mean
    trials: pd.DataFrame
    folds: list[Fold]
    method: str
    average_repeats: bool
    runs: np.ndarray  # (trials,), counted from 0
    stimuli: np.ndarray  # (trials,), counted from 0
    order: np.ndarray  # (trials,); out of order only under the null
    region: np.ndarray | None = None  # the columns of `responses`, if not all are used

    @classmethod
    def of(cls, responses: np.ndarray, trials: pd.DataFrame, split: SplitParams) -> Design:
        """Deal the trials, which have the columns `stimulus`, `run`, `split` and `repeated`."""
        method, folds = make_folds(trials, split, noise_gap(responses))
        return cls.of_folds(responses, trials, folds, method, split.average_repeats)

    @classmethod
    def of_folds(
        cls, responses: np.ndarray, trials: pd.DataFrame, folds: list[Fold], method: str, average_repeats: bool
    ) -> Design:
        """The design of folds that were made earlier."""
        runs, stimuli = run_numbers(trials["run"]), pd.factorize(trials["stimulus"])[0]
        order = np.arange(len(trials))
        return cls(levelled(responses, runs), trials, folds, method, average_repeats, runs, stimuli, order)

    def responses_of(self, rows: np.ndarray) -> np.ndarray:
        """A copy of these trials' responses: (rows, voxels)."""
        if self.region is None:
            return self.responses[self.order[rows]]
        return self.responses[np.ix_(self.order[rows], self.region)]

    def tested(self, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
        """The fold's test rows and their responses; with repeats averaged, each stimulus's first row."""
        if not self.average_repeats:
            return fold.test, self.responses_of(fold.test)
        showings = [fold.test[rows] for rows in rows_of_each(self.stimuli[fold.test])]
        averages = np.stack([self.responses_of(rows).mean(0) for rows in showings])
        return np.array([rows[0] for rows in showings]), averages

    @property
    def final_rows(self) -> np.ndarray:
        """What the model for new data is fitted on: after cross-validation, every trial."""
        return self.folds[0].fitted if len(self.folds) == 1 else np.arange(len(self.trials))

    @property
    def needs_refits(self) -> bool:
        """Whether the null must move training trials too.

        It need not if there is one fold whose test runs hold no training trial: the fitted model
        is then independent of the test responses, and shifting those alone is an exact test.
        """
        first = self.folds[0]
        return len(self.folds) > 1 or bool(np.isin(self.runs[first.test], self.runs[first.fitted]).any())

    def nulls(self, refits: int) -> list[Design]:
        """Up to `refits` designs whose responses are shifted against the stimuli within each run.

        A circular shift breaks the pairing, and keeps the order in time of both.
        """
        if self.needs_refits or not refits:
            return self.shifted(np.arange(len(self.trials)), refits, seed=1)
        return self.shifted(self.folds[0].test, max(refits, FREE_SHIFTS), seed=1)

    def shuffled(self) -> Design:
        """One design with all of its trials shifted, for a control; itself if none can be."""
        return next(iter(self.shifted(np.arange(len(self.trials)), 1, seed=0)), self)

    def shifted(self, rows: np.ndarray, count: int, seed: int) -> list[Design]:
        """Up to `count` designs in which these rows are shifted within their runs."""
        runs = [rows[run] for run in rows_of_each(self.runs[rows])]
        # Shifting a run that shows one stimulus throughout changes nothing.
        varied = [run for run in runs if np.ptp(self.stimuli[run])]
        orders = circular_shifts(varied, len(self.trials), count, seed)
        return [replace(self, order=self.order[order]) for order in orders]
