"""Gibbs's non-stationary kernel, in numba. Points and their length scales are (d, n).

k(x, z) = Π_m √(2 l l' / (l² + l'²)) exp(-(x - z)² / (l² + l'²)), where l and l' are the lengths at x and at z.
"""

import numpy as np

from model.arrays import Floats, Ints
from model.bks.numerics import compiled, decay, entry_point

ROUNDING = 1e-9  # a variance below this is lost in the errors of `decay`


@entry_point
def covariance(centres: Floats, centre_lengths: Floats, points: Floats, lengths: Floats) -> Floats:
    """(centres, points)."""
    matrix, scratch = np.empty((centres.shape[1], points.shape[1])), np.empty(points.shape[1])
    for j in range(len(matrix)):
        _write_row(centres, centre_lengths, j, points, lengths, matrix[j], scratch)
    return matrix


@entry_point
def factorise(points: Floats, lengths: Floats, stakes: Floats, budget: float, most: int) -> tuple[Ints, Floats, Floats]:
    """Pivoted Cholesky, K ≈ ΦᵀΦ, until Σ stakes * the unexplained variance is within `budget`.

    Returns the pivots, their rows of K, and Φ.
    """
    count = points.shape[1]
    rows, factor, pivots = np.empty((most, count)), np.empty((most, count)), np.empty(most, np.int64)
    unexplained, scratch, rank = np.ones(count), np.empty(count), 0
    while rank < most:
        pivot, worst, total = 0, -1.0, 0.0
        for i in range(count):
            loss = stakes[i] * unexplained[i] if unexplained[i] > ROUNDING else 0.0
            total += loss
            if loss > worst:
                pivot, worst = i, loss
        if rank and total < budget:
            break
        _write_row(points, lengths, pivot, points, lengths, rows[rank], scratch)
        for j in range(rank):
            scratch[j] = factor[j, pivot]
        explained, scale = np.dot(scratch[:rank], factor[:rank]), unexplained[pivot] ** -0.5
        row, new = rows[rank], factor[rank]
        for i in range(count):
            new[i] = scale * (row[i] - explained[i])
            unexplained[i] -= new[i] * new[i]
        pivots[rank], rank = pivot, rank + 1
    return pivots[:rank], rows[:rank], factor[:rank]


@entry_point
def pullback(weighted: Floats, points: Floats, lengths: Floats, pivots: Ints) -> Floats:
    """The gradient for the log lengths, given `weighted` = dL/dK * K on the pivots' rows."""
    gradient = np.zeros(points.shape)
    for j, pivot in enumerate(pivots):
        for m in range(len(points)):
            weight, x, length, slope = weighted[j], points[m], lengths[m], gradient[m]
            centre, squared, for_pivot = x[pivot], length[pivot] ** 2, 0.0
            for i in range(len(x)):
                share = 1 / (length[i] * length[i] + squared)
                pull = (2 * (x[i] - centre) * (x[i] - centre) * share - 1) * share
                slope[i] += weight[i] * (0.5 + pull * length[i] * length[i])
                for_pivot += weight[i] * (0.5 + pull * squared)
            slope[pivot] += for_pivot
    return gradient


@compiled
def _write_row(
    centres: Floats, centre_lengths: Floats, j: int, points: Floats, lengths: Floats, row: Floats, overlap: Floats
) -> None:
    for i in range(len(row)):
        row[i], overlap[i] = 0.0, 1.0
    for m in range(len(points)):
        x, length, centre, other = points[m], lengths[m], centres[m, j], centre_lengths[m, j]
        for i in range(len(row)):
            share = 1 / (length[i] * length[i] + other * other)
            row[i] -= (x[i] - centre) * (x[i] - centre) * share
            overlap[i] *= 2 * length[i] * other * share
    for i in range(len(row)):
        row[i] = np.sqrt(overlap[i]) * decay(row[i])
