"""The Reward lab's three plots together: optimiser steps in, synchronised frames out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from dashboard.plots import style
from dashboard.plots.board import BoardPlot
from dashboard.plots.style import Picture, columns, source
from dashboard.plots.terms import TermsPlot, gains_since_start
from dashboard.plots.warp import WarpPlot
from model import irl
from model.irl.worlds.grid import Cell


@dataclass(frozen=True)
class Overlays:
    shown: Collection[str] = ()  # of "policy", "value" and "rollout"
    rollout_start: Cell | None = None


class RewardPlots:
    def __init__(self) -> None:
        self.board, self.warp, self.terms = BoardPlot(), WarpPlot(), TermsPlot()
        self.figures = [self.board.figure, self.warp.figure, self.terms.figure]
        self.states = source("latent_x", "latent_y", "reward", "value")  # what hovering reads
        self.marker = source("x", "y", "latent_x", "latent_y")  # and writes
        for plot, x, y in ((self.board.figure, "x", "y"), (self.warp.figure, "latent_x", "latent_y")):
            for colour, width in ((style.INK, 6), ("#ff9d42", 3)):
                ring = {"size": 22, "fill_color": None, "line_color": colour, "line_width": width}
                plot.scatter(x, y, source=self.marker, level="overlay", **ring)

    def blank(self) -> Picture:
        return self.board.blank() | self.warp.blank() | self.terms.blank() | style.emptied(self.states)

    def reel(
        self,
        grid: irl.Grid,
        paths: Sequence[Sequence[Cell]],
        steps: Sequence[irl.Step],
        overlays: Overlays,
        done: bool,
    ) -> tuple[Picture, list[Picture]]:
        """Scales that hold every step, and a frame for each. A fit that is not `done` gets room to grow."""
        room, shows_value = 1.0 if done else 1.5, "value" in overlays.shown
        masked = np.where(grid.walls.ravel(), np.nan, [[step.reward, step.value] for step in steps])
        rewards, values = masked[:, 0], masked[:, 1]
        latents, gains = (
            np.array([step.latent for step in steps]),
            gains_since_start([step.terms for step in steps]),
        )
        reach = float(1.06 * abs(latents).max() * room**0.5)
        heats = values if shows_value else rewards
        scales = (
            self.board.scales(*_extent(heats, room), shows_value)
            | self.warp.scales(*_extent(rewards, room), reach)
            | self.terms.scales(*_extent(gains, room), max(len(steps) - 1, 1 if done else 60))
        )
        path_states = [[grid.state(cell) for cell in path] for path in paths]
        frames = []
        for index, (step, latent) in enumerate(zip(steps, latents, strict=True)):
            assert step.surface is not None
            hover = columns(
                latent_x=latent[:, 0], latent_y=latent[:, 1], reward=rewards[index], value=values[index]
            )
            frames.append(
                self.board.frame(grid, heats[index], *_behaviour(grid, step, overlays))
                | self.warp.frame(grid, latent, rewards[index], step.surface, path_states, reach)
                | self.terms.frame(gains[: index + 1])
                | {self.states: hover}
            )
        return scales, frames


def _behaviour(grid: irl.Grid, step: irl.Step, overlays: Overlays) -> tuple[np.ndarray | None, list[int]]:
    """The policy and the rollout's states, where they are shown."""
    start = overlays.rollout_start if "rollout" in overlays.shown else None
    if start is None and "policy" not in overlays.shown:
        return None, []
    policy = irl.soft_value_iteration(grid.task.mdp, step.reward, guess=step.value).policy
    rollout = [] if start is None else irl.likeliest_path(grid.task.mdp, policy, grid.state(start))
    return policy if "policy" in overlays.shown else None, rollout


def _extent(values: np.ndarray, room: float) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = 0.5 * (room - 1) * (high - low) if high > low else 1.0
    return low - margin, high + margin
