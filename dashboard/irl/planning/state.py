"""The Planning lab's state: a painted reward, and the iterations of planning that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import param

from dashboard.state import LabState, content_parameter
from model import irl
from model.arrays import Floats, finite
from model.irl.worlds.grid import Cell, as_cells

SIDE = 12
COAT = 2.0  # what a stroke adds
MOST_PAINT = 10.0
SETTLED = 0.01  # the share of the value that the iterations leave out


@dataclass(frozen=True)
class Painting:
    """The reward of each painted cell, and the walls. Cells are (row, column)."""

    amounts: Mapping[Cell, float] = field(default_factory=dict)
    walls: frozenset[Cell] = frozenset()

    def __post_init__(self) -> None:
        if max((max(cell) for cell in as_cells([*self.amounts, *self.walls])), default=0) >= SIDE:
            raise ValueError(f"The Planning lab's rows and columns run from 0 to {SIDE - 1}.")
        if abs(finite(list(self.amounts.values()), "A reward")).max(initial=0) > MOST_PAINT:
            raise ValueError(f"A painted reward is between -{MOST_PAINT:g} and {MOST_PAINT:g}.")
        if len(self.walls) == SIDE**2:
            raise ValueError("That would leave no open cell.")

    def stroked(self, tool: str, cells: Sequence[Cell]) -> Self:
        """The painting after one stroke of a tool. Any tool but "wall" also removes the walls that it crosses."""
        touched = set(as_cells(cells))
        amounts = dict(self.amounts)
        for cell in touched:
            amount = amounts.pop(cell, 0.0) + (COAT if tool == "reward" else -COAT)
            if tool in ("reward", "penalty"):
                amounts[cell] = float(np.clip(amount, -MOST_PAINT, MOST_PAINT))
        walls = self.walls | touched if tool == "wall" else self.walls - touched
        return type(self)(amounts, walls)


class PlanningState(LabState):
    """A painting on a board of fixed size, and how an agent moves on it."""

    settings = ("slip", "discount")
    content = ("painting",)

    painting: Painting = content_parameter(Painting({(3, 9): 6.0}), "The reward and the walls.")
    slip = param.Number(0.0, bounds=(0, 0.6), step=0.05)
    discount = param.Number(0.9, bounds=(0.5, 0.97), step=0.01)
    tool: param.Selector[str] = param.Selector(objects=["reward", "penalty", "wall", "erase"])

    @property
    def grid(self) -> irl.Grid:
        walls = _as_array(dict.fromkeys(self.painting.walls, 1.0))
        return irl.Grid(SIDE, SIDE, walls, slip=self.slip, discount=self.discount)

    @property
    def reward(self) -> Floats:
        """The painted reward, as a (rows, columns) array."""
        return _as_array(self.painting.amounts)

    @property
    def sweeps(self) -> list[irl.SoftSolution]:
        """The (S,) value and the (S, A) policy after each iteration, with the cells counted row by row."""
        count = max(3 * SIDE, int(np.log(SETTLED) / np.log(self.discount)))
        return irl.soft_sweeps(self.grid.task.mdp, self.reward.ravel(), count)

    def stroke(self, tool: str, cells: Sequence[Cell]) -> None:
        """Apply "reward", "penalty", "wall" or "erase" to these (row, column) cells, as one edit."""
        self.painting = self.painting.stroked(tool, cells)

    def clear(self) -> None:
        """Remove all the reward and the walls, as one edit."""
        self.painting = Painting()


def _as_array(amounts: Mapping[Cell, float]) -> Floats:
    return np.array([[amounts.get((row, column), 0.0) for column in range(SIDE)] for row in range(SIDE)])
