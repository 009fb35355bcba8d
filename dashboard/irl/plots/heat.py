"""A number for each cell, under a simulated world's objects and demonstrations. Cell centres are at whole x and y."""

from typing import NamedTuple

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.geometry import centres, pixels
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source, span, strokes
from model.arrays import Bools, Floats
from model.irl import Grid, World


class Disc(NamedTuple):
    """How one kind of object is drawn."""

    colour: str
    radius: float  # in cells


RED = "#ff5a36"
BLUE = "#58b4ff"
OBJECT_MARKS = {
    "outer red": Disc(RED, 0.42),
    "outer blue": Disc(BLUE, 0.42),
    "inner red": Disc(RED, 0.18),
    "inner blue": Disc(BLUE, 0.18),
    "blue": Disc(BLUE, 0.24),
    "civilian": Disc(palette.WALL, 0.26),
    "police": Disc(RED, 0.42),
    "fountain": Disc(BLUE, 0.42),
    "tree": Disc("#2e9e4f", 0.36),
    "bench": Disc(palette.ORANGE, 0.22),
}
OTHER_MARK = Disc(RED, 0.24)
GROUND_SIDE = 256  # in cells: more than any board has
LONGEST_MOVE = 3  # in columns. A longer one has gone round a ring road.


class HeatPlot:
    """A board's heatmap. If it is for `simulated` worlds, it also has their objects and the expert's paths."""

    def __init__(self, name: str, simulated: bool = True) -> None:
        self.figure = plot = figures.bare_figure(name=name)
        self._is_simulated = simulated
        self.colours = figures.ColourScale(nan_colour=palette.WALL if simulated else "#0000")
        self.pixels = figures.add_image(plot, self.colours.mapper)
        self._objects = source("x", "y", "colour", "radius")
        self._bands = source("y", "name")
        self._moves = source("x", "y")
        self._visits = source("x", "y", "radius")
        if simulated:
            edge = {"line_color": palette.INK, "line_alpha": 0.7}
            plot.circle("x", "y", "radius", source=self._objects, fill_color="colour", **edge)
            plot.line(source=self._moves, color="white")
            plot.circle("x", "y", "radius", source=self._visits, fill_color="white", **edge)
            plot.hspan("y", source=self._bands, line_color="white", line_width=3)
            label = {"background_fill_color": palette.INK, "background_fill_alpha": 0.6, "padding": 2}
            plot.text(
                -0.5, "y", "name", source=self._bands, anchor="top_left", color="white", text_font_size="11px", **label
            )

    def backdrop(self, case: BoardCase) -> Picture:
        """All that does not depend on a fit."""
        rows, cols = case.grid.shape
        picture: Picture = {self.figure.x_range: span(-0.5, cols - 0.5), self.figure.y_range: span(-0.5, rows - 0.5)}
        if case.world:
            picture |= self._furniture(case.world) | self._footprints(case)
        return picture

    def heat(self, grid: Grid, values: Floats) -> Picture:
        """Colours the cells by (S,) or (rows, columns) values."""
        return {self.pixels: image(grid, values)}

    def blank(self) -> Picture:
        """Clears the colours. A simulated world gets a grey image, for its white paths: the theme owns backgrounds."""
        ground = figures.image(np.full((1, 1), np.nan), -0.5, -0.5, GROUND_SIDE, GROUND_SIDE)
        return {self.pixels: ground} if self._is_simulated else figures.emptied(self.pixels)

    def _furniture(self, world: World) -> Picture:
        """The world's objects, and the names of its bands of rows."""
        cells = [(name, tuple(cell)) for name, where in world.objects.items() for cell in np.argwhere(where)]
        marks = [OBJECT_MARKS.get(name, OTHER_MARK) for name, _ in cells]
        colours = [mark.colour for mark in marks]
        radii = [mark.radius for mark in marks]
        x, y = centres(world.grid, [cell for _, cell in cells]).T
        tops = np.linspace(world.grid.shape[0], 0, len(world.bands), endpoint=False) - 0.5
        return {
            self._objects: columns(x=x, y=y, colour=colours, radius=radii),
            self._bands: columns(y=tops, name=list(world.bands)),
        }

    def _footprints(self, case: BoardCase) -> Picture:
        """A dot that grows with a cell's visits, and a line for each move within a band of rows."""
        if case.is_empty:
            return figures.emptied(self._moves, self._visits)
        points = centres(case.grid, case.grid.cells)
        routes = case.routes
        states, counts = np.unique(np.concatenate(routes), return_counts=True)
        steps = np.vstack([np.c_[route[:-1], route[1:]] for route in routes])  # as states, from and to
        moves = points[np.unique(steps, axis=0)]
        shifts = moves[:, 1] - moves[:, 0]
        radius = np.minimum(0.08 * counts**0.4, 0.2)
        return {
            self._moves: strokes(moves[~wraps(shifts) & (abs(shifts[:, 1]) <= 1)]),
            self._visits: columns(x=points[states, 0], y=points[states, 1], radius=radius),
        }


def image(grid: Grid, values: Floats) -> dict:
    """The part of a picture that covers the board with (S,) or (rows, columns) values."""
    n_rows, n_columns = grid.shape
    return figures.image(pixels(grid, values), -0.5, -0.5, n_columns, n_rows)


def wraps(shifts: Floats) -> Bools:
    """(n,): which of the (n, 2) moves in x and y leave one end of a ring road and come in at the other."""
    return abs(shifts[:, 0]) > LONGEST_MOVE
