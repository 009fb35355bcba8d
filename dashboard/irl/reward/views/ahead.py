"""Where a stroke that is still being drawn is probably going."""

import asyncio
from typing import Any

import numpy as np

from dashboard.irl.reward.state import RewardState
from dashboard.runtime.refresher import Refresher
from dashboard.ui.components.board import Board
from model import irl
from model.irl.worlds.grid import Cell

ROUTES = 12
MOST_ENDS = 150  # cells that are marked as destinations


class AheadView:
    """Answers each of the board's questions about a growing stroke. Without a finished fit to trips, it is empty."""

    def __init__(self, lab: RewardState, board: Board) -> None:
        self._lab = lab
        self._board = board
        self._stroke: list[Cell] = []
        self._refresher = Refresher(self._refresh)
        board.on_growth = self._follow

    def _follow(self, stroke: list[Cell]) -> None:
        self._stroke = stroke
        self._refresher.start()

    async def _refresh(self) -> None:
        lab = self._lab
        fit = lab.run.result
        can_forecast = fit and lab.has_trips and lab.case.grid
        ahead = await asyncio.to_thread(_ahead, fit, lab.grid, self._stroke) if can_forecast else {}
        self._board.show_ahead(ahead)


def _ahead(fit: Any, grid: irl.Grid, stroke: list[Cell]) -> dict[str, Any]:
    """Routes as lists of states, and the likeliest ends with their chances as shares of the highest."""
    try:
        forecast = fit.forecast([grid.state(cell) for cell in stroke])
    except ValueError:  # the stroke crosses a wall, or the board has changed under it
        return {}
    chances = forecast.destination / forecast.destination.max()
    ends = np.argsort(-chances)[:MOST_ENDS]
    return {"routes": forecast.routes(ROUTES), "ends": ends.tolist(), "chances": chances[ends].round(2).tolist()}
