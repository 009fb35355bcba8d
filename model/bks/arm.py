"""Learning control: a planar three-link arm that moves its hand by a Jacobian, known or learned."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats, finite, whole
from model.bks.regressor import BKSRegressor
from model.bks.sample import FEWEST_ROWS

Jacobian = Callable[[Floats], Floats]  # (3,) joint angles -> (2, 3): how the hand moves with each

LINKS = np.array([1.0, 0.8, 0.6])
# radians. Each joint turns so far either way from its rest.
REST = np.array([0.4, 1.2, 1.0])
RANGE = 1.1
FIGURE_WIDTH = 1.4
FIGURE_STEPS = 200
# the shares of the hand's error, and of the way to rest, that a step takes back
FEEDBACK = 0.1
HOMING = 0.05
# keep steps small where the arm is stretched out; in radians
DAMPING = 1e-3
FASTEST = 0.15


class Motion(NamedTuple):
    angles: Floats  # (T, 3)
    jacobians: Floats  # (T, 2, 3) as the controller believed them
    targets: Floats  # (T, 2)

    @property
    def error(self) -> float:
        """The hand's root-mean-square distance from its targets."""
        return float(np.sqrt(((hand(self.angles) - self.targets) ** 2).sum(1).mean()))


def joints(angles: ArrayLike) -> Floats:
    """(..., 4, 2): the shoulder, the elbow, the wrist and the hand."""
    headings = np.cumsum(angles, axis=-1)
    links = LINKS[:, None] * np.stack([np.cos(headings), np.sin(headings)], -1)
    return np.insert(links, 0, 0, axis=-2).cumsum(-2)


def hand(angles: ArrayLike) -> Floats:
    return joints(angles)[..., -1, :]


def true_jacobian(angles: Floats) -> Floats:
    """Turning a joint moves the hand at right angles to the line between them."""
    x, y = (hand(angles) - joints(angles)[:-1]).T
    return np.array([-y, x])


def random_movements(count: int = 2000, noise: float = 0.01, seed: int = 0) -> tuple[Floats, Floats]:
    """The joint angles after each random movement, and where a sensor with that noise SD saw the hand."""
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise must be 0 or more, not {noise}.")
    postures, errors = np.random.default_rng(seed).spawn(2)  # so that a larger count only adds movements
    angles = REST + postures.uniform(-RANGE, RANGE, (whole(count, "count", FEWEST_ROWS), 3))
    return angles, hand(angles) + errors.normal(0, noise, (count, 2))


def learn_jacobian(angles: ArrayLike, hands: ArrayLike, **settings: Any) -> Jacobian:
    """The local slopes of one BKSRegressor for each of the hand's coordinates."""
    if np.shape(angles)[1:] != (3,) or np.shape(hands)[1:] != (2,):
        raise ValueError(f"angles must be (n, 3) and hands (n, 2), not {np.shape(angles)} and {np.shape(hands)}.")
    settings = {"outliers": "set aside"} | settings  # a sensor errs both ways alike
    regressors = [BKSRegressor(**settings).fit(angles, coordinate) for coordinate in np.transpose(hands)]
    return lambda at: np.vstack([regressor.slopes(at[None]) for regressor in regressors])


def figure_of_eight() -> Floats:
    """It starts and ends at the resting hand."""
    phase = np.linspace(0, 2 * np.pi, FIGURE_STEPS + 1)
    return hand(REST) + FIGURE_WIDTH * np.column_stack([np.sin(phase) / 2, np.sin(2 * phase) / 5])


def step(angles: Floats, jacobian: Floats, shift: Floats) -> Floats:
    """Resolved-rate control: the next angles, for a `shift` of the hand. Spare freedom leads back to rest."""
    is_free = np.ones(3, bool)
    for _ in range(3):  # a joint that would pass its limit holds still, and the others make up for it
        usable = jacobian * is_free
        homing = HOMING * (REST - angles) * is_free
        turn = homing + usable.T @ np.linalg.solve(usable @ usable.T + DAMPING * np.eye(2), shift - usable @ homing)
        if not (blocked := at_limit(angles) & (turn * (angles - REST) > 0)).any():
            break
        is_free &= ~blocked
    return np.clip(angles + turn / max(1, abs(turn).max() / FASTEST), REST - RANGE, REST + RANGE)


def at_limit(angles: Floats) -> Bools:
    return abs(angles - REST) >= RANGE - 1e-9


def follow(jacobian: Jacobian, targets: ArrayLike) -> Motion:
    """From rest, move as (T, 2) targets do, one a step, and correct a little of the error that the sensor shows."""
    points = finite(targets, "targets")
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise ValueError(f"targets must have shape (T, 2), not {points.shape}.")
    angles = [REST]
    jacobians = [jacobian(REST)]
    for present, move in zip(points, np.diff(points, axis=0), strict=False):
        angles.append(step(angles[-1], jacobians[-1], move + FEEDBACK * (present - hand(angles[-1]))))
        jacobians.append(jacobian(angles[-1]))
    return Motion(np.array(angles), np.array(jacobians), points)
