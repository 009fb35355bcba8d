"""Continuous tracks, binned to a grid, and results in the tracks' own rows and units."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from model.arrays import Floats, Ints, finite
from model.files import Source
from model.irl.readers.fixes import Fixes, read_fixes
from model.irl.readers.frame import Extent, Frame, checked_extent
from model.irl.readers.pictures import Locate, Picture
from model.irl.readers.rows import Rows
from model.irl.readers.walks import as_demos, walk
from model.irl.trips.trips import Trips
from model.irl.worlds.grid import Grid
from model.tables import Table, TableSource
from model.tables.names import distinct


class Tracks:
    """Tracks on a `grid`, as `trips` or as `demos`. `reading` says what was understood, and what was left out."""

    def __init__(self, fixes: Fixes, frame: Frame, grid: Grid) -> None:
        self._fixes = fixes
        self.frame = frame
        self.grid = grid
        order = fixes.episodes.order
        states = frame.states(fixes.plane[order])
        self._states = np.full(len(fixes.rows), -1)
        self._states[order] = states
        self._reasons = fixes.reasons.copy()
        self._reasons[order[grid.walls.ravel()[states]]] = "its cell is a wall"
        self._reasons[order[states < 0]] = "it is off the grid"

        walks = []
        for each in walk(grid, states, fixes.episodes):
            if each.stops or len(each.states) > 1:
                walks.append(each)
            else:
                self._reasons[each.fixes] = "its track is cut off before it makes a step"
        if not walks:
            raise ValueError("No track moves on the grid's open cells. Are the tracks of the same place and unit?")
        self._walks = walks
        self.demos = as_demos(grid, walks)
        self.reading = fixes.rows.reading(len(fixes.episodes), self._reasons)

    def __repr__(self) -> str:
        unit = " m" if self.frame.in_degrees else ""
        left_out = f", {len(self.reading.left_out):,} rows left out" if self.reading.left_out else ""
        return f"Tracks({self.demos} on {self.grid}, cells of {self.cell_size:.4g}{unit}{left_out})"

    @cached_property
    def paths(self) -> list[Ints]:
        """Each demonstration's (T, 2) rows and columns, from its first cell to its last, with no stays."""
        return [self.grid.cells[each.states] for each in self._walks]

    @cached_property
    def trips(self) -> Trips:
        """The tracks that leave their first cell, each bound for its last."""
        trips = self.grid.trips(path.tolist() for path in self.paths if len(path) > 1)
        trips.positions.frame = (*self.corner, self.cell_size)
        return trips

    @property
    def cell_size(self) -> float:
        """In the tracks' own unit, or in metres if that is degrees."""
        return self.frame.cell_size

    @property
    def corner(self) -> Floats:
        """The grid's bottom left, in the tracks' own units."""
        return self.frame.projection.inverse(self.frame.corner)

    @property
    def centres(self) -> Floats:
        """(S, 2): each state's x and y, or longitude and latitude."""
        return self.frame.place(*self.grid.cells.T.astype(float))

    def cells(self, reward: ArrayLike | None = None) -> pd.DataFrame:
        """A line for each state: its row, its column, its centre in the tracks' own units, and its (S,) reward."""
        row, column = self.grid.cells.T
        cells = pd.DataFrame({"state": np.arange(len(row)), "row": row, "column": column})
        cells[["longitude", "latitude"] if self.frame.in_degrees else ["x", "y"]] = self.centres
        if reward is not None:
            values = finite(reward, "reward")
            if values.shape != row.shape:
                raise ValueError(f"reward must have a value for each of the {len(row)} states, not {values.shape}.")
            cells["reward"] = values
        return cells

    def fixes(self, reward: ArrayLike | None = None) -> pd.DataFrame:
        """The table's own rows and columns, each with its cell, that cell's (S,) reward, and why it is `left_out`."""
        table = self.reading.table
        own = table.frame.assign(**{name: table.labels(name) for name in self.reading.roles.get("episode", [])})
        cells = self.cells(reward).astype(dict.fromkeys(["state", "row", "column"], "Int64"))
        cells.columns = [name if name in ("state", "reward") else f"cell_{name}" for name in cells]
        added = cells.reindex(self._states).assign(left_out=self._reasons).set_axis(own.index)
        return pd.concat([own, added], axis=1).set_axis(distinct([*own, *added]), axis=1)

    def with_walls(self, picture: Source, extent: Extent, invert: bool | None = None) -> Tracks:
        """With the walls of a picture whose edges lie at `extent`: left, right, bottom, top, in the tracks' units."""
        plan = Picture.read(picture)
        walls = plan.walls(self.grid.shape, self._locator(extent), invert)
        return self._on(walls | self.grid.walls, self.grid.terrain)

    def with_feature(self, name: str, picture: Source, extent: Extent) -> Tracks:
        """With a terrain that is a picture's darkness in each cell, from 0 to 1, and 0 beyond its `extent`."""
        plan = Picture.read(picture)
        layer = plan.darkness(self.grid.shape, self._locator(extent))
        return self._on(self.grid.walls, {**self.grid.terrain, name: layer})

    def _on(self, walls: ArrayLike, terrain: dict[str, Floats]) -> Tracks:
        return Tracks(self._fixes, self.frame, Grid(*self.grid.shape, walls, terrain, discount=self.grid.discount))

    def _locator(self, extent: Extent) -> Locate:
        left, right, bottom, top = checked_extent(extent)
        middle = (left + right) / 2

        def locate(rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
            x, y = np.moveaxis(self.frame.place(rows, columns), -1, 0)
            if self.frame.in_degrees:
                x = middle + (x - middle + 180) % 360 - 180  # the same longitude, within 180° of the picture's
            return (top - y) / (top - bottom), (x - left) / (right - left)

        down, across = locate(*self.grid.cells.T.astype(float))
        if not ((abs(down - 0.5) <= 0.5) & (abs(across - 0.5) <= 0.5)).any():
            raise ValueError(f"The extent {extent} is off the tracks' grid: give left, right, bottom and top.")
        return locate


def read_tracks(
    source: TableSource | Table,
    cell_size: float | None = None,
    side: int = 32,
    discount: float = 0.9,
    *,
    like: Tracks | None = None,
    extent: Extent | None = None,
    degrees: bool | None = None,
    split: bool | None = None,
    keep_far: bool = False,
    **options: Any,
) -> Tracks:
    """Read recorded positions, such as a GPS log, and lay them on a grid. Degrees are projected to metres.

    A gap is crossed in a straight line. Like a drawn path, a track keeps its route and its end, but not its pace.
    It raises a `Doubt` if the table is ambiguous.

    Parameters
    ----------
    source : A path, a file's bytes, an open file, a DataFrame or a `Table`, with a row for each position.
    cell_size : The side of a cell, in the tracks' unit, or in metres if that is degrees.
    side : Without a `cell_size`, the number of cells along the longer axis.
    discount : As in `Grid`.
    like : Other tracks, whose grid these share.
    extent : The (left, right, bottom, top) that the grid covers. By default, it just covers the tracks.
    degrees : Whether x and y are longitude and latitude.
    split : Whether a new episode begins at each jump, and wherever time starts again.
    keep_far : Whether to keep the lone positions far from all others, which are otherwise left out as false.
    options : Those of `Table.read`, and the columns for episode, time, x, y, longitude and latitude.

    Returns
    -------
    The `Tracks`. Fit their `grid.task` to their `trips` or their `demos`.
    """
    if like is not None and (cell_size is not None or extent is not None):
        raise ValueError("Tracks that are like others use their cells, so they take no cell_size or extent.")
    fixes = read_fixes(Rows(source, **options), like.frame if like else None, degrees, split, keep_far)
    if like:
        return Tracks(fixes, like.frame, like.grid)
    if extent is None:
        frame = Frame.over(fixes.projection, fixes.plane[fixes.episodes.order], cell_size, side)
    else:
        frame = Frame.within(fixes.projection, extent, cell_size, side)
    return Tracks(fixes, frame, Grid(*frame.shape, discount=discount))
