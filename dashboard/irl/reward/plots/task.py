"""The Reward lab's plots for a task that the user brought: each state is a tile at its coordinates."""

from collections.abc import Iterator

import numpy as np
from bokeh.models import LinearColorMapper
from scipy.spatial import KDTree

from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.plots.latent import CloudPlot
from dashboard.irl.reward.plots.reel import Reel
from dashboard.irl.reward.plots.relevance import RelevancePlot
from dashboard.irl.reward.plots.terms import TermsPlot
from dashboard.ui import figures, palette
from dashboard.ui.figures import Panels, Picture, columns, source, span, strokes
from model.arrays import Floats, Ints

MOST_MOVES = 4000
MOST_TIPS = 60  # starts, and as many ends
SMALLEST_TILE = 0.014  # as a share of the plot's side
LARGEST_TILE = 0.25


class TaskPlots:
    def __init__(self) -> None:
        self.latent = CloudPlot("warp")
        self.terms = TermsPlot()
        self.relevance = RelevancePlot()
        self.states = plot = figures.blank_figure(name="states")
        plot.grid.visible = False
        plot.axis.formatter = figures.plain_numbers(digits=10)

        self._ground = source("x", "y")  # it shows until there is a reward
        self._tiles = source("x", "y", "reward")
        fill = {"field": "reward", "transform": self.latent.colours.mapper}
        self._tile_glyphs = [
            plot.rect("x", "y", 1, 1, source=self._ground, color=palette.GREY, alpha=0.2, line_color=None).glyph,
            plot.rect("x", "y", 1, 1, source=self._tiles, color=fill).glyph,
        ]
        self._walls = figures.add_image(plot, LinearColorMapper([palette.WALL], low=0, high=1, nan_color="#0000"))
        self._moves = figures.add_outlined_line(plot, "white", 1.5)
        self._tips = source("x", "y", "marker", "size")
        plot.scatter(source=self._tips, marker="marker", size="size", color="white", line_color=palette.INK)
        figures.to_top_layer(plot.renderers[2:])  # so that playback repaints only the tiles
        self.figures = [plot, self.latent.figure, self.terms.figure, self.relevance.figure]
        self.still_figures = [plot, self.latent.colours.bar]

    def backdrop(self, own: OwnTask) -> Picture:
        low = own.coordinates.min(0)
        high = own.coordinates.max(0)
        middle = (low + high) / 2
        tile, reach = _grid_scale(own) if own.grid else _cloud_scale(own)
        starts = _commonest(np.array([route[0] for route in own.routes], int), MOST_TIPS)
        ends = _commonest(np.array([route[-1] for route in own.routes], int), MOST_TIPS)
        tips = own.coordinates[np.concatenate([starts, ends])]
        ground = own.coordinates[own.shown]
        picture: Picture = {
            self.states.x_range: span(middle[0] - reach[0], middle[0] + reach[0]),
            self.states.y_range: span(middle[1] - reach[1], middle[1] + reach[1]),
            self._ground: columns(x=ground[:, 0], y=ground[:, 1]),
            self._moves: strokes(own.coordinates[_commonest_moves(own)]),
            self._tips: columns(
                x=tips[:, 0],
                y=tips[:, 1],
                marker=["circle"] * len(starts) + ["star"] * len(ends),
                size=[8] * len(starts) + [17] * len(ends),
            ),
        }
        picture |= {glyph: {"width": {"value": tile[0]}, "height": {"value": tile[1]}} for glyph in self._tile_glyphs}
        picture |= figures.emptied(self._walls)
        if own.grid and own.walls.any():
            cell = _cell_size(own)
            walls = np.where(own.grid.walls[::-1], 1.0, np.nan)
            picture[self._walls] = figures.image(walls, *(low - cell / 2), *(high - low + cell))
        return picture

    def panels(self, _own: OwnTask) -> Panels:
        return {
            "Reward": (self.states, self.latent.colours.bar, 1),
            "Latent layer": (self.latent.figure, None, 1),
            "Objective: change since step 0": (self.terms.figure, None, 1),
        }

    def blank(self) -> Picture:
        return figures.emptied(self._tiles) | self.latent.blank() | self.terms.blank() | self.relevance.blank()

    def scales(self, reel: Reel) -> Picture:
        return (
            self.latent.colours.set(*reel.extent(reel.rewards))
            | self.latent.scales(reel.reach)
            | self.terms.scales(reel.terms, *reel.extent(reel.gains), reel.last_step)
        )

    def frames(self, reel: Reel) -> Iterator[Picture]:
        own = reel.case
        assert isinstance(own, OwnTask)
        (x, y) = own.coordinates[own.shown].T
        bars = self.relevance.frames(own.feature_names, [step.relevance for step in reel.steps])
        for index, step in enumerate(reel.steps):
            yield (
                {self._tiles: columns(x=x, y=y, reward=reel.rewards[index])}
                | self.latent.surface(step.surface, reel.reach)
                | self.latent.points(reel.latents[index], reel.rewards[index])
                | self.terms.frame(reel.terms, reel.gains[: index + 1])
                | ({} if step.relevance is None else next(bars))
            )


def _cell_size(own: OwnTask) -> Floats:
    """Across and up, which differ for degrees."""
    assert own.grid
    sizes = np.ptp(own.coordinates, axis=0) / np.maximum(np.subtract(own.grid.shape[::-1], 1), 1)
    return np.where(sizes > 0, sizes, sizes.max() or 1.0)


def _grid_scale(own: OwnTask) -> tuple[Floats, Floats]:
    """A tile's size and half of each axis, such that cells are square."""
    assert own.grid
    cell = _cell_size(own)
    return cell * own.stride, cell * max(own.grid.shape) / 2


def _cloud_scale(own: OwnTask) -> tuple[Floats, Floats]:
    """The same, with tiles as large as the usual gap between states."""
    points = own.coordinates[own.shown]
    spans = np.ptp(points, axis=0)
    spans = np.where(spans > 0, spans, 1.0)
    gaps = KDTree(points / spans).query(points / spans, 2)[0][:, 1]
    tile = spans * np.clip(np.median(gaps), SMALLEST_TILE, LARGEST_TILE)
    return tile, (spans + tile) / 2


def _commonest(items: Ints, most: int) -> Ints:
    distinct, counts = np.unique(items, return_counts=True)
    return distinct[np.argsort(-counts)[:most]]


def _commonest_moves(own: OwnTask) -> Ints:
    """(n, 2) states, from and to."""
    size = len(own.coordinates)
    moves = np.concatenate([np.empty(0, int), *(route[:-1] * size + route[1:] for route in own.routes)])
    return np.column_stack(np.divmod(_commonest(moves, MOST_MOVES), size))
