"""A sweep over methods, numbers of paths and seeds, which runs in the background."""

from collections.abc import Iterable
from concurrent.futures import Future
from functools import partial

import pandas as pd

from dashboard.irl.catalogue import METHODS, WORLDS
from dashboard.runtime.jobs import Interest, Job, Pause
from model.irl.sweeps import Row, as_table, trials

RIVALS = ("DGP-IRL", "GPIRL", "MaxEnt")
COUNTS = (2, 4, 8, 16, 32)  # of expert paths


class Sweep:
    """The trials of one world and size. A trial always gives the same row, so those already `known` are not run."""

    def __init__(self, world: str, size: int, n_seeds: int, known: Iterable[Row] = ()) -> None:
        self.world = world
        self.size = size
        self.n_seeds = n_seeds
        methods = {method: METHODS[method].model for method in RIVALS}
        self.trials = trials({world: partial(WORLDS[world].build, size)}, methods, COUNTS, range(n_seeds))
        self._rows = {(row["method"], row["demonstrations"], row["seed"]): row for row in known}
        self._interest = Interest()
        self.future: Future[None] = Future()
        self.future.set_result(None)

    @property
    def known(self) -> list[Row]:
        """All its rows, including those of seeds beyond `n_seeds`, from an earlier and longer sweep."""
        return list(self._rows.values())

    @property
    def rows(self) -> list[Row]:
        """The rows of this sweep's own trials so far."""
        return [row for row in self.known if row["seed"] < self.n_seeds]

    @property
    def table(self) -> pd.DataFrame:
        return as_table(self.rows)

    @property
    def is_running(self) -> bool:
        return not self.future.done()

    @property
    def label(self) -> str:
        return f"{self.world}, size {self.size}, {self.n_seeds} seeds"

    def start(self) -> None:
        """Run the missing trials as a job. `future` ends when that does."""
        self.future = Job(self._run, self._interest).future

    def cancel(self) -> None:
        """Stop at the next step of the present trial, which gives no row."""
        self._interest.withdraw()

    def _run(self, pause: Pause) -> None:
        for trial in self.trials:
            key = trial.method, trial.demonstrations, trial.seed
            if key not in self._rows:
                row = trial.run(lambda _step: pause())
                pause()  # a fit that was cut short would score too badly
                self._rows[key] = row
