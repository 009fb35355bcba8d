"""The latent layer D: the grid as a mesh, over the second layer's reward surface."""

from collections.abc import Sequence

import numpy as np

from dashboard.plots import style
from dashboard.plots.style import Picture, columns, source, span, strokes
from model.arrays import Floats
from model.irl import Grid
from model.irl.rewards import Surface

MOST_MESH_LINES = 24  # per side: a larger grid's mesh is thinned
SURFACE_PIXELS = 72


class WarpPlot:
    def __init__(self) -> None:
        self.figure = plot = style.bare_figure(name="warp")
        self.colours = style.ColourScale(nan_colour=style.WALL)
        self._surface = style.add_image(plot, self.colours.mapper)
        self._mesh, self._nodes = source("x", "y"), source("x", "y", "reward")
        plot.line(source=self._mesh, color="white", alpha=0.5)
        fill = {"field": "reward", "transform": self.colours.mapper}
        plot.scatter(source=self._nodes, size=8, fill_color=fill, line_color="white", line_alpha=0.7)
        self._paths = style.add_outlined_line(plot, "white", 2)

    def scales(self, low: float, high: float, reach: float) -> Picture:
        return self.colours.set(low, high) | {
            self.figure.x_range: span(-reach, reach),
            self.figure.y_range: span(-reach, reach),
        }

    def frame(
        self, grid: Grid, latent: Floats, reward: Floats, surface: Surface, paths: Sequence[Sequence[int]], reach: float
    ) -> Picture:
        stride = -(-max(grid.shape) // MOST_MESH_LINES)
        rows, cols = (np.r_[0 : side - 1 : stride, side - 1] for side in grid.shape)
        states = rows[:, None] * grid.shape[1] + cols
        across, down = strokes(latent[states])["data"], strokes(latent[states.T])["data"]
        nodes = states.ravel()
        pixels = reach * (2 * (np.arange(SURFACE_PIXELS) + 0.5) / SURFACE_PIXELS - 1)
        return {
            self._surface: style.image(surface.on_grid(pixels, pixels), -reach, -reach, 2 * reach, 2 * reach),
            self._mesh: columns(**{axis: np.r_[across[axis], down[axis]] for axis in "xy"}),
            self._nodes: columns(x=latent[nodes, 0], y=latent[nodes, 1], reward=reward[nodes]),
            self._paths: strokes(latent[path] for path in paths),
        }

    def blank(self) -> Picture:
        return style.emptied(self._surface, self._mesh, self._nodes, self._paths)
