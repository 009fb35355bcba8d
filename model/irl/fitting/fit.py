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

FEWEST_THREADED_STATES = 700  # with fewer, the threads mostly wait for the interpreter's lock
MOST_THREADS = 4  # with more, they do so too
WORKING_BYTES = 30_000_000  # about the largest freed block that makes glibc's allocator keep more memory at hand
PLANNING_TOLERANCE = 1e-8  # on the values, relative to the largest


@dataclass(frozen=True, eq=False)
class Member:
    """A start that has a share in the result."""

    kind: str  # of model, as in `Step`
    weight: float  # its share. The members' weights sum to 1.
    history: Sequence[Step] = field(repr=False)
    stop_reason: str
    start: Start = field(repr=False)


@dataclass(frozen=True, eq=False)
class Fit:
    """A learned reward, as `fit` returns it. Whatever is costly is worked out when it is first read.

    The reward is a weighted mean over the `members`, the starts that have a share in it. Most models have one member.
    `task`, `demos` and `model` are what `fit` was given.
    """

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
        """The winner's steps, from its starting point to its last."""
        return self.winner.history

    @property
    def stop_reason(self) -> str:
        """Why the winner stopped: "converged", "step limit", "line search stalled", "overtaken" or "cancelled"."""
        return self.winner.stop_reason

    @property
    def latent(self) -> Floats | None:
        """(S, Q): each state's point in the winner's latent layer, or None if it has none. (S, A, Q) for actions."""
        return self.history[-1].latent

    @cached_property
    def reward(self) -> Floats:
        """(S,), or (S, A) if the features are the actions', or (E,) on a network."""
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
        """Where a trip goes from here. Only a fit to trips can tell.

        Parameters
        ----------
        states : The path so far, by the states' numbers or, on a network that has them, labels.
        destination : The state that it is bound for. By default, that is inferred from the path.
        """
        return self.forecaster(states, destination)

    @cached_property
    def forecaster(self) -> Forecaster:
        """What `forecast` calls. It keeps the factorisations that all forecasts share."""
        if not isinstance(self.demos, Trips):
            raise ValueError("Only a fit to trips can forecast: fit grid.trips(paths), or use fit.policy.")
        pricing = Pricing(self.task, self.demos.positions)
        link_rewards, _ = pricing(pricing.pack(self.reward, self.turn_costs))
        return Forecaster(self.demos, link_rewards)

    @cached_property
    def relevance(self) -> Floats | None:
        """(F,): each feature's share in the reward. None if the model does not weigh features, as on a map."""
        if any(member.history[-1].relevance is None for member in self.members):
            return None
        return self._blend(lambda member: shares(member.history[-1].relevance))

    @property
    def coefficients(self) -> Floats:
        """(F,): the reward for a unit of each feature. Only a linear fit, such as MaxEnt's, has them."""
        return self._linear.values()

    @cached_property
    def standard_errors(self) -> Floats:
        """(F,): the standard error of each of the `coefficients`."""
        return self._linear.standard_errors(likelihood_of(self.task, self.demos))

    @cached_property
    def posterior(self) -> Posterior:
        """The rewards that are still plausible, allowing for the model being wrong."""
        with single_threaded_blas():
            return calibrated_posterior(self)

    @cached_property
    def reward_std(self) -> Floats:
        """The posterior SD of each entry of `reward`. Where adding a constant changes nothing, that is left out."""
        return self.posterior.std()

    @cached_property
    def expected_loss(self) -> Floats:
        """(S,): the value that acting on the reward stands to lose from each state, since the truth may differ."""
        with single_threaded_blas():
            return self.posterior.expected_loss(self._mdp, self.reward)

    def suggest_start(self, among: ArrayLike | None = None) -> int:
        """The state from which to start one more demonstration, `among` those marked by (S,) booleans.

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
        """(n,): the learned reward of other states, from their (n, F) features. (n, A, F) features give (n, A)."""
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
    """Each amount as a share of their total, or all 0 if that is 0."""
    return np.divide(amounts, np.sum(amounts) or 1)  # type: ignore


def fit(
    model: RewardModel,
    task: Task,
    demos: Demos | Trips,
    seed: int = 0,
    on_step: OnStep | None = None,
    threads: int | None = None,
) -> Fit:
    """Learn a reward that explains some behaviour.

    Parameters
    ----------
    model : `DGPIRL()`, `GPIRL()`, `MaxEnt()`, or a reward model of your own.
    task : The MDP and the features. If it has terminal states, the reward's level is learned too.
    demos : `Demos`, which share one policy, or `Trips`, which each have their own destination. A step that the MDP
        rules out is refused.
    seed : For the model's random starts.
    on_step : It gets every accepted `Step` of every start, and can raise StopIteration to keep the best so far.
        Without it, a long fit shows its progress on stderr.
    threads : How many starts climb at once, which changes neither those steps nor the result. By default one, or up to
        four on a large task.

    Returns
    -------
    The `Fit`, with the reward, its uncertainty and its history.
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
        Member(
            kind=ascent.start.kind,
            weight=float(weight),
            history=ascent.steps,
            stop_reason=ascent.stop_reason,
            start=ascent.start,
        )
        for ascent, weight in weights.items()
    ]
    members.sort(key=lambda member: -member.weight)
    return Fit(tuple(members), task, demos, model)


def _usual_threads(task: Task) -> int:
    if len(task.features) < FEWEST_THREADED_STATES:
        return 1
    return min(cpu_count(), MOST_THREADS)


def check_model(model: RewardModel) -> None:
    """Raise a TypeError that says what to write, unless `model` is an instance of a reward model."""
    if isinstance(model, type):
        raise TypeError(f"model must be an instance: write {model.__name__}(), with the brackets.")
    if not hasattr(model, "entrants"):
        raise TypeError(f"model must be DGPIRL(), GPIRL() or MaxEnt(), not {model!r}.")
