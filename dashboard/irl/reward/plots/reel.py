"""The numbers behind a run's frames."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from bokeh.models import Plot

from dashboard.irl.board_case import BoardCase
from dashboard.irl.case import Case
from dashboard.irl.reward.overlays import Overlays
from dashboard.irl.reward.plots.terms import gains_since_start
from dashboard.ui import figures, palette
from dashboard.ui.figures import Panels, Picture
from model import irl
from model.arrays import Floats
from model.irl.likelihood import likelihood_of

LEAST_REACH = 2.1  # of the latent axes. The unwarped grid reaches 1.7.
STEP_READINGS = (
    "step", "total", "likelihood", "reward_prior", "latent_KL", "latent_noise", "relevance_prior",
    "spread", "precision", "regret",
)  # fmt: skip
LOOK_READINGS = ("uncertainty", "expected_loss", "reward_change", "policy_change")
READINGS = (*STEP_READINGS, *LOOK_READINGS)
PALETTES = {"reward": palette.REWARD, "value": palette.VALUE, "visits": palette.SIGNED}


class Reel:
    """A run's steps as arrays, with a row for each step and a column for each state that is shown.

    `rewards` is (steps, states) and `latents` is (steps, states, 2). `gains` is (steps, terms): how far each of the
    objective's `terms` has moved. A fit that is not `done` gets scales with room to grow.
    """

    def __init__(self, case: Case, steps: Sequence[irl.Step], overlays: Overlays, done: bool) -> None:
        self.case = case
        self.steps = steps
        self.overlays = overlays
        self._room = 1.0 if done else 1.5
        self.rewards = self._masked([self._by_state(step.reward[..., None])[:, 0] for step in steps])
        self.latents = np.array([self._latent(step) for step in steps])
        held = self.latents if case.task.spatial else self.latents[-1]  # a cloud can start far wider than it ends
        self.reach = max(float(1.04 * abs(held).max()), float(np.quantile(abs(self.latents[0]), 0.9)), LEAST_REACH)
        self.terms, self.gains = gains_since_start([step.terms for step in steps])
        self.last_step = max(len(steps) - 1, 1 if done else 100)

    @property
    def board(self) -> BoardCase:
        """The case, where the caller knows that it is on a board."""
        assert isinstance(self.case, BoardCase)
        return self.case

    @cached_property
    def values(self) -> Floats:
        """(steps, states): the soft values, with NaN at the walls."""
        return self._masked([step.value[self.case.shown] for step in self.steps])

    @cached_property
    def heats(self) -> Floats:
        """(steps, states): what the overlays say to colour the board by."""
        if self.overlays.heat == "visits":
            return self._excess_visits()
        return self.values if self.overlays.heat == "value" else self.rewards

    def extent(self, values: Floats) -> tuple[float, float]:
        """A range that holds these values, with room to grow if the fit is not done."""
        return figures.extent(values, self._room)

    def heat_scale(self) -> tuple[float, float, Sequence[str]]:
        """The low end, the high end and the palette of the board's colours."""
        if self.overlays.heat != "visits":
            return *self.extent(self.heats), PALETTES[self.overlays.heat]
        # Not the maximum: the few cells where paths stop would drown the rest.
        reach = float(np.nanquantile(abs(self.heats), 0.99)) or 1.0
        return -reach, reach, PALETTES["visits"]

    def readings(self, index: int) -> Picture:
        """One step's numbers, for a lesson's equations."""
        step = self.steps[index]
        numbers = {name.replace(" ", "_"): f"{value:.1f}" for name, value in step.terms.items()}
        if step.latent is not None and "lambda" in step.parameters:
            numbers |= {"spread": f"{step.latent.std():.2f}", "precision": f"{np.exp(step.parameters['lambda']):,.1f}"}
        numbers |= {"step": str(step.index), "total": f"{step.objective:.1f}"}
        return figures.readings(**dict.fromkeys(STEP_READINGS, "–") | numbers)

    def _excess_visits(self) -> Floats:
        """(steps, S): the visits shown less those expected, which is the likelihood's gradient."""
        likelihood = likelihood_of(self.case.task, self.case.demos, 1e-5)
        gradients = []
        for step in self.steps:
            likelihood.value = step.value
            _, gradient = likelihood(step.reward)
            gradients.append(gradient)
        return np.where(self.case.walls, np.nan, gradients)

    def _latent(self, step: irl.Step) -> Floats:
        """(states, 2). Along an axis that the model lacks, states stay where their features put them."""
        if step.surface is None or step.latent is None:
            return self.case.plane[self.case.shown]
        return np.where(np.isinf(step.surface.widths), self.case.plane[self.case.shown], self._by_state(step.latent))

    def _by_state(self, values: Floats) -> Floats:
        """From (S, K) or (S, A, K) to the shown states' mean over their actions."""
        return values.reshape(len(self.case.walls), -1, values.shape[-1])[self.case.shown].mean(1)

    def _masked(self, rows: list[Floats]) -> Floats:
        return np.where(self.case.walls[self.case.shown], np.nan, rows)


class Plots(Protocol):
    """The figures for one kind of case. The player paints `figures`; `still_figures` change between edits."""

    figures: list[Plot]
    still_figures: list[Plot]

    def backdrop(self, case: Any) -> Picture:
        """What does not depend on the fit."""

    def panels(self, case: Any) -> Panels:
        """The plots that go on a slide."""

    def blank(self) -> Picture:
        """Clears all that depends on the fit."""

    def scales(self, reel: Reel) -> Picture:
        """The axes and colour scales that all of a reel's frames share."""

    def frames(self, reel: Reel) -> Iterator[Picture]:
        """A picture for each step, made only when it is asked for."""
