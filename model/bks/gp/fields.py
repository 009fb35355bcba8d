"""Smooth functions of d inputs, from k values at each of A scattered centres."""

from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.bks.numerics import decay, entry_point


class Field(NamedTuple):
    """A Gaussian-weighted mean of `values`, which falls back on `default` where the weights come to less than 1."""

    centres: Floats  # (d, A)
    widths: Floats  # (d, A)
    masses: Floats  # (A,)
    values: Floats  # (k, A)
    default: Floats  # (k,)

    @classmethod
    def constant(cls, n_inputs: int, value: Floats) -> Field:
        """The field without centres, which is the (k,) `value` everywhere."""
        nowhere = np.empty((n_inputs, 0))
        return cls(centres=nowhere, widths=nowhere, masses=np.empty(0), values=np.empty((len(value), 0)), default=value)

    def __call__(self, points: Floats) -> Floats:
        """(k, n) at (d, n) points."""
        sums = self.sums(points)
        mass = sums[0]
        totals = sums[1:]
        return (totals + self.default[:, None]) / (mass + 1)  # the default has a weight of 1

    def sums(self, points: Floats) -> Floats:
        """(1 + k, n): the total weight at each of (d, n) points, and below it the weighted sum of each value."""
        amounts = np.vstack([self.masses, self.masses * self.values])
        return _bump_sums(*map(np.ascontiguousarray, (self.centres, self.widths, amounts, points)))


@entry_point
def _bump_sums(centres: Floats, widths: Floats, amounts: Floats, points: Floats) -> Floats:
    sums = np.zeros((len(amounts), points.shape[1]))
    bump = np.empty(points.shape[1])
    for j in range(centres.shape[1]):
        bump[:] = 0.0
        for m in range(len(points)):
            x = points[m]
            centre = centres[m, j]
            rate = 0.5 / widths[m, j] ** 2
            for i in range(len(bump)):
                bump[i] -= rate * (x[i] - centre) * (x[i] - centre)
        for i in range(len(bump)):
            bump[i] = decay(bump[i])
        for k in range(len(amounts)):
            total = sums[k]
            amount = amounts[k, j]
            for i in range(len(bump)):
                total[i] += amount * bump[i]
    return sums
