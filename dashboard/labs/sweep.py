"""A sweep that runs in the background, one cell at a time, so that visitors' sweeps take turns."""

from collections.abc import Sequence
from threading import Event

import pandas as pd

from dashboard.labs.background import SWEEPERS
from model.irl.sweeps import Row, Trial, as_table


class Sweep:
    def __init__(self, trials: Sequence[Trial]) -> None:
        self.trials, self.cancelled, self.ended = trials, False, Event()
        self.rows: list[Row] = []
        if trials:
            SWEEPERS.submit(self._run_next)
        else:
            self.ended.set()

    @property
    def table(self) -> pd.DataFrame:
        return as_table(list(self.rows))

    def cancel(self) -> None:
        self.cancelled = True

    def _run_next(self) -> None:
        row = None if self.cancelled else self.trials[len(self.rows)].run(self._check)
        if row and not self.cancelled:  # a fit that was cut short would score too badly
            self.rows.append(row)
        if self.cancelled or len(self.rows) == len(self.trials):
            self.ended.set()
        else:
            SWEEPERS.submit(self._run_next)

    def _check(self, _step: object) -> None:
        if self.cancelled:
            raise StopIteration
