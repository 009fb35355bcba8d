"""The Reward lab's plots for a task that the user brought: each state is a tile, or each link a line."""

from collections.abc import Iterator

import numpy as np
from bokeh.models import LinearColorMapper
from scipy.spatial import KDTree

from dashboard.irl import geometry
from dashboard.irl.case import Case
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.place import Place
from dashboard.irl.reward.plots.latent import CloudPlot
from dashboard.irl.reward.plots.reel import Reel
from dashboard.irl.reward.plots.relevance import RelevancePlot
from dashboard.irl.reward.plots.terms import TermsPlot
from dashboard.ui import figures, palette
from dashboard.ui.figures import Panels, Picture, SlidePlot, columns, source, span, strokes
from model.arrays import Floats, Ints

MOST_MOVES = 4000
MOST_TIPS = 60  # starts, and as many ends
SMALLEST_TILE = 0.014  # as a share of the plot's side
LARGEST_TILE = 0.25
OVER_PICTURE = 0.45  # the tiles' opacity


class TaskPlots:
    """The `Plots` for an `OwnTask` or an `OwnNetwork`. `states` is the figure that takes the board's place."""

    def __init__(self) -> None:
        self.latent = CloudPlot("warp")
        self.terms = TermsPlot()
        self.relevance = RelevancePlot()
        self.states = plot = figures.blank_figure(name="states")
        plot.grid.visible = False
        plot.axis.formatter = figures.plain_numbers(digits=10)

        self.reach = np.ones(2)  # half of each axis
        self._place = source("url", "x", "y", "w", "h")
        plot.image_url("url", "x", "y", "w", "h", source=self._place, anchor="bottom_left")
        self._ground = source("x", "y")  # grey tiles, which show until there is a reward
        self._tiles = source("x", "y", "reward")
        fill = {"field": "reward", "transform": self.latent.colours.mapper}
        ground = plot.rect("x", "y", 1, 1, source=self._ground, color=palette.GREY, alpha=0.2, line_color=None)
        self._ground_glyph = ground.glyph
        self._tile_glyph = plot.rect("x", "y", 1, 1, source=self._tiles, color=fill).glyph
        self._streets = source("x", "y")  # grey links, likewise
        plot.line(source=self._streets, color=palette.GREY, alpha=0.4)
        self._links = source("x0", "y0", "x1", "y1", "reward")
        self._link_glyph = plot.segment(source=self._links, color=fill, line_cap="round").glyph
        n_lower = len(plot.renderers)
        self._walls = figures.add_image(plot, LinearColorMapper([palette.WALL], low=0, high=1, nan_color="#0000"))
        self._moves = figures.add_outlined_line(plot, "white", 1.5)
        self._tips = source("x", "y", "marker", "size")
        plot.scatter(source=self._tips, marker="marker", size="size", color="white", line_color=palette.INK)
        self._routes = source("xs", "ys")
        plot.multi_line(source=self._routes, color=palette.ROUTE, alpha=0.35, line_width=4, line_join="round")
        self._ends = source("x", "y")
        plot.scatter(source=self._ends, marker="diamond", size=18, color=palette.ROUTE, line_color=palette.INK)
        figures.to_top_layer(plot.renderers[n_lower:])  # so that playback repaints only the tiles
        self.figures = [plot, self.latent.figure, self.terms.figure, self.relevance.figure]
        self.still_figures = [plot, self.latent.colours.bar]

    def backdrop(self, own: OwnTask | OwnNetwork, place: Place | None = None) -> Picture:
        """All that does not depend on the fit, over any picture of the `place`. Also sets `reach`, for clicks."""
        middle = (own.coordinates.min(0) + own.coordinates.max(0)) / 2
        picture = figures.emptied(self._ground, self._streets, self._walls, self._moves, self._tips)
        if isinstance(own, OwnNetwork):
            self.reach = np.full(2, 0.53 * np.ptp(own.coordinates, axis=0).max() or 1.0)
            picture[self._streets] = strokes(own.coordinates[own.network.edges])
        else:
            tile, self.reach = _grid_scale(own) if own.grid else _cloud_scale(own)
            picture |= self._tiles_and_paths(own, tile)
        for model, change in self._under(place).items():
            picture[model] = picture.get(model, {}) | change
        left, bottom = middle - self.reach
        right, top = middle + self.reach
        return picture | {self.states.x_range: span(left, right), self.states.y_range: span(bottom, top)}

    def _under(self, place: Place | None) -> Picture:
        """The user's picture, which shows through the tiles."""
        if place is None:
            return figures.emptied(self._place) | {self._tile_glyph: _opacity(1, 1)}
        left, right, bottom, top = place.extent
        return {
            self._place: columns(url=[place.url], x=[left], y=[bottom], w=[right - left], h=[top - bottom]),
            self._tile_glyph: _opacity(OVER_PICTURE, 0),
        }

    def routes(self, coordinates: Floats, ends: list[int], routes: list[Ints]) -> Picture:
        """Diamonds on the states at the `ends`, and lines along routes of states, at their (S, 2) coordinates."""
        lines = [coordinates[route] for route in routes]
        return {
            self._routes: columns(xs=[line[:, 0] for line in lines], ys=[line[:, 1] for line in lines]),
            self._ends: columns(x=coordinates[ends, 0], y=coordinates[ends, 1]),
        }

    def _tiles_and_paths(self, own: OwnTask, tile: Floats) -> Picture:
        low = own.coordinates.min(0)
        high = own.coordinates.max(0)
        starts = _commonest(np.array([route[0] for route in own.routes], int), MOST_TIPS)
        ends = _commonest(np.array([route[-1] for route in own.routes], int), MOST_TIPS)
        tips = own.coordinates[np.concatenate([starts, ends])]
        ground = own.coordinates[own.shown]
        picture: Picture = {
            self._ground: columns(x=ground[:, 0], y=ground[:, 1]),
            self._moves: strokes(own.coordinates[_commonest_moves(own)]),
            self._tips: columns(
                x=tips[:, 0],
                y=tips[:, 1],
                marker=["circle"] * len(starts) + ["star"] * len(ends),
                size=[8] * len(starts) + [17] * len(ends),
            ),
        }
        width, height = tile
        for glyph in (self._ground_glyph, self._tile_glyph):
            picture[glyph] = {"width": {"value": width}, "height": {"value": height}}
        if own.grid and own.walls.any():
            cell = own.cell_size
            walls = np.where(geometry.pixels(own.grid, own.grid.walls), 1.0, np.nan)
            picture[self._walls] = figures.image(walls, *(low - cell / 2), *(high - low + cell))
        return picture

    def panels(self, _own: OwnTask | OwnNetwork) -> Panels:
        return {
            "Reward": SlidePlot(self.states, 1, self.latent.colours.bar),
            "Latent layer": SlidePlot(self.latent.figure, 1),
            "Objective: change since step 0": SlidePlot(self.terms.figure, 1),
        }

    def blank(self) -> Picture:
        return (
            figures.emptied(self._tiles, self._links)
            | self.latent.blank()
            | self.terms.blank()
            | self.relevance.blank()
        )

    def scales(self, reel: Reel) -> Picture:
        return (
            self.latent.colours.set(*reel.extent(reel.rewards))
            | self.latent.scales(reel.reach)
            | self.terms.scales(reel.terms, *reel.extent(reel.gains), reel.last_step)
            | (self._lanes(reel.case) if isinstance(reel.case, OwnNetwork) else figures.emptied(self._links))
        )

    def _lanes(self, own: OwnNetwork) -> Picture:
        """The links' lines, which each frame only colours."""
        lanes = geometry.lanes(own.network.edges, own.coordinates)
        x0, y0, x1, y1 = lanes.lines.reshape(-1, 4).T
        return {
            self._links: figures.some_columns(x0=x0, y0=y0, x1=x1, y1=y1),
            self._link_glyph: {"line_width": {"value": lanes.width}},
            **figures.emptied(self._tiles),
        }

    def frames(self, reel: Reel) -> Iterator[Picture]:
        own = reel.case
        bars = self.relevance.frames(own.feature_names, [step.relevance for step in reel.steps])
        for index, step in enumerate(reel.steps):
            yield (
                self._colours(own, reel.rewards[index])
                | self.latent.surface(step.surface, reel.reach)
                | self.latent.points(reel.latents[index], reel.rewards[index])
                | self.terms.frame(reel.terms, reel.gains[: index + 1])
                | ({} if step.relevance is None else next(bars))
            )

    def _colours(self, own: Case, reward: Floats) -> Picture:
        if isinstance(own, OwnNetwork):
            return {self._links: figures.some_columns(reward=reward)}
        x, y = own.coordinates[own.shown].T
        return {self._tiles: columns(x=x, y=y, reward=reward)}


def _opacity(fill: float, edge: float) -> dict[str, dict[str, float]]:
    return {"fill_alpha": {"value": fill}, "line_alpha": {"value": edge}}


def _grid_scale(own: OwnTask) -> tuple[Floats, Floats]:
    """A tile's size and half of each axis, such that cells are square."""
    assert own.grid
    cell = own.cell_size
    return cell * own.stride, cell * max(own.grid.shape) / 2


def _cloud_scale(own: OwnTask) -> tuple[Floats, Floats]:
    """A tile's size and half of each axis, with tiles as large as the usual gap between states."""
    points = own.coordinates[own.shown]
    spans = np.ptp(points, axis=0)
    spans = np.where(spans > 0, spans, 1.0)
    distances, _ = KDTree(points / spans).query(points / spans, 2)
    gaps = distances[:, 1]  # each point's nearest is itself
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
