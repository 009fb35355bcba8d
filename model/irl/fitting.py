"""One fit for every reward model: its starts race, and the best are blended by their evidence."""

import os
from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats, finite, whole
from model.irl.ascent import Ascent, OnStep, Step
from model.irl.calibration import calibrated_posterior
from model.irl.coefficients import Coefficients
from model.irl.exploring import exploring_starts
from model.irl.level import Levelled
from model.irl.likelihood import Likelihood
from model.irl.maxent import LinearReward, MaxEnt
from model.irl.mdp import Demos, Task
from model.irl.planning import soft_value_iteration
from model.irl.posterior import Posterior
from model.irl.race import FINAL_STEPS, HEAT_STEPS, HEAT_TOLERANCE, Race
from model.irl.rewards import Problem, RewardModel, Start
from model.threads import single_threaded_blas

# With fewer states or more threads, the threads mostly wait for the interpreter's lock.
FEWEST_THREADED_STATES, MOST_THREADS = 700, 4
PLANNING_TOLERANCE = 1e-8  # on the values, relative to the largest


@dataclass(frozen=True, eq=False)
class Member:
    """A start that has a share in the result."""

    kind: str
    weight: float
    history: tuple[Step, ...] = field(repr=False)
    stop_reason: str
    start: Start = field(repr=False)


@dataclass(frozen=True, eq=False)
class Fit:
    """The reward is the weighted mean of the members' last rewards. Most models have one member."""

    members: tuple[Member, ...]  # heaviest first
    task: Task
    demos: Demos
    model: RewardModel

    @property
    def winner(self) -> Member:
        """The heaviest member that has a latent layer, if any has."""
        return min(self.members, key=lambda member: member.history[-1].latent is None)

    @property
    def mixture(self) -> str:
        """What the reward is made of, such as "70% deep, 30% one layer"."""
        totals: dict[str, float] = defaultdict(float)
        for member in self.members:
            totals[member.kind] += member.weight
        return ", ".join(f"{total:.0%} {kind}" for kind, total in totals.items() if total > 0.005)

    @property
    def history(self) -> tuple[Step, ...]:
        return self.winner.history

    @property
    def stop_reason(self) -> str:
        return self.winner.stop_reason

    @property
    def latent(self) -> Floats | None:
        return self.history[-1].latent

    @cached_property
    def reward(self) -> Floats:
        return self._blend(lambda member: member.history[-1].reward)

    @cached_property
    def policy(self) -> Floats:
        """(S, A): the chance of each action in each state, for an agent that is soft-optimal for the reward."""
        return soft_value_iteration(self.task.mdp, self.reward).policy

    @cached_property
    def relevance(self) -> Floats | None:
        """Each feature's share in the reward. None if the model does not weigh features, as on a map."""
        if any(member.history[-1].relevance is None for member in self.members):
            return None
        return self._blend(lambda member: shares(member.history[-1].relevance))

    @property
    def coefficients(self) -> Floats:
        """MaxEnt's reward for a unit of each feature."""
        return self._linear.values()

    @cached_property
    def standard_errors(self) -> Floats:
        """Of the coefficients."""
        return self._linear.standard_errors(Likelihood(self.task.mdp, self.demos))

    @cached_property
    def posterior(self) -> Posterior:
        """The rewards that are still plausible, allowing for the model being wrong."""
        with single_threaded_blas():
            return calibrated_posterior(self)

    @cached_property
    def reward_std(self) -> Floats:
        """How uncertain each state's reward is, beyond a constant that they all share."""
        return self.posterior.std()

    @cached_property
    def expected_loss(self) -> Floats:
        """The value that acting on the reward stands to lose from each state, since the truth may differ."""
        with single_threaded_blas():
            return self.posterior.expected_loss(self.reward)

    def suggest_start(self, among: ArrayLike | None = None) -> int:
        """Where to start one more demonstration. `among` is (S,) booleans.

        It is the state with the most to lose. Off a map, it is chosen from those that explore the most.
        """
        allowed = self.task.mdp.state_mask(among, "among") & ~self.task.mdp.terminal
        if not allowed.any():
            raise ValueError("No state is left to start from: each is terminal, or left out of among.")
        if not self.task.spatial:  # on a map, the loss already grows with the distance from the paths
            allowed = exploring_starts(self.task.mdp, self.demos, allowed)
        return int(np.where(allowed, self.expected_loss, -np.inf).argmax())

    def reward_for(self, features: ArrayLike) -> Floats:
        """The learned reward of other states, from their (n, F) features."""
        rows, shape = finite(features, "features"), self.task.features.shape[1:]
        if rows.shape[1:] != shape or not len(rows):
            raise ValueError(f"features must have shape (n, {', '.join(map(str, shape))}), not {rows.shape}.")
        with single_threaded_blas():
            return self._blend(lambda member: member.start.reward_for(member.history[-1].parameters, rows))

    def __repr__(self) -> str:
        last = self.history[-1]
        return f"Fit({last.index} steps, objective {last.objective:.2f}, {self.stop_reason}; {self.mixture})"

    @property
    def _linear(self) -> Coefficients:
        return Coefficients(self.winner.start, self.history[-1].parameters, self.task.features)

    def _blend(self, part: Callable[[Member], Floats]) -> Floats:
        return np.sum([member.weight * part(member) for member in self.members], axis=0)


def shares(amounts: ArrayLike | None) -> Floats:
    return np.divide(amounts, np.sum(amounts) or 1)  # type: ignore


def fit(
    model: RewardModel,
    task: Task,
    demos: Demos,
    seed: int = 0,
    on_step: OnStep | None = None,
    threads: int | None = None,
) -> Fit:
    """Learn a reward that explains `demos`.

    A step that the MDP rules out is refused. With terminal states, the reward's level is learned too.
    `on_step` gets every accepted step of every start, and can raise StopIteration to keep the best so far.
    The starts of a large task climb on several `threads`, which changes neither those steps nor the result.
    """
    check_model(model)
    if not isinstance(task, Task):
        raise TypeError(f"task must be a Task, not a {type(task).__name__}: use Task(mdp, features) or grid.task.")
    if task.features.ndim == 3 and not isinstance(model, MaxEnt):
        raise ValueError("Only MaxEnt takes (S, A, F) features. The other models need (S, F).")
    usual = min(os.cpu_count() or 1, MOST_THREADS) if task.mdp.n_states >= FEWEST_THREADED_STATES else 1
    threads = usual if threads is None else whole(threads, "threads")
    likelihood = Likelihood(task.mdp, demos, PLANNING_TOLERANCE * (1 - task.mdp.discount))
    demos.check(task.mdp)
    with single_threaded_blas():
        starts = _starts(model, task, likelihood, seed)
        weights = Race(starts, likelihood, on_step, threads).run()
    members = [
        Member(ascent.start.kind, float(weight), tuple(ascent.steps), ascent.stop_reason, ascent.start)
        for ascent, weight in weights.items()
    ]
    return Fit(tuple(sorted(members, key=lambda member: -member.weight)), task, demos, model)


def _starts(model: RewardModel, task: Task, likelihood: Likelihood, seed: int) -> list[Start]:
    """The model's entrants. If episodes can end, each also has a level, which begins at the best flat reward."""
    mdp = task.mdp
    can_end = mdp.terminal.any()

    def climb(start: Start, last_step: int, tolerance: float | None = None) -> Floats:
        ascent = Ascent(start, copy(likelihood))
        ascent.run(last_step, tolerance)
        return ascent.steps[-1].reward

    flat = LinearReward(np.zeros((mdp.n_states, 1)))
    level = climb(Levelled(flat, likelihood.counts), FINAL_STEPS)[0] if can_end else 0.0

    def levelled(start: Start) -> Start:
        """A start without a prior is left as it is: its user has said exactly what to estimate."""
        return Levelled(start, likelihood.counts, level) if can_end and start.has_prior else start

    def fit_linear(basis: Floats) -> Floats:
        return climb(levelled(LinearReward(basis)), HEAT_STEPS, HEAT_TOLERANCE)

    endings = mdp.terminal * (mdp.transitions.T @ likelihood.counts.ravel())  # no step is taken in a terminal state
    problem = Problem(task, likelihood.counts.sum(1) + endings, fit_linear, np.random.default_rng(seed))
    return [levelled(start) for start in model.entrants(problem)]


def check_model(model: RewardModel) -> None:
    if isinstance(model, type):
        raise TypeError(f"model must be an instance: write {model.__name__}(), with the brackets.")
    if not hasattr(model, "entrants"):
        raise TypeError(f"model must be DGPIRL(), GPIRL() or MaxEnt(), not {model!r}.")
