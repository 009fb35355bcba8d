"""Routes between two places that are clicked in a user's own task."""

import asyncio
from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh.events import DoubleTap, Tap

from dashboard.irl.reward.plots.task import TaskPlots
from dashboard.irl.reward.state import RewardState
from dashboard.irl.run import Run
from dashboard.runtime.refresher import Refresher
from dashboard.ui.components.screen import Screen
from model import irl

ROUTES = 20
INVITATION = "Click two places to see the routes between them."
PROMPTS = {  # by the number of ends that have been clicked
    0: INVITATION,
    1: "Now click where it ends.",
    2: "Waiting for the fit…",
}


class RoutesView:
    """Takes the clicks and draws the routes. `words` say what to do or what is shown, and a change calls `on_words`."""

    def __init__(self, lab: RewardState, plots: TaskPlots, on_words: Callable[[], None]) -> None:
        self._lab = lab
        self._plots = plots
        self._on_words = on_words
        self._ends: list[int] = []
        self._run: Run | None = None  # the run that was on screen when the ends were clicked
        self._refresher = Refresher(self._refresh)
        self.screen = Screen([plots.states], self._refresher.start)
        self.words = INVITATION
        for event in (Tap, DoubleTap):  # Bokeh takes a quick second click for a double one, wherever it lands
            plots.states.on_event(event, self._click)

    def follow(self) -> None:
        """Call when the run has changed or finished. The ends stay while the case does."""
        if self._run and self._run.case is not self._lab.case:
            self._ends = []
        self._refresher.request()

    def _click(self, click: Any) -> None:
        case = self._lab.case
        if case.has_trips and not case.is_empty:
            assert isinstance(case.demos, irl.Trips)
            states = np.unique(case.demos.graph.edges)
            offsets = (case.coordinates[states] - (click.x, click.y)) / self._plots.reach
            nearest = int(states[np.linalg.norm(offsets, axis=1).argmin()])
            self._ends = [*self._ends, nearest] if len(self._ends) == 1 else [nearest]
            self._run = self._lab.run
            self._refresher.request()

    async def _refresh(self) -> None:
        run = self._lab.run
        ends = self._ends if self._run and self._run.case is run.case else []
        routes: list[np.ndarray] = []
        self.words = PROMPTS[len(ends)]
        if len(ends) == 2 and run.result:
            try:
                routes = await asyncio.to_thread(_routes, run.result, *ends)
                self.words = f"In pink, {ROUTES} likely routes between the places that you clicked."
            except ValueError as error:
                self.words = str(error)
        self.screen.project(self._plots.routes(run.case.coordinates, ends, routes))
        self._on_words()


def _routes(fit: irl.Fit, origin: int, destination: int) -> list[np.ndarray]:
    graph = fit.forecaster.positions.graph
    routes = fit.forecast([graph.name(origin)], graph.name(destination)).routes(ROUTES)
    return [graph.states(route, "A route") for route in routes]
