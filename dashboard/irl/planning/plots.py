"""A painted reward, beside the value and the policy after each iteration."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.plots.board import BoardPlot
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, source
from model.arrays import Floats
from model.irl import Grid, SoftSolution

TITLES = "<b>Reward</b> that you paint", "<b>Value</b> gained, and <b>policy</b>"
PLAYER: dict[str, Any] = {"label": "Iteration", "unit": "Iteration", "pace": 5}


class PlanningPlots:
    def __init__(self) -> None:
        self.painted = BoardPlot(simulated=False)
        self.planned = BoardPlot(simulated=False, name="value")
        self.figures = [each for plot in (self.painted, self.planned) for each in (plot.figure, plot.colours.bar)]
        self.states = source("reward", "value")
        self.marker = source("x", "y")
        for plot in (self.painted, self.planned):
            figures.add_marker(plot.figure, self.marker)
        self.painted.figure.scatter("reward", "value", source=self.states, visible=False)  # puts it in the document

    def run(self, grid: Grid, reward: Floats, iterations: Sequence[SoftSolution]) -> tuple[Picture, list[Picture]]:
        """What holds throughout, and a frame for each iteration. Values leave out what a blank board's would be."""
        case = BoardCase(grid)
        reach = max(6.0, float(abs(reward).max()))
        is_open = ~grid.walls.ravel()
        blank = np.log(iterations[0].policy.shape[1]) * np.cumsum(grid.discount ** np.arange(len(iterations)))
        values = np.array([np.zeros(reward.size), *(each.value for each in iterations)])
        gains = np.where(is_open, values - np.r_[0, blank][:, None], np.nan).round(9)
        changes = ["–", *(f"{change:.2f}" for change in abs(np.diff(values[:, is_open], axis=0)).max(1))]
        policies = [
            np.full_like(iterations[0].policy, 1 / iterations[0].policy.shape[1]),
            *(each.policy for each in iterations),
        ]
        still = (
            self.painted.backdrop(case)
            | self.painted.colours.set(-reach, reach, palette.SIGNED)
            | self.painted.heat(grid, reward)
            | self.planned.backdrop(case)
            | self.planned.colours.set(min(np.nanmin(gains), 0), max(np.nanmax(gains), 1), palette.VALUE)
        )
        return still, [
            self.planned.heat(grid, gain)
            | self.planned.behaviour(case, policy, [])
            | {self.states: columns(reward=reward.ravel(), value=gain)}
            | figures.readings(
                sweep=str(count), discount=f"{grid.discount:.2f}", change=change,
                certainty=f"{policy[is_open].max(1).mean():.2f}",
            )
            for count, (gain, policy, change) in enumerate(zip(gains, policies, changes, strict=True))
        ]  # fmt: skip
