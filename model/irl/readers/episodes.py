"""A long table's rows, sorted into episodes."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from model.arrays import Bools, Floats, Ints
from model.irl.worlds.grid import Grid
from model.tables import Table, TableSource

NAMES = {  # what each column is looked for under, unless the caller names it
    "episode": ("episode", "trajectory", "track", "path", "bout", "trial", "episode id", "track id", "id"),
    "time": ("time", "t", "step", "timestep", "timestamp", "datetime", "period", "frame", "date"),
    "state": ("state", "node"),
    "action": ("action",),
    "x": ("x",),
    "y": ("y",),
    "row": ("row",),
    "column": ("column", "col"),
}
MOST_NAMED = 5  # rows in one message


class Episodes:
    """Arrays have an entry for each row: episode by episode, as they first appear, and in time within each."""

    def __init__(self, source: TableSource | Table, ordered: bool = True, **chosen: str | None) -> None:
        if unknown := set(chosen) - set(NAMES):
            raise TypeError(f"{unknown.pop()!r} is not a column that can be named: those are {', '.join(NAMES)}.")
        self.table, self._chosen, self._ignored = Table.read(source), chosen, () if ordered else ("episode", "time")
        frame, episode = self.table.frame, self.column("episode")
        if frame.empty:
            raise ValueError("The table has no rows.")
        self.codes: Ints
        self.labels: pd.Index
        self.codes, self.labels = pd.factorize(frame[episode] if episode else np.zeros(len(frame)))
        self._order = np.arange(len(frame))
        self.refuse(self.codes < 0, lambda _: f"{episode} is empty")
        times = self.numbers("time") if self.column("time") else self._order
        self._order = np.lexsort((times, self.codes))
        self.codes, times = self.codes[self._order], times[self._order]
        self.goes_on: Bools = np.append(self.codes[1:] == self.codes[:-1], False)
        if not episode and len(times) > 1.5 * len(np.unique(times)):
            raise ValueError(
                f"The times repeat, but no column tells the episodes apart. "
                f'Name one "episode". There are {list(frame)!r:.300}.'
            )

    def column(self, role: str, required: bool = False) -> str | None:
        chosen = self._chosen.get(role)
        return None if role in self._ignored else self.table.find(chosen or NAMES[role], required or bool(chosen))

    def numbers(self, role: str, gaps: bool = False, whole: bool = False) -> Floats:
        """With `gaps`, an empty cell is NaN."""
        name = str(self.column(role, required=True))
        values, is_empty = (
            self.table.numbers(name)[0][self._order],
            self.table.frame[name].isna().to_numpy()[self._order],
        )
        self.refuse(np.isnan(values) & ~(is_empty & gaps), lambda at: self.table.fault(name, self._order[at]))
        if whole:
            self.refuse(values % 1 > 0, lambda at: f"{name} is {values[at]:g}, which is no whole number")
        return values

    def states(self, count: int, grid: Grid | None) -> Ints:
        """From a state column or, on a grid, from row and column, or from x and y counted from the bottom left."""
        if grid is None or self.column("state"):
            states = self.numbers("state", whole=True)
            self.refuse(
                (states < 0) | (states >= count), lambda at: f"state {states[at]:g} is not from 0 to {count - 1}"
            )
            return states.astype(int)
        if self.column("row") and self.column("column"):
            row, column = self.numbers("row", whole=True), self.numbers("column", whole=True)
        elif self.column("x") and self.column("y"):
            row, column = grid.shape[0] - 1 - self.numbers("y", whole=True), self.numbers("x", whole=True)
        else:
            raise ValueError(
                "The table needs a column state, or x and y, or row and column. "
                f"It has {list(self.table.frame)!r:.300}."
            )
        outside = (row < 0) | (column < 0) | (row >= grid.shape[0]) | (column >= grid.shape[1])
        self.refuse(outside, lambda _: f"the cell is outside the {grid.shape[0]} × {grid.shape[1]} grid")
        return (row * grid.shape[1] + column).astype(int)

    def refuse(self, faulty: Bools, problem: Callable[[int], str], advice: str = "") -> None:
        if len(places := np.flatnonzero(faulty)):
            rows, episode = self.table.frame.index[self._order], self.column("episode")
            lines = [
                (f"Episode {self.labels[self.codes[at]]}, row" if episode and self.codes[at] >= 0 else "Row")
                + f" {rows[at]}: {problem(at)}."
                for at in places[:MOST_NAMED]
            ]
            more = [f"And {len(places) - MOST_NAMED:,} more."] * (len(places) > MOST_NAMED)
            raise ValueError("\n".join([*lines, *more, advice]).strip())


def split(rows: np.ndarray, codes: Ints) -> list[np.ndarray]:
    """Into runs of equal codes."""
    ends = np.r_[np.flatnonzero(np.diff(codes)) + 1, len(codes)].tolist()
    return [rows[begin:end] for begin, end in zip([0, *ends], ends, strict=False) if end > begin]
