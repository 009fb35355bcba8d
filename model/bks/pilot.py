"""The pilot: one global width for each input, at which a Gaussian kernel average best predicts left-out rows."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.bks.numerics import compiled, decay, entry_point
from model.pausing import checkpoint

PILOT_POINTS = 300  # about how many rows are left out in turn
NARROWEST = 1e-3  # this width, like all the others here, is in SDs of the input
FIRST_WIDTH = 0.5
WIDEST = 10.0
# In each sweep of the search, every width is tried at these multiples of itself.
FACTORS = ((1 / 4, 4, 1 / 16, 1 / 64), *((1 / stride, stride) for stride in (4, 2, 2, 2, 1.4, 1.2)))
FEW_INPUTS = 10  # among more, those that matter are picked out first
PICKING_ROWS = 2000  # the most that are used to pick them
TRIAL_WIDTHS = (0.2, 0.8)  # of an input that may be picked
LEAST_GAIN = 0.015  # the share of the error that a pick must remove


class Pilot(NamedTuple):
    """The rows to predict, and how a miss is scored."""

    inputs: Floats  # (d, n)
    y: Floats
    weights: Floats
    squared: bool = False  # absolute errors aim at the median, and squared ones at the mean

    def error(self, widths: Floats) -> float:
        """The total leave-one-out error at (d,) widths. An input whose width is infinite is ignored, at no cost."""
        checkpoint()
        return _leave_one_out_error(self.inputs, self.y, self.weights, widths, self.squared)

    def best_widths(self) -> Floats:
        """(d,): the widths with about the least error. An input that does not matter gets a wide one."""
        if len(self.inputs) <= FEW_INPUTS:
            return self._refined(np.full(len(self.inputs), FIRST_WIDTH))
        some = slice(PICKING_ROWS)
        fewer = Pilot(self.inputs[:, some].copy(), self.y[some], self.weights[some], self.squared)
        return np.minimum(self._refined(fewer._picked()), WIDEST)

    def _refined(self, widths: Floats) -> Floats:
        """Coordinate search over the inputs that are in use."""
        least = self.error(widths)
        for factors in FACTORS:
            for column in np.flatnonzero(np.isfinite(widths)).tolist():
                for width in np.clip(widths[column] * np.array(factors), NARROWEST, WIDEST):
                    trial = _with(widths, [column], width)
                    error = self.error(trial)
                    if error < least * (1 - 1e-9):
                        least = error
                        widths = trial
        return widths

    def _picked(self) -> Floats:
        """Forward selection. With dozens of inputs in use no row is near another, and no one width makes a change."""
        widths = np.full(len(self.inputs), np.inf)
        while np.isfinite(widths).sum() < FEW_INPUTS:
            idle = np.flatnonzero(np.isinf(widths)).tolist()
            enough = (1 - LEAST_GAIN) * self.error(widths)
            best = min((_with(widths, [column], width) for column in idle for width in TRIAL_WIDTHS), key=self.error)
            if self.error(best) >= enough:  # as in y = a b, two may matter only together
                best = min((_with(widths, list(pair), FIRST_WIDTH) for pair in combinations(idle, 2)), key=self.error)
            if self.error(best) >= enough:
                break
            widths = self._refined(best)
        return widths


def _with(widths: Floats, columns: list[int], width: float) -> Floats:
    changed = widths.copy()
    changed[columns] = width
    return changed


@entry_point
def _leave_one_out_error(inputs: Floats, y: Floats, weights: Floats, widths: Floats, squared: bool) -> float:
    exponent = np.empty(len(y))
    error = 0.0
    for held_out in range(0, len(y), max(1, len(y) // PILOT_POINTS)):
        exponent[:] = 0.0
        for column in range(len(widths)):
            if widths[column] <= WIDEST:
                x = inputs[column]
                centre = x[held_out]
                rate = 0.5 / widths[column] ** 2
                for i in range(len(y)):
                    exponent[i] -= rate * (x[i] - centre) * (x[i] - centre)
        exponent[held_out] = -1e300
        total, mass = _weighted_sums(exponent, y, weights, 0.0)
        if mass < 1e-15:  # the floor in `decay` has evened out the weights, so measure from the nearest row
            total, mass = _weighted_sums(exponent, y, weights, exponent.max())
        miss = abs(total / mass - y[held_out])
        error += weights[held_out] * (miss * miss if squared else miss)
    return error


@compiled
def _weighted_sums(exponent: Floats, y: Floats, weights: Floats, offset: float) -> tuple[float, float]:
    total = 0.0
    mass = 0.0
    for i in range(len(y)):
        weight = weights[i] * decay(exponent[i] - offset)
        total += weight * y[i]
        mass += weight
    return total, mass
