"""What a reward model provides to the fit loop, and the pieces that reward models share.

A model offers *starts*. Each is a reward function, with the parameters from which the optimiser climbs. The parameters
come in named arrays, the *blocks*. A *pullback* is the chain rule run backwards: it takes the gradient for a
function's output, and returns the gradient for its inputs. The gradient for x is called `for_x`, and the likelihood's
gradient for the reward is the `slope`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils.extmath import randomized_svd

from model.arrays import Bools, Floats
from model.irl.distinct import Distinct
from model.irl.mdp import Task
from model.kernels import rbf

Blocks = Mapping[str, Floats]  # parameters, or their gradients, by name
COST_GAIN = 1.7  # a trip pays for a place once, where a policy that stays there is paid again and again
MOST_EXACT_AXES = 500  # a full SVD takes time as the cube of their number, and cannot be interrupted


@dataclass(frozen=True, eq=False)
class Surface:
    """Reward as a function of the latent point: a sum of M Gaussian bumps, in Q dimensions."""

    centres: Floats  # (M, Q)
    heights: Floats  # (M,)
    widths: Floats  # (Q,): the SD of every bump along each dimension
    base: float = 0.0  # the reward far from every bump
    is_cost: bool = False  # whether it passes through `as_cost`, as it does for trips

    def __call__(self, points: ArrayLike) -> Floats:
        """(n,): the reward at (n, Q) points."""
        bumps = rbf(np.asarray(points, float) / self.widths, self.centres / self.widths)
        return self._reward(bumps @ self.heights)

    def raised(self, amount: float) -> Surface:
        """The same, with `amount` added everywhere."""
        return replace(self, base=self.base + amount)

    def widened(self, dimensions: int) -> Surface:
        """The same, in a space with more dimensions, along which it is constant."""
        widths = np.append(self.widths, [np.inf] * (dimensions - len(self.widths)))
        return replace(self, centres=with_columns(self.centres, dimensions), widths=widths)

    def on_grid(self, xs: Floats, ys: Floats) -> Floats:
        """(len(ys), len(xs)): in two dimensions, the reward as an image. The bumps factorise, so this is cheap."""
        x_width, y_width = self.widths
        x_centres, y_centres = self.centres.T
        along_x = rbf(xs[:, None] / x_width, x_centres[:, None] / x_width)
        along_y = rbf(ys[:, None] / y_width, y_centres[:, None] / y_width)
        return self._reward((along_y * self.heights) @ along_x.T)

    def _reward(self, bumps: Floats) -> Floats:
        return as_cost(self.base + bumps) if self.is_cost else self.base + bumps


def as_cost(reward: Floats) -> Floats:
    """Low rewards are stretched by COST_GAIN, and high ones level off below 0."""
    return -np.logaddexp(0, -COST_GAIN * reward)


class Evaluation(NamedTuple):
    """A reward model at one setting of its parameters."""

    reward: Floats  # (S,)
    terms: dict[str, float]  # the model's own terms of the objective
    pullback: Callable[[Floats], Blocks]  # d(likelihood)/d(reward) -> d(likelihood + terms)/d(parameters)
    jacobian: Callable[[], Floats]  # d(reward)/d(weights), (S, K) for K weights
    relevance: Floats | None = None  # (F,): how much each feature matters
    latent: Floats | None = None  # (S, Q): each state's point in the latent layer
    surface: Surface | None = None  # the reward as a function of that point

    def with_prior(self, log_density: float) -> dict[str, float]:
        """The terms, with the log density of some further weights added to the "reward prior"."""
        return self.terms | {"reward prior": self.terms.get("reward prior", 0.0) + log_density}


class Problem(NamedTuple):
    """What a reward model may consult to choose its starts."""

    task: Task  # its features have one row for each state, action or edge that has a reward
    visits: Floats  # how often the demonstrations earn each row's reward, or can be expected to have ended there
    fit_linear: Callable[[Floats], Floats]  # an (S, K) basis -> the reward in its span that best explains them
    rng: np.random.Generator


class Start(ABC):
    """A reward function of one task's features, and where its climb begins. The tuples name blocks of `origin`."""

    kind: str  # starts of one kind share an objective
    origin: Blocks  # every parameter's first value
    free: tuple[str, ...]  # the blocks that are learned
    weights: tuple[str, ...]  # the blocks with a standard normal prior
    hyperparameters: tuple[str, ...] = ()  # other blocks whose uncertainty the evidence charges for
    logarithms: tuple[str, ...] = ()  # the blocks that are logarithms, which the climb keeps within bounds
    has_prior = True
    tolerance = 1e-5  # the climb ends when steps gain less, relative to the loss
    rounding = 1e-15  # or at once, at a gain as small as the rounding in the loss

    @abstractmethod
    def evaluate(self, parameters: Blocks) -> Evaluation:
        """The reward of the task's own states, with the model's terms of the objective and their gradients."""

    @abstractmethod
    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        """(n,): the reward of any states, from their (n, F) features."""


class Wrapped(Start):
    """The reward of `shape`, changed in some way. Each of `weights` is a new block, with its origin."""

    def __init__(self, shape: Start, **weights: Floats) -> None:
        self.shape = shape
        self.kind = shape.kind
        self.origin = {**shape.origin, **weights}
        self.free = (*shape.free, *weights)
        self.weights = (*shape.weights, *weights)
        self.hyperparameters = shape.hyperparameters
        self.logarithms = shape.logarithms
        self.has_prior = shape.has_prior
        self.tolerance = shape.tolerance

    def reward_for(self, parameters: Blocks, features: Floats) -> Floats:
        return self.shape.reward_for(parameters, features)


def shape_of(start: Start) -> Start:
    """The start that a reward model made, without what a fit has wrapped round it."""
    return shape_of(start.shape) if isinstance(start, Wrapped) else start


class RewardModel(Protocol):
    """What `fit` takes as its model."""

    def entrants(self, problem: Problem) -> list[Start]:
        """The starts that it enters in the fit's race. Those of one kind must be listed together."""


class Scaler:
    """Centres features and divides them by their SD, or by 0.5 for 0/1 columns. Constant columns become 0."""

    def __init__(self, task: Task) -> None:
        features = task.typical_features.reshape(-1, task.features.shape[-1])
        is_binary = np.isin(features, (0, 1)).all(0)
        spread = np.where(is_binary, 0.5, features.std(0))
        varies = np.ptp(features, axis=0) > 0
        if task.spatial:
            spread[:2] = spread[:2].max()  # one unit for both axes, so that the map keeps its shape
        self.varies = varies
        self.centre = features.mean(0)
        self.gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies)

    def __call__(self, features: Floats) -> Floats:
        return (features - self.centre) * self.gain


def with_columns(points: Floats, count: int) -> Floats:
    """(n, count): the (n, Q) points, filled up with columns of zeros."""
    return np.hstack([points, np.zeros((len(points), count - points.shape[1]))])


def graded_columns(features: Floats) -> Bools:
    """(F,): which of the (S, F) features take more than two values."""
    return ((features > features.min(0)) & (features < features.max(0))).any(0)


def log_normal(values: Floats, sd: float = 1.0) -> float:
    """The log density of independent N(0, sd²) values."""
    return float(-0.5 * (np.vdot(values, values) / sd**2 + values.size * np.log(2 * np.pi * sd**2)))


def principal_axes(table: Floats, count: int) -> tuple[Floats, Floats]:
    """An (S, F) table's first left singular vectors, as up to `count` columns, and their singular values."""
    if min(table.shape) <= MOST_EXACT_AXES:
        axes, spreads, _ = np.linalg.svd(table, full_matrices=False)
    else:
        axes, spreads, _ = randomized_svd(table, count, random_state=0)
    return axes[:, :count], spreads[:count]


def spread_rows(rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` distinct rows of an (n, F) table that cover the rest, by k-means++ seeding."""
    distinct = Distinct.of(rows).rows
    distinct = distinct[np.lexsort(distinct.T[::-1])]  # so that the order of the states is immaterial
    if len(distinct) <= count:
        return distinct
    chosen = [int((distinct**2).sum(1).argmin())]
    distance = np.full(len(distinct), np.inf)
    while len(chosen) < count:
        to_newest = ((distinct - distinct[chosen[-1]]) ** 2).sum(1)
        distance = np.minimum(distance, to_newest)
        chosen.append(rng.choice(len(distinct), p=distance / distance.sum()))
    return distinct[chosen]
