"""One fit to a drawing, running ahead on a worker thread."""

from collections.abc import Sequence
from concurrent.futures import Future
from itertools import count

from dashboard.labs.background import FITTERS
from dashboard.labs.drawing import Path
from model import irl

_numbers = count()


class Run:
    """`steps` grows as the optimiser goes, and `future` ends with the Fit, or with None if there is no path."""

    def __init__(self, grid: irl.Grid, drawn: Sequence[Path]) -> None:
        self.number, self.grid = next(_numbers), grid
        self.paths: list[Path] = []
        self.left_out: list[Path] = []  # under a wall, or off the board
        for path in drawn:
            (self.paths if all(map(grid.is_open, path)) else self.left_out).append(path)
        self.steps: list[irl.Step] = []
        self._cancelled = False
        self.future: Future[irl.Fit | None] = FITTERS.submit(self._fit)

    def cancel(self) -> None:
        self._cancelled = True

    def _fit(self) -> irl.Fit | None:
        if self._cancelled or not self.paths:
            return None
        return irl.fit(irl.DGPIRL(), self.grid.task, self.grid.demos(self.paths), on_step=self._record)

    def _record(self, step: irl.Step) -> None:
        self.steps.append(step)
        if self._cancelled:
            raise StopIteration
