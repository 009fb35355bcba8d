"""A sweep that runs in the background, and whose rows can be read as they arrive."""

from collections.abc import Sequence

import pandas as pd

from dashboard.runtime.jobs import Interest, Job, Pause
from model.irl.sweeps import Row, Trial, as_table


class Sweep:
    def __init__(self, trials: Sequence[Trial]) -> None:
        self.trials, self._interest = trials, Interest()
        self.rows: list[Row] = []
        self.future = Job(self._run, self._interest).future

    @property
    def table(self) -> pd.DataFrame:
        return as_table(list(self.rows))

    def cancel(self) -> None:
        self._interest.withdraw()

    def _run(self, pause: Pause) -> None:
        for trial in self.trials:
            row = trial.run(lambda _step: pause())
            pause()  # a fit that was cut short would score too badly
            self.rows.append(row)
