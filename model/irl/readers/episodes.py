"""A long table's rows, sorted into episodes."""

from collections.abc import Callable

import numpy as np

from model.arrays import Bools, Floats, Ints
from model.irl.worlds.grid import Grid
from model.tables import Table, TableSource

WHO = ("subject", "participant", "animal", "vehicle", "agent", "user", "session", "run")
NAMES = {  # what each column is looked for under, unless the caller names it
    "episode": ("episode", "trajectory", "track", "path", "bout", "trial", "episode id", "track id", "id", *WHO),
    "time": ("time", "t", "step", "timestep", "timestamp", "datetime", "period", "frame", "date"),
    "state": ("state", "node"),
    "action": ("action",),
    "x": ("x",),
    "y": ("y",),
    "row": ("row",),
    "column": ("column", "col"),
}
MOST_NAMED, HALF_A_DAY = 5, 12 * 3600  # rows in one message; seconds


class Episodes:
    """Arrays have an entry for each row: episode by episode, as they first appear, and in time within each."""

    def __init__(self, source: TableSource | Table, ordered: bool = True, **chosen: str | None) -> None:
        if unknown := set(chosen) - set(NAMES):
            raise TypeError(f"{unknown.pop()!r} is not a column that can be named: those are {', '.join(NAMES)}.")
        self.table, self._chosen, self._ignored = Table.read(source), chosen, () if ordered else ("episode", "time")
        frame, self._keys = self.table.frame, self._episode_columns() if ordered else []
        if frame.empty:
            raise ValueError("The table has no rows.")
        self._order, groups = np.arange(len(frame)), frame.groupby(self._keys or np.zeros(len(frame)), sort=False)
        self.codes: Ints = groups.ngroup().fillna(-1).to_numpy(int)
        self.refuse(self.codes < 0, lambda _: f"{' or '.join(self._keys)} is empty")
        times = self._times() if self.column("time") else self._order
        self._order = np.lexsort((times, self.codes))
        self.codes, times = self.codes[self._order], times[self._order]
        self.goes_on: Bools = np.append(self.codes[1:] == self.codes[:-1], False)
        if 3 * (self.goes_on[:-1] & (np.diff(times) == 0)).sum() > len(times):
            raise ValueError(
                f"The times in {self.column('time')!r} repeat, so they do not order the rows. If a column tells the "
                f'episodes apart, name it "episode". There are {list(frame)!r:.300}.'
            )

    def _episode_columns(self) -> list[str]:
        """All that could tell episodes apart, such as a subject and a trial, but not an id that numbers the rows."""
        if self._chosen.get("episode"):
            return [str(self.column("episode"))]
        found = {name: self.table.find(name) for name in NAMES["episode"]}
        return [
            each for name, each in found.items() if each and not (name == "id" and self.table.frame[each].is_unique)
        ]

    def _times(self) -> Floats:
        """Times of day that fall only at midnight are in order as they stand."""
        times, as_given = self.numbers("time"), np.argsort(self.codes, kind="stable")
        steps = np.diff(times[as_given])[np.diff(self.codes[as_given]) == 0]
        is_clock = self.table.frame[self.column("time")].dtype.kind == "m"
        return self._order.astype(float) if is_clock and (steps[steps < 0] < -HALF_A_DAY).all() else times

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
            lines = [f"{self._where(at)}: {problem(at)}." for at in places[:MOST_NAMED]]
            more = [f"And {len(places) - MOST_NAMED:,} more."] * (len(places) > MOST_NAMED)
            raise ValueError("\n".join([*lines, *more, advice]).strip())

    def _where(self, at: int) -> str:
        row = self.table.frame[self._keys].iloc[[self._order[at]]]
        episode = "/".join(str(row[key].iloc[0]) for key in self._keys)
        return f"Episode {episode}, row {row.index[0]}" if episode and self.codes[at] >= 0 else f"Row {row.index[0]}"


def split(rows: np.ndarray, codes: Ints) -> list[np.ndarray]:
    """Into runs of equal codes."""
    ends = np.r_[np.flatnonzero(np.diff(codes)) + 1, len(codes)].tolist()
    return [rows[begin:end] for begin, end in zip([0, *ends], ends, strict=False) if end > begin]
