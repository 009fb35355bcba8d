"""How a reward model's starts enter a fit: each is wrapped in what the task and its demonstrations need."""

from copy import copy

import numpy as np

from model.arrays import Floats
from model.irl.fitting.ascent import Ascent
from model.irl.fitting.race import FINAL_STEPS, HEAT_STEPS
from model.irl.level import Levelled
from model.irl.likelihood import AnyLikelihood, Likelihood
from model.irl.maxent import LinearReward
from model.irl.mdp import Task
from model.irl.rewards import Blocks, Evaluation, Problem, RewardModel, Start, Wrapped
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.starts import for_trips

ROUGH_TOLERANCE = 1e-4  # on a step's gain, relative to the loss, in a fit that only places a start


def entrants(model: RewardModel, task: Task, likelihood: AnyLikelihood, seed: int) -> list[Start]:
    """The model's starts. If episodes can end, their level begins at the best flat reward."""

    def climb(start: Start, last_step: int, tolerance: float | None = None) -> Floats:
        ascent = Ascent(start, copy(likelihood))
        ascent.run(last_step, tolerance)
        return ascent.steps[-1].reward.ravel()

    def fit_linear(basis: Floats) -> Floats:
        return climb(wrapped(LinearReward(basis), task, likelihood, level), HEAT_STEPS, ROUGH_TOLERANCE)

    rows = by_row(task)
    level = 0.0
    if isinstance(likelihood, Likelihood) and task.mdp.terminal.any():
        flat = LinearReward(np.zeros((len(rows.features), 1)))
        level = climb(wrapped(flat, task, likelihood), FINAL_STEPS)[0]  # every entry is the same
    problem = Problem(rows, _visits(task, likelihood).ravel(), fit_linear, np.random.default_rng(seed))
    return [wrapped(start, task, likelihood, level) for start in model.entrants(problem)]


def by_row(task: Task) -> Task:
    """As a reward model sees it: (S, A, F) features become (S * A, F)."""
    flat = copy(task)
    flat.features = task.features.reshape(-1, task.features.shape[-1])
    return flat


def wrapped(start: Start, task: Task, likelihood: AnyLikelihood, level: float = 0.0) -> Start:
    """`start`, fitted out with what the task needs: a reward for each action, the costs of trips, or a level.

    A start without a prior gets no level, since its user has said exactly what to estimate.
    """
    if task.features.ndim == 3:
        start = ByAction(start, task.mdp.n_actions)
    if isinstance(likelihood, TripLikelihood):
        return for_trips(start, task, likelihood)
    if task.mdp.terminal.any() and start.has_prior:
        counts = likelihood.counts if task.features.ndim == 3 else likelihood.counts.sum(1)
        return Levelled(start, counts, level)
    return start


class ByAction(Wrapped):
    """The S * A rewards of `shape`, as (S, A)."""

    def __init__(self, shape: Start, n_actions: int) -> None:
        super().__init__(shape)
        self._n_actions = n_actions

    def evaluate(self, parameters: Blocks) -> Evaluation:
        model = self.shape.evaluate(parameters)
        return model._replace(
            reward=self._table(model.reward),
            pullback=lambda slope: model.pullback(slope.ravel()),
            jacobian=lambda: self._table(model.jacobian()),
            latent=None if model.latent is None else self._table(model.latent),
        )

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return self._table(self.shape.reward_for(parameters, features.reshape(-1, features.shape[-1])))

    def _table(self, rows: Floats) -> Floats:
        return rows.reshape(-1, self._n_actions, *rows.shape[1:])


def _visits(task: Task, likelihood: AnyLikelihood) -> Floats:
    counts = likelihood.counts
    if isinstance(likelihood, TripLikelihood) or task.features.ndim == 3:
        return counts
    arrivals = task.mdp.transitions.T @ counts.ravel()
    endings = np.where(task.mdp.terminal, arrivals, 0.0)  # no step is taken in a terminal state, so count arrivals
    return counts.sum(1) + endings
