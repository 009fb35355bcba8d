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
    """Two boards: the `painted` reward, and the `planned` value and policy."""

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
        """The picture that holds throughout, and a frame for the start and each iteration.

        `reward` is (rows, columns). The values shown are gains over those of a board with no reward.
        """
        case = BoardCase(grid)
        is_open = ~grid.walls.ravel()
        n_states, n_actions = iterations[0].policy.shape
        values = np.array([np.zeros(n_states), *(each.value for each in iterations)])
        policies = [np.full((n_states, n_actions), 1 / n_actions), *(each.policy for each in iterations)]
        blank_values = np.log(n_actions) * np.cumsum(grid.discount ** np.arange(len(iterations)))
        gains = np.where(is_open, values - np.r_[0, blank_values][:, None], np.nan).round(9)
        changes = abs(np.diff(values[:, is_open], axis=0)).max(1)

        frames = []
        for count, (gain, policy) in enumerate(zip(gains, policies, strict=True)):
            readings = figures.readings(
                sweep=str(count),
                discount=f"{grid.discount:.2f}",
                change=f"{changes[count - 1]:.2f}" if count else "–",
                certainty=f"{policy[is_open].max(1).mean():.2f}",
            )
            board = self.planned.heat(grid, gain) | self.planned.behaviour(case, policy, [])
            frames.append(board | {self.states: columns(reward=reward.ravel(), value=gain)} | readings)
        return self._still(case, reward, gains), frames

    def _still(self, case: BoardCase, reward: Floats, gains: Floats) -> Picture:
        reach = max(6.0, float(abs(reward).max()))
        return (
            self.painted.backdrop(case)
            | self.painted.colours.set(-reach, reach, palette.SIGNED)
            | self.painted.heat(case.grid, reward)
            | self.planned.backdrop(case)
            | self.planned.colours.set(min(np.nanmin(gains), 0), max(np.nanmax(gains), 1), palette.VALUE)
        )
