"""Learning control: a planar three-link arm that moves its hand by a Jacobian, known or learned.

The *angles* are the three joints', in radians, each measured from the link before it. Places are (x, y) from the
shoulder. The Jacobian J is (2, 3): a small turn of the joints moves the hand by J @ turn. A motion has T steps.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Bools, Floats, finite, whole
from model.bks.regressor import BKSRegressor
from model.bks.sample import FEWEST_ROWS

Jacobian = Callable[[Floats], Floats]  # (3,) joint angles -> (2, 3): how the hand moves with each

LINKS = np.array([1.0, 0.8, 0.6])  # their lengths
REST = np.array([0.4, 1.2, 1.0])  # the angles at rest
RANGE = 1.1  # how far each joint turns either way from its rest
FIGURE_WIDTH = 1.4  # of the figure of eight
FIGURE_STEPS = 200
FEEDBACK = 0.1  # the share of the hand's error that a step takes back
HOMING = 0.05  # the share of the way to rest that a step tries to go
DAMPING = 1e-3  # keeps steps small where the arm is stretched out
FASTEST = 0.15  # the most that a joint turns in one step


class Motion(NamedTuple):
    """What the arm did in `follow`, step by step."""

    angles: Floats  # (T, 3)
    jacobians: Floats  # (T, 2, 3) as the controller believed them
    targets: Floats  # (T, 2)

    @property
    def error(self) -> float:
        """The hand's root-mean-square distance from its targets."""
        squared_distances = ((hand(self.angles) - self.targets) ** 2).sum(1)
        return float(np.sqrt(squared_distances.mean()))


def joints(angles: ArrayLike) -> Floats:
    """(..., 4, 2): where the shoulder, the elbow, the wrist and the hand are, at (..., 3) angles."""
    headings = np.cumsum(angles, axis=-1)
    links = LINKS[:, None] * np.stack([np.cos(headings), np.sin(headings)], -1)
    return np.insert(links, 0, 0, axis=-2).cumsum(-2)


def hand(angles: ArrayLike) -> Floats:
    """(..., 2): where the hand is, at (..., 3) angles."""
    return joints(angles)[..., -1, :]


def true_jacobian(angles: Floats) -> Floats:
    """(2, 3): the exact Jacobian at (3,) angles. A joint moves the hand at right angles to the line between them."""
    x, y = (hand(angles) - joints(angles)[:-1]).T
    return np.array([-y, x])


def random_movements(count: int = 2000, noise: float = 0.01, seed: int = 0) -> tuple[Floats, Floats]:
    """Data to learn from: `count` random postures, seen by a sensor whose errors have the SD `noise`.

    Returns
    -------
    The (count, 3) angles, and the (count, 2) places where the sensor saw the hand.
    """
    if not 0 <= noise < np.inf:
        raise ValueError(f"noise must be 0 or more, not {noise}.")
    postures, errors = np.random.default_rng(seed).spawn(2)  # so that a larger count only adds movements
    angles = REST + postures.uniform(-RANGE, RANGE, (whole(count, "count", FEWEST_ROWS), 3))
    return angles, hand(angles) + errors.normal(0, noise, (count, 2))


def learn_jacobian(angles: ArrayLike, hands: ArrayLike, **settings: Any) -> Jacobian:
    """Learn the Jacobian as the local slopes of one BKSRegressor for each of the hand's coordinates.

    Parameters
    ----------
    angles : (n, 3) postures.
    hands : (n, 2): where the hand was seen in each.
    settings : For `BKSRegressor`.

    Returns
    -------
    A function from (3,) angles to the (2, 3) Jacobian there, for `follow`.
    """
    if np.shape(angles)[1:] != (3,) or np.shape(hands)[1:] != (2,):
        raise ValueError(f"angles must be (n, 3) and hands (n, 2), not {np.shape(angles)} and {np.shape(hands)}.")
    settings = {"outliers": "set aside"} | settings  # a sensor errs both ways alike
    regressors = [BKSRegressor(**settings).fit(angles, coordinate) for coordinate in np.transpose(hands)]
    return lambda at: np.vstack([regressor.slopes(at[None]) for regressor in regressors])


def figure_of_eight() -> Floats:
    """(201, 2): targets for `follow`, which start and end at the resting hand."""
    phase = np.linspace(0, 2 * np.pi, FIGURE_STEPS + 1)
    return hand(REST) + FIGURE_WIDTH * np.column_stack([np.sin(phase) / 2, np.sin(2 * phase) / 5])


def step(angles: Floats, jacobian: Floats, shift: Floats) -> Floats:
    """(3,): the next angles, to move the hand by a (2,) `shift` if the (2, 3) `jacobian` is right.

    This is resolved-rate control. The arm has a joint to spare, and uses that freedom to head back to rest.
    """
    is_free = np.ones(3, bool)
    for _ in range(3):  # a joint that would pass its limit holds still, and the others make up for it
        usable = np.where(is_free, jacobian, 0.0)
        homing = np.where(is_free, HOMING * (REST - angles), 0.0)
        damped = usable @ usable.T + DAMPING * np.eye(2)
        turn = homing + usable.T @ np.linalg.solve(damped, shift - usable @ homing)
        blocked = at_limit(angles) & (turn * (angles - REST) > 0)
        if not blocked.any():
            break
        is_free &= ~blocked
    slowing = max(1, abs(turn).max() / FASTEST)
    return np.clip(angles + turn / slowing, REST - RANGE, REST + RANGE)


def at_limit(angles: Floats) -> Bools:
    """Whether each of the (..., 3) angles is as far from rest as its joint can turn."""
    return abs(angles - REST) >= RANGE - 1e-9


def follow(jacobian: Jacobian, targets: ArrayLike) -> Motion:
    """From rest, move the hand as the targets move, and at each step correct a little of its error.

    Parameters
    ----------
    jacobian : What the controller believes: `true_jacobian`, or the result of `learn_jacobian`.
    targets : (T, 2): where the hand should be at each step.
    """
    points = finite(targets, "targets")
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise ValueError(f"targets must have shape (T, 2), not {points.shape}.")
    angles = [REST]
    jacobians = [jacobian(REST)]
    for present, move in zip(points, np.diff(points, axis=0), strict=False):
        error = present - hand(angles[-1])
        angles.append(step(angles[-1], jacobians[-1], move + FEEDBACK * error))
        jacobians.append(jacobian(angles[-1]))
    return Motion(np.array(angles), np.array(jacobians), points)
