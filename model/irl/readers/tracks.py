"""Continuous x/y tracks, binned to a grid."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Ints, whole
from model.irl.mdp import Demos
from model.irl.readers.episodes import Episodes, split
from model.irl.worlds.grid import MOST_CELLS, MOVES, Grid
from model.tables import Table, TableSource

MOST_STEPS = 20_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    grid: Grid
    demos: Demos
    corner: Floats  # the (x, y) of the grid's bottom left
    cell_size: float

    @property
    def centres(self) -> Floats:
        """Each state's (x, y), in the tracks' own units."""
        return self.corner + self.cell_size * (self.grid.task.features[:, :2] + 0.5)

    def __repr__(self) -> str:
        return f"Tracks({self.demos} on {self.grid}, cells of {self.cell_size:.4g})"


def read_tracks(
    source: TableSource | Table, cell_size: float | None = None, side: int = 32, discount: float = 0.9, **columns: str
) -> Tracks:
    """Square cells of `cell_size`, or else `side` of them along the longer axis.

    A gap is crossed in a straight line. Like a drawn path, a track keeps its route and its end, but not its pace.
    """
    rows = Episodes(source, True, **columns)
    points = np.column_stack([rows.numbers("x", gaps=True), rows.numbers("y", gaps=True)])
    seen = ~np.isnan(points).any(1)
    points, codes = points[seen], rows.codes[seen]
    if not len(points) or not (spans := np.ptp(points, axis=0)).any():
        raise ValueError("The tracks never move, so there is nothing to lay a grid over.")
    size = spans.max() / (whole(side, "side", 2) - 1) if cell_size is None else cell_size
    if not 0 < size < np.inf or np.prod(spans / size + 1) > MOST_CELLS:
        raise ValueError(
            f"Tracks that span {spans[0]:g} by {spans[1]:g} need a cell_size "
            f"that gives 1 to {MOST_CELLS:,} cells, not {size:g}."
        )
    corner = points.min(0) - size / 2
    x, y = np.floor(((points - corner) / size).round(9)).astype(int).T
    grid = Grid(int(y.max()) + 1, int(x.max()) + 1, discount=discount)
    return Tracks(grid, _walks(grid, np.column_stack([y.max() - y, x]), codes), corner, float(size))


def _walks(grid: Grid, cells: Ints, codes: Ints) -> Demos:
    """From each cell to the next by side-by-side steps, and from an episode's last by staying."""
    is_last = np.append(codes[1:] != codes[:-1], True)
    shifts = np.where(is_last[:, None], 0, np.roll(cells, -1, 0) - cells)
    counts = np.where(is_last, grid.stays, abs(shifts).sum(1))
    if counts.sum() > MOST_STEPS:
        raise ValueError(
            f"Filling the gaps takes {counts.sum():,} steps, and the limit is {MOST_STEPS:,}: use larger cells."
        )
    leg = np.repeat(np.arange(len(cells)), counts)
    done = np.arange(len(leg)) - (counts.cumsum() - counts)[leg]

    def after(steps: Ints) -> Ints:
        vertical = (2 * abs(shifts[leg, 0]) * steps + counts[leg]) // (2 * counts[leg])
        return cells[leg] + np.sign(shifts[leg]) * np.column_stack([vertical, steps - vertical])

    here, actions = after(done), np.zeros((3, 3), int)
    actions[tuple(np.transpose(MOVES))] = range(len(MOVES))
    steps = np.column_stack([here @ (grid.shape[1], 1), actions[tuple((after(done + 1) - here).T)]])
    return Demos(split(steps, codes[leg]))
