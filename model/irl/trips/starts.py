"""What a reward model needs in order to price trips: a cost for every step, a cost for each turn, and a safe start."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from model.arrays import Floats
from model.irl.level import Levelled
from model.irl.maxent import LinearReward
from model.irl.mdp import Task
from model.irl.rewards import COST_GAIN, Blocks, Evaluation, Start, Wrapped, as_cost, log_normal, shape_of
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.sums import Diverges

LEVEL_SD = 2.5  # of the prior on the mean reward of a step, which is centred on 0
TURN_SD = 2.5  # of the prior on a turn's cost, which is centred on 0
MARGIN = 0.5  # the first reward is this far below one that surely converges


def for_trips(start: Start, task: Task, likelihood: TripLikelihood) -> Start:
    """`start`, wrapped so that its reward is a price list at which the sums over paths are finite.

    A linear reward stays linear, so that its weights are the usual coefficients of route choice.
    """
    busiest = np.bincount(likelihood.trips.graph.edges[:, 0]).max()  # the most edges that leave one state
    level = -np.log(busiest) - MARGIN
    n_turns = len(likelihood.trips.positions.turn_names)
    if not isinstance(shape_of(start), LinearReward):
        unbent = -np.log(np.expm1(-level)) / COST_GAIN  # which `as_cost` takes to `level`
        levelled = Levelled(start, likelihood.counts, unbent, LEVEL_SD)
        return Turning(Costly(levelled), n_turns)
    if start.has_prior or _lacks_step_cost(task):
        return Turning(Levelled(start, likelihood.counts, level, LEVEL_SD), n_turns)
    return _well_inside(Turning(start, n_turns), likelihood)


class Costly(Wrapped):
    """The reward of `shape`, bent so that every step costs something."""

    def evaluate(self, parameters: Blocks) -> Evaluation:
        model = self.shape.evaluate(parameters)
        steepness = COST_GAIN * expit(-COST_GAIN * model.reward)
        return model._replace(
            reward=as_cost(model.reward),
            pullback=lambda slope: model.pullback(slope * steepness),
            jacobian=lambda: steepness[..., None] * model.jacobian(),
            surface=model.surface and replace(model.surface, is_cost=True),
        )

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return as_cost(self.shape.reward_for(parameters, features))


class Turning(Wrapped):
    """The reward of `shape`, flattened, followed by that of each of `n_turns` kinds of turn."""

    rounding = 1e-11

    def __init__(self, shape: Start, n_turns: int) -> None:
        super().__init__(shape, turns=np.zeros(n_turns))

    def evaluate(self, parameters: Blocks) -> Evaluation:
        model = self.shape.evaluate(parameters)
        turns = parameters["turns"]
        size = model.reward.size

        def pullback(slope: Floats) -> Blocks:
            for_turns = TURN_SD * slope[size:] - turns
            return {**model.pullback(slope[:size].reshape(model.reward.shape)), "turns": for_turns}

        def jacobian() -> Floats:
            columns = model.jacobian().reshape(size, -1)
            padded = np.pad(columns, (0, len(turns)))
            padded[size:, columns.shape[1] :] = TURN_SD * np.eye(len(turns))
            return padded

        return model._replace(
            reward=np.append(model.reward, TURN_SD * turns),
            terms=model.with_prior(log_normal(turns)) if len(turns) else model.terms,
            pullback=pullback,
            jacobian=jacobian,
        )


def _lacks_step_cost(task: Task) -> bool:
    """A map's features are its position and its terrains, and none of those says what a step costs."""
    rows = task.features.reshape(-1, task.features.shape[-1])
    is_constant = (rows == rows[0]).all(0)
    has_intercept = (is_constant & (rows[0] != 0)).any()
    return task.spatial and not has_intercept


def _well_inside(start: Turning, likelihood: TripLikelihood) -> Start:
    """A linear start that has no level, moved to small weights at which the sums are safely finite."""
    n_weights = len(start.origin["weights"])
    basis = start.evaluate(start.origin).jacobian()[:, :n_weights]

    def total_weight(weights: Floats, stiffness: float) -> tuple[float, Floats]:
        shares = np.exp(np.minimum(basis @ weights, 50)) / len(basis)
        total = float(shares.sum() + 0.5 * stiffness * weights @ weights)
        gradient = shares @ basis + stiffness * weights
        return total, gradient

    for stiffness in np.geomspace(0.1, 1e-7, 7):
        weights = minimize(total_weight, np.zeros(n_weights), (stiffness,), jac=True, method="BFGS", tol=1e-9).x
        try:
            likelihood.check(0.8 * basis @ weights)
        except Diverges:
            continue
        start.origin = {**start.origin, "weights": weights}
        return start
    raise ValueError(
        "No weights of these features make every loop costly, so a traveller would wander for ever. "
        "Add a feature that is positive on every move, such as its length or a constant."
    )
