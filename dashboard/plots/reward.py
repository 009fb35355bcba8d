"""The Reward lab's three plots together: optimiser steps in, synchronised frames out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dashboard.plots import style
from dashboard.plots.board import BoardPlot
from dashboard.plots.style import Picture, columns, source
from dashboard.plots.terms import TermsPlot, gains_since_start
from dashboard.plots.warp import WarpPlot
from model import irl
from model.irl.worlds.grid import Cell

LEAST_REACH = 2.1  # of the latent axes. The unwarped grid reaches 1.7.


@dataclass(frozen=True)
class Overlays:
    policy: bool = False
    value: bool = False  # in place of the reward
    rollout_start: Cell | None = None


class RewardPlots:
    def __init__(self) -> None:
        self.board, self.warp, self.terms = BoardPlot(), WarpPlot(), TermsPlot()
        self.figures = [self.board.figure, self.warp.figure, self.terms.figure]
        self.still_figures = [self.board.figure, self.board.colours.bar, self.warp.colours.bar]  # between edits
        self.states = source("latent_x", "latent_y", "reward", "value")  # what hovering reads
        self.marker = source("x", "y", "latent_x", "latent_y")  # and writes
        for plot, x, y in ((self.board.figure, "x", "y"), (self.warp.figure, "latent_x", "latent_y")):
            for colour, width in ((style.INK, 6), ("#ff9d42", 3)):
                ring = {"size": 22, "fill_color": None, "line_color": colour, "line_width": width}
                plot.scatter(x, y, source=self.marker, level="overlay", **ring)

    def blank(self) -> Picture:
        return self.board.blank() | self.warp.blank() | self.terms.blank() | style.emptied(self.states)


class Reel:
    """Scales that hold all of `steps`, and a frame for each. A fit that is not `done` gets room to grow."""

    def __init__(
        self,
        plots: RewardPlots,
        grid: irl.Grid,
        paths: Sequence[Sequence[Cell]],
        steps: Sequence[irl.Step],
        overlays: Overlays,
        done: bool,
    ) -> None:
        self._plots, self._grid, self._steps, self._overlays = plots, grid, steps, overlays
        self._paths = [[grid.state(cell) for cell in path] for path in paths]
        room = 1.0 if done else 1.5
        masked = np.where(grid.walls.ravel(), np.nan, [[step.reward, step.value] for step in steps])
        self._rewards, self._values = masked[:, 0], masked[:, 1]
        self._heats = self._values if overlays.value else self._rewards
        self._latents = np.array([step.latent for step in steps])
        self._gains = gains_since_start([step.terms for step in steps])
        self._reach = max(float(1.04 * abs(self._latents).max()), LEAST_REACH)
        self.scales = (
            plots.board.scales(*_extent(self._heats, room), overlays.value)
            | plots.warp.scales(*_extent(self._rewards, room), self._reach)
            | plots.terms.scales(*_extent(self._gains, room), max(len(steps) - 1, 1 if done else 100))
        )

    def frames(self, count: int) -> list[Picture]:
        return [self._frame(index) for index in range(min(count, len(self._steps)))]

    def _frame(self, index: int) -> Picture:
        plots, grid, step = self._plots, self._grid, self._steps[index]
        latent, reward = self._latents[index], self._rewards[index]
        assert step.surface is not None
        hover = columns(latent_x=latent[:, 0], latent_y=latent[:, 1], reward=reward, value=self._values[index])
        return (
            plots.board.frame(grid, self._heats[index], *_behaviour(grid, step, self._overlays))
            | plots.warp.frame(grid, latent, reward, step.surface, self._paths, self._reach)
            | plots.terms.frame(self._gains[: index + 1])
            | {plots.states: hover}
        )


def _behaviour(grid: irl.Grid, step: irl.Step, overlays: Overlays) -> tuple[np.ndarray | None, list[int]]:
    """The policy and the rollout's states, where they are shown."""
    start = overlays.rollout_start
    if start is None and not overlays.policy:
        return None, []
    policy = irl.soft_value_iteration(grid.task.mdp, step.reward, guess=step.value).policy
    rollout = [] if start is None else irl.likeliest_path(grid.task.mdp, policy, grid.state(start))
    return policy if overlays.policy else None, rollout


def _extent(values: np.ndarray, room: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = 0.5 * (room - 1) * (high - low) if high > low else 1.0
    return low - margin, high + margin
