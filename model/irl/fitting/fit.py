"""One fit for every reward model: its starts race, and the best are blended by their evidence."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
lazy from joblib import cpu_count

from model.arrays import Floats, finite, whole
from model.irl.fitting.calibration import calibrated_posterior
from model.irl.fitting.coefficients import Coefficients
from model.irl.fitting.entering import entrants
from model.irl.fitting.exploring import exploring_starts
from model.irl.fitting.posterior import Posterior
from model.irl.fitting.race import race
from model.irl.fitting.steps import OnStep, Step
from model.irl.likelihood import likelihood_of
from model.irl.mdp import MDP, Demos, Task, checked_demos
from model.irl.planning import soft_value_iteration
from model.irl.rewards import RewardModel, Start
from model.irl.trips.forecast import Forecast, Forecaster
from model.irl.trips.pricing import Pricing
from model.irl.trips.trips import Trips
from model.threads import single_threaded_blas

# With fewer states or more threads, the threads mostly wait for the interpreter's lock.
FEWEST_THREADED_STATES = 700
MOST_THREADS = 4
WORKING_BYTES = 30_000_000  # about the largest block that glibc learns from
PLANNING_TOLERANCE = 1e-8  # on the values, relative to the largest


@dataclass(frozen=True, eq=False)
class Member:
    """A start that has a share in the result."""

    kind: str
    weight: float
    history: Sequence[Step] = field(repr=False)
    stop_reason: str
    start: Start = field(repr=False)


@dataclass(frozen=True, eq=False)
class Fit:
    """The reward is the weighted mean of the members' last rewards. Most models have one member."""

    members: tuple[Member, ...]  # heaviest first
    task: Task
    demos: Demos | Trips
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
    def history(self) -> Sequence[Step]:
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
        return soft_value_iteration(self._mdp, self.reward).policy

    @cached_property
    def turn_costs(self) -> dict[str, float]:
        """What each kind of turn costs beyond going straight on. Empty unless trips with turns were fitted."""
        costs = self._blend(lambda member: np.array(list(member.history[-1].turn_costs.values())))
        return dict(zip(self.history[-1].turn_costs, costs.tolist(), strict=True))

    def forecast(self, states: Iterable[Hashable], destination: Hashable | None = None) -> Forecast:
        """Where a trip that has passed through `states` goes from here. Its `destination` is inferred unless given."""
        return self.forecaster(states, destination)

    @cached_property
    def forecaster(self) -> Forecaster:
        """It keeps the factorisations that all forecasts share."""
        if not isinstance(self.demos, Trips):
            raise ValueError("Only a fit to trips can forecast: fit grid.trips(paths), or use fit.policy.")
        pricing = Pricing(self.task, self.demos.positions)
        return Forecaster(self.demos, pricing(pricing.pack(self.reward, self.turn_costs))[0])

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
        return self._linear.standard_errors(likelihood_of(self.task, self.demos))

    @cached_property
    def posterior(self) -> Posterior:
        """The rewards that are still plausible, allowing for the model being wrong."""
        with single_threaded_blas():
            return calibrated_posterior(self)

    @cached_property
    def reward_std(self) -> Floats:
        """How uncertain each state's reward is, beyond a constant that they all share if that is immaterial."""
        return self.posterior.std()

    @cached_property
    def expected_loss(self) -> Floats:
        """The value that acting on the reward stands to lose from each state, since the truth may differ."""
        with single_threaded_blas():
            return self.posterior.expected_loss(self._mdp, self.reward)

    def suggest_start(self, among: ArrayLike | None = None) -> int:
        """Where to start one more demonstration. `among` is (S,) booleans.

        It is the state with the most to lose. Off a map, it is chosen from those that explore the most.
        """
        mdp = self._mdp
        allowed = mdp.state_mask(among, "among") & ~mdp.terminal
        if not allowed.any():
            raise ValueError("No state is left to start from: each is terminal, or left out of among.")
        if not self.task.spatial:  # on a map, the loss already grows with the distance from the paths
            allowed = exploring_starts(mdp, checked_demos(self.demos), allowed)
        return int(np.where(allowed, self.expected_loss, -np.inf).argmax())

    def reward_for(self, features: ArrayLike) -> Floats:
        """The learned reward of other states, from their (n, F) features."""
        rows = finite(features, "features")
        shape = self.task.features.shape[1:]
        if rows.shape[1:] != shape or not len(rows):
            raise ValueError(f"features must have shape (n, {', '.join(map(str, shape))}), not {rows.shape}.")
        with single_threaded_blas():
            return self._blend(lambda member: member.start.reward_for(member.history[-1].parameters, rows))

    def __getstate__(self) -> dict[str, object]:
        """A pickle leaves out what is worked out on demand, since a forecast's factorisations cannot be pickled."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __repr__(self) -> str:
        last = self.history[-1]
        return f"Fit({last.index} steps, objective {last.objective:.2f}, {self.stop_reason}; {self.mixture})"

    @property
    def _mdp(self) -> MDP:
        """For what only makes sense if all paths share one policy."""
        if isinstance(self.demos, Trips):
            raise ValueError("Trips share no policy, since each has its own destination: use fit.forecast.")
        return self.task.mdp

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
    demos: Demos | Trips,
    seed: int = 0,
    on_step: OnStep | None = None,
    threads: int | None = None,
) -> Fit:
    """Learn a reward that explains `demos`, which share one policy, or trips, which each have their own destination.

    A step that the MDP rules out is refused. With terminal states, the reward's level is learned too.
    `on_step` gets every accepted step of every start, and can raise StopIteration to keep the best so far.
    Without it, a long fit shows its progress on stderr.
    The starts of a large task climb on several `threads`, which changes neither those steps nor the result.
    """
    check_model(model)
    if not isinstance(task, Task):
        raise TypeError(f"task must be a Task, not a {type(task).__name__}: use Task(mdp, features) or grid.task.")
    threads = _usual_threads(task) if threads is None else whole(threads, "threads")
    likelihood = likelihood_of(task, demos, PLANNING_TOLERANCE)
    if isinstance(demos, Demos):
        demos.check(task.mdp)
    np.empty(WORKING_BYTES, np.uint8)  # once glibc has freed this much, it keeps each step's memory for the next
    with single_threaded_blas():
        starts = entrants(model, task, likelihood, seed)
        weights = race(starts, likelihood, on_step, threads)
    members = [
        Member(ascent.start.kind, float(weight), ascent.steps, ascent.stop_reason, ascent.start)
        for ascent, weight in weights.items()
    ]
    return Fit(tuple(sorted(members, key=lambda member: -member.weight)), task, demos, model)


def _usual_threads(task: Task) -> int:
    if len(task.features) < FEWEST_THREADED_STATES:
        return 1
    return min(cpu_count(), MOST_THREADS)


def check_model(model: RewardModel) -> None:
    if isinstance(model, type):
        raise TypeError(f"model must be an instance: write {model.__name__}(), with the brackets.")
    if not hasattr(model, "entrants"):
        raise TypeError(f"model must be DGPIRL(), GPIRL() or MaxEnt(), not {model!r}.")
