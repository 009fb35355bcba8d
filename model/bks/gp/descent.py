"""BFGS for a handful of logarithms, where each evaluation is dear and the loss has small jumps.

SciPy's L-BFGS-B cannot start from a guess of the curvature, and takes 60% more evaluations. Its BFGS can, but its line
search spends dozens of them on a jump.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from model.arrays import Floats

MOST_STEPS = 30
MOST_TRIALS = 5  # for each step
LONGEST_STEP = 0.3  # along any axis. A longer one can leap past the nearest minimum to a far worse one.
JUMP = 0.02  # a rise of the loss that may be no more than one of its jumps
SLIGHT_GAIN = 0.1  # the descent ends once a step gains less than this, if the next one also promises little
SLIGHT_PROMISE = 0.03  # a predicted gain that counts as little


class Evaluation(NamedTuple):
    """A function at one point."""

    value: float
    gradient: Floats
    curvature: Floats  # a guess at the size of the second derivative along each axis


def descend(loss: Callable[[Floats], Evaluation], start: Floats) -> Floats:
    """A point near a local minimum of `loss`, downhill from the vector `start`."""
    point = start
    here = loss(point)
    inverse_hessian = np.diag(1 / here.curvature)
    gain = 0.0
    for _ in range(MOST_STEPS):
        step = -inverse_hessian @ here.gradient
        promise = -0.5 * here.gradient @ step
        if gain < SLIGHT_GAIN and promise < SLIGHT_PROMISE:
            break
        step *= LONGEST_STEP / max(abs(step).max(), LONGEST_STEP)
        for _ in range(MOST_TRIALS):
            there = loss(point + step)
            if there.value < here.value + JUMP:
                break
            slope = here.gradient @ step
            to_parabolas_foot = -0.5 * slope / (there.value - here.value - slope)
            step *= np.clip(to_parabolas_foot, 0.1, 0.5)
        else:
            break
        inverse_hessian = _updated(inverse_hessian, step, there.gradient - here.gradient)
        gain = here.value - there.value
        point = point + step
        here = there
    return point


def _updated(inverse_hessian: Floats, step: Floats, gradient_change: Floats) -> Floats:
    bend = step @ gradient_change
    if bend <= 1e-10:  # the loss is not convex here, so stride out
        return 2 * inverse_hessian
    projection = np.eye(len(step)) - np.outer(step, gradient_change) / bend
    return projection @ inverse_hessian @ projection.T + np.outer(step, step) / bend
