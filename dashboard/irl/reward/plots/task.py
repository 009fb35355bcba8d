"""The Reward lab's plots for a task that the user brought: each state is a tile at its coordinates."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.plots.latent import CloudPlot
from dashboard.irl.reward.plots.reel import Reel
from dashboard.irl.reward.plots.relevance import RelevancePlot
from dashboard.irl.reward.plots.terms import TermsPlot
from dashboard.ui import figures, palette
from dashboard.ui.figures import Panels, Picture, columns, source, span, strokes

MOST_MOVES, SMALLEST_TILE, LARGEST_TILE = 4000, 0.014, 0.25  # the last two are shares of the plot's side


class TaskPlots:
    def __init__(self) -> None:
        self.latent, self.terms, self.relevance = CloudPlot("warp"), TermsPlot(), RelevancePlot()
        self.states = plot = figures.blank_figure(name="states")
        plot.grid.visible = False
        self._tiles, self._moves = source("x", "y", "reward"), source("x", "y")
        fill = {"field": "reward", "transform": self.latent.colours.mapper}
        plot.line(source=self._moves, color=palette.GREY, width=2)
        self._tile = plot.rect("x", "y", 1, 1, source=self._tiles, color=fill).glyph
        plot.line(source=self._moves, color="white", alpha=0.6)
        self.figures = [plot, self.latent.figure, self.terms.figure, self.relevance.figure]
        self.still_figures = [plot, self.latent.colours.bar]

    def backdrop(self, own: OwnTask) -> Picture:
        points = own.coordinates[own.shown]
        spans = np.ptp(points, axis=0)
        spans = np.where(spans > 0, spans, 1.0) if not own.grid else np.full(2, spans.max() or 1.0)
        gaps = KDTree(points / spans).query(points / spans, 2)[0][:, 1]
        tile = spans * np.clip(np.median(gaps), SMALLEST_TILE, LARGEST_TILE)
        middle, reach = (points.min(0) + points.max(0)) / 2, (spans + tile) / 2
        return {
            self.states.x_range: span(middle[0] - reach[0], middle[0] + reach[0]),
            self.states.y_range: span(middle[1] - reach[1], middle[1] + reach[1]),
            self._tile: {"width": {"value": tile[0]}, "height": {"value": tile[1]}},
            self._moves: strokes(own.coordinates[_commonest_moves(own)]),
        }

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
        (x, y), bars = (
            own.coordinates[own.shown].T,
            self.relevance.frames(own.feature_names, [step.relevance for step in reel.steps]),
        )
        for index, step in enumerate(reel.steps):
            yield (
                {self._tiles: columns(x=x, y=y, reward=reel.rewards[index])}
                | self.latent.surface(step.surface, reel.reach)
                | self.latent.points(reel.latents[index], reel.rewards[index])
                | self.terms.frame(reel.terms, reel.gains[: index + 1])
                | ({} if step.relevance is None else next(bars))
            )


def _commonest_moves(own: OwnTask) -> np.ndarray:
    if not own.given:
        return np.empty((0, 2), int)
    size = len(own.coordinates)
    moves, counts = np.unique(
        np.concatenate([path[:-1, 0] * size + path[1:, 0] for path in own.given.paths]), return_counts=True
    )
    return np.column_stack(np.divmod(moves[np.argsort(-counts)[:MOST_MOVES]], size))
