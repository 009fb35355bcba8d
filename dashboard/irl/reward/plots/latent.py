"""States as points in a plane, over the second layer's reward surface."""

from collections.abc import Sequence

import numpy as np

from dashboard.irl import geometry
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source, span, strokes
from model.arrays import Floats
from model.irl import Grid
from model.irl.rewards import Surface

SURFACE_PIXELS = 72
NUDGE = 0.035  # of the axes' reach: about one marker


class CloudPlot:
    """Points over a heatmap. They share its colour scale, unless they are given one of their own."""

    def __init__(self, name: str, point_colours: figures.ColourScale | None = None) -> None:
        self.figure = plot = figures.bare_figure(name=name)
        self.colours = figures.ColourScale(nan_colour=palette.WALL)
        self._surface = figures.add_image(plot, self.colours.mapper)
        self._points = source("x", "y", "reward")
        fill = {"field": "reward", "transform": (point_colours or self.colours).mapper}
        plot.scatter(source=self._points, size=8, fill_color=fill, line_color="white", line_alpha=0.7)

    def scales(self, reach: float) -> Picture:
        """Both axes, from `-reach` to `reach`."""
        return {self.figure.x_range: span(-reach, reach), self.figure.y_range: span(-reach, reach)}

    def surface(self, surface: Surface | None, reach: float) -> Picture:
        """The reward at every place within `reach`. Without a surface, the ground is grey."""
        pixels = reach * (2 * (np.arange(SURFACE_PIXELS) + 0.5) / SURFACE_PIXELS - 1)
        heights = surface.on_grid(pixels, pixels) if surface else np.full((1, 1), np.nan)
        return {self._surface: figures.image(heights, -reach, -reach, 2 * reach, 2 * reach)}

    def points(self, points: Floats, reward: Floats) -> Picture:
        """(n, 2) points, coloured by their (n,) reward."""
        return {self._points: columns(x=points[:, 0], y=points[:, 1], reward=reward)}

    def crowd(self, points: Floats, reward: Floats, reach: float) -> Picture:
        """As `points`, for states that can coincide. They are nudged and shuffled, the same way in every frame."""
        rng = np.random.default_rng(0)
        order = rng.permutation(len(points))
        nudges = rng.uniform(-NUDGE, NUDGE, points.shape)
        return self.points(points[order] + reach * nudges, reward[order])

    def blank(self) -> Picture:
        """Clears the surface and the points."""
        return figures.emptied(self._surface, self._points)


class MeshPlot(CloudPlot):
    """A map's points, joined as they are on the grid."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._mesh = source("x", "y")
        renderers = self.figure.renderers
        self.figure.line(source=self._mesh, color="white", alpha=0.5)
        renderers.insert(1, renderers.pop())  # under the points
        self._paths = figures.add_outlined_line(self.figure, "white", 2)

    def mesh(self, grid: Grid, latent: Floats, reward: Floats, paths: Sequence[Sequence[int]]) -> Picture:
        """The grid at its (S, 2) latent points, coloured by (S,) reward, under paths given as states."""
        knots = geometry.net(*grid.shape).knots
        x, y = geometry.mesh(grid.shape, latent).T
        return self.points(latent[knots], reward[knots]) | {
            self._mesh: columns(x=x, y=y),
            self._paths: strokes(latent[path] for path in paths),
        }

    def blank(self) -> Picture:
        return super().blank() | figures.emptied(self._mesh, self._paths)
