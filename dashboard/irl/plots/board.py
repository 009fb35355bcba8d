"""The gridworld: a heatmap under walls, terrain, paths and overlays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bokeh.models import LinearColorMapper
from bokeh.transform import dodge

from dashboard.irl.board_case import BoardCase
from dashboard.irl.geometry import arrows, centres
from dashboard.irl.plots.heat import HeatPlot, image, wraps
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source, strokes
from model.arrays import Bools, Floats
from model.irl.worlds.grid import MOVES, Cell, Grid


class TerrainMark(NamedTuple):
    """What is drawn in each of a terrain's cells. Each has its own shape, so that colour is never the only cue."""

    colour: str
    line: list[tuple[float, float]]  # x and y from the cell's centre


TERRAIN_MARKS = {
    "mud": TerrainMark("#f0a35e", [(-0.3, -0.3), (0.3, 0.3), (np.nan, np.nan), (-0.3, 0.3), (0.3, -0.3)]),
    "water": TerrainMark("#8fd8ff", [(-0.36, -0.08), (-0.18, 0.1), (0, -0.08), (0.18, 0.1), (0.36, -0.08)]),
    "grass": TerrainMark("#d2f5a8", [(-0.24, 0.2), (0, -0.26), (0, 0.28), (0, -0.26), (0.24, 0.2)]),
}


class BoardPlot(HeatPlot):
    """The board that is drawn on."""

    def __init__(self, simulated: bool, name: str = "board") -> None:
        super().__init__(name, simulated)
        plot = self.figure
        self._lattice = source("x", "y")
        plot.line(source=self._lattice, color=palette.GREY, alpha=0.25)
        self._walls = figures.add_image(plot, LinearColorMapper([palette.WALL], low=0, high=1, nan_color="#0000"))
        self._terrain = {
            name: figures.add_outlined_line(plot, mark.colour, 1.5) for name, mark in TERRAIN_MARKS.items()
        }
        self._arrows = source("x", "y")
        plot.line(dodge("x", 0.04), dodge("y", -0.04), source=self._arrows, color=palette.INK)  # a shadow
        plot.line(source=self._arrows, color="white")  # lines wider than a pixel paint far more slowly
        self._left_out = figures.add_outlined_line(plot, palette.VERMILION, 3, line_dash=[2, 8])
        self._paths = figures.add_outlined_line(plot, "white", 3)
        self._tips = source("x", "y", "marker", "size")
        plot.scatter(source=self._tips, marker="marker", size="size", color="white", line_color=palette.INK)
        self._rollout = figures.add_outlined_line(plot, palette.ROUTE, 3)
        self._rollout_start = source("x", "y")
        plot.scatter(source=self._rollout_start, marker="diamond", size=18, color=palette.ROUTE, line_color=palette.INK)
        self._target = source("x", "y")
        for colour, width in ((palette.INK, 6), (palette.ROUTE, 3)):
            plot.scatter(
                source=self._target, marker="circle_dot", size=20, fill_color=None, color=colour, line_width=width
            )
        figures.to_top_layer(plot.renderers[1:])  # so that playback repaints only the heatmap

    def backdrop(self, case: BoardCase) -> Picture:
        grid = case.grid
        picture = super().backdrop(case) | {
            self._lattice: strokes(_lines_between_cells(grid)),
            self._walls: image(grid, np.where(grid.walls, 1, np.nan)),
        }
        picture |= self._drawn_paths(case)
        for name, mark in TERRAIN_MARKS.items():
            patch: Bools = grid.terrain.get(name, np.zeros(grid.shape)) > 0
            picture[self._terrain[name]] = strokes(centres(grid, np.argwhere(patch))[:, None] + mark.line)
        return picture

    def _drawn_paths(self, case: BoardCase) -> Picture:
        """Each runs from a circle to a star. Those that are left out are dotted."""
        lines = [centres(case.grid, path) for path in case.paths]
        x, y = np.reshape([line[[0, -1]] for line in lines], (-1, 2)).T
        return {
            self._paths: strokes(lines),
            self._left_out: strokes(centres(case.grid, path) for path in case.left_out),
            self._tips: columns(x=x, y=y, marker=["circle", "star"] * len(lines), size=[9, 20] * len(lines)),
        }

    def behaviour(self, case: BoardCase, policy: Floats | None, rollout: Sequence[int]) -> Picture:
        """Arrows for an (S, A) policy, and a line through a rollout's states. Either can be left out."""
        route = centres(case.grid, case.grid.cells[list(rollout)])
        picture = {}
        if policy is not None:
            picture[self._arrows] = strokes(arrows(case.grid, policy, case.world.arrows if case.world else MOVES))
        if rollout:
            breaks = 1 + np.flatnonzero(wraps(np.diff(route, axis=0)))
            picture[self._rollout] = strokes(np.split(route, breaks))
            picture[self._rollout_start] = columns(x=route[:1, 0], y=route[:1, 1])
        return picture

    def target(self, grid: Grid, cell: Cell | None) -> Picture:
        """A ring on this cell, or on none."""
        return {self._target: strokes([centres(grid, [cell] if cell else [])])}

    def blank(self) -> Picture:
        return super().blank() | figures.emptied(self._arrows, self._rollout, self._rollout_start, self._target)


def _lines_between_cells(grid: Grid) -> list[list[tuple[float, float]]]:
    n_rows, n_columns = grid.shape
    upright = [[(x + 0.5, -1.0), (x + 0.5, n_rows)] for x in range(n_columns - 1)]
    level = [[(-1.0, y + 0.5), (n_columns, y + 0.5)] for y in range(n_rows - 1)]
    return upright + level
