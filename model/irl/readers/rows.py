"""A table's rows on their way to becoming steps: what its columns mean, and what is refused or left out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from model.arrays import Bools, Floats, Ints
from model.irl.readers.roles import NAMES, Roles, guess_roles
from model.irl.worlds.grid import Grid, from_xy
from model.tables import Doubt, Table, TableSource
from model.tables.names import plain
from model.tables.table import TABLE_OPTIONS

MOST_NAMED = 5  # rows in one message


@dataclass(frozen=True, eq=False)
class Reading:
    """What was understood of a table of steps."""

    table: Table
    roles: Roles  # those that were used
    n_episodes: int
    n_rows: int  # that were used
    left_out: dict[Any, str]  # by row in the file: why. It includes the table's own.

    def __repr__(self) -> str:
        return f"Reading({self.n_episodes} episodes, {self.n_rows} rows, {len(self.left_out)} left out, {self.roles})"


class Rows:
    """A table and its columns' roles. Arrays have an entry for each of the table's rows, in its order.

    `options` are those of `Table.read`, and the columns for any roles.
    """

    def __init__(self, source: TableSource | Table, **options: Any) -> None:
        self.table = Table.read(source, **{name: options[name] for name in options if name in TABLE_OPTIONS})
        if self.table.frame.empty:
            raise ValueError("The table has no rows.")
        chosen = {name: options[name] for name in options if name not in TABLE_OPTIONS}
        self.roles = guess_roles(self.table, **chosen)
        self.chosen = {role for role in chosen if chosen[role] is not None}  # the roles that the caller settled
        self.used = {"episode", "time"}  # the roles whose columns have been read

    def __len__(self) -> int:
        return len(self.table.frame)

    def has(self, *roles: str) -> bool:
        """Whether each of these roles has a column."""
        return all(self.roles[role] for role in roles)

    def has_own_name(self, role: str) -> bool:
        """Whether its column has one of the role's very names, as x is and pos_x is not."""
        return any(plain(name) in NAMES[role] for name in self.roles[role])

    def free(self) -> list[str]:
        """The columns without a role."""
        taken = {name for names in self.roles.values() for name in names}
        return [name for name in self.table.frame if name not in taken]

    def column(self, role: str) -> str:
        """The name of the role's column. It raises a Doubt if none was found."""
        if not self.roles[role]:
            raise self.which(role, f"It is not clear which column holds {role}.")
        self.used.add(role)
        return self.roles[role][0]

    def which(self, role: str, cause: str) -> Doubt:
        """The Doubt that asks which of the unused columns of numbers plays `role`."""
        taken = {name for each in self.used | self.chosen for name in self.roles[each]}
        numeric = [name for name in self.table.frame if name not in taken and self.table.kind(name) in "iuf"]
        there_are = f"The table has {list(self.table.frame)!r:.300}."
        return Doubt(f"{cause} {there_are}", role, {name: {role: name} for name in numeric})

    def numbers(self, role: str, gaps: bool = False, whole: bool = False) -> Floats:
        """The role's column, which must hold numbers, and `whole` ones if asked. With `gaps`, an empty cell is NaN."""
        name = self.column(role)
        values, _ = self.table.numbers(name)
        is_faulty = np.isnan(values)
        if gaps:
            is_faulty &= ~self.table.is_missing(name)
        self.refuse(is_faulty, lambda at: self.table.fault(name, at))
        if whole:
            self.refuse(values % 1 > 0, lambda at: f"{name} is {values[at]:g}, which is no whole number")
        return values

    def states(self, count: int, grid: Grid | None) -> Ints:
        """Each row's state, out of `count`.

        It comes from a state column or, on a grid, from row and column, or from x and y counted from the bottom left.
        """
        forms = [("state",), ("row", "column"), ("x", "y")] if grid else [("state",)]
        chosen = [form for form in forms if any(role in self.chosen and self.has(role) for role in form)]
        named = [form for form in forms if self.has(*form) and all(map(self.has_own_name, form))]
        found = chosen or named or [form for form in forms if self.has(*form)]
        if not found:
            others = ", or x and y, or row and column" if grid else ""
            raise self.which("state", f"The table needs a column state{others}.")
        if grid is None or found[0] == ("state",):
            states = self.numbers("state", whole=True)
            outside = (states < 0) | (states >= count)
            self.refuse(outside, lambda at: f"state {states[at]:g} is not from 0 to {count - 1}")
            return states.astype(int)
        n_rows, n_columns = grid.shape
        if found[0] == ("row", "column"):
            row = self.numbers("row", whole=True)
            column = self.numbers("column", whole=True)
        else:
            row, column = from_xy(grid.shape, self.numbers("x", whole=True), self.numbers("y", whole=True))
        outside = (row < 0) | (column < 0) | (row >= n_rows) | (column >= n_columns)
        self.refuse(outside, lambda _: f"the cell is outside the {n_rows} × {n_columns} grid")
        return (row * n_columns + column).astype(int)

    def refuse(self, faulty: Bools, problem: Callable[[int], str]) -> None:
        """Raise a ValueError if any row is `faulty`, with the message that `describe` gives."""
        if faulty.any():
            raise ValueError(self.describe(faulty, problem))

    def describe(self, faulty: Bools, problem: Callable[[int], str]) -> str:
        """A line for each of the first few `faulty` rows: where it is, and the `problem` at its position."""
        positions = np.flatnonzero(faulty)
        lines = [f"{self._where(at)}: {problem(at)}." for at in positions[:MOST_NAMED]]
        if len(positions) > MOST_NAMED:
            lines.append(f"And {len(positions) - MOST_NAMED:,} more.")
        return "\n".join(lines)

    def reading(self, n_episodes: int, reasons: np.ndarray) -> Reading:
        """The summary for the user. `reasons` says why each row was left out, and is "" for one that was used."""
        is_out = reasons != ""
        left_out = dict(zip(self.table.frame.index[is_out].tolist(), reasons[is_out], strict=True))
        roles = {role: names for role, names in self.roles.items() if names and role in self.used}
        n_used = int((~is_out).sum())
        return Reading(self.table, roles, n_episodes, n_rows=n_used, left_out=self.table.left_out | left_out)

    def _where(self, at: int) -> str:
        row = self.table.frame[self.roles["episode"]].iloc[[at]]
        if row.empty or row.isna().any(axis=None):
            return f"Row {row.index[0]}"
        return f"Episode {'/'.join(str(row[name].iloc[0]) for name in row)}, row {row.index[0]}"
