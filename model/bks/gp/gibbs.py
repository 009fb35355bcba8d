"""Gibbs's non-stationary kernel, in numba. Points and their length scales are (d, n).

k(x, z) = Π_m √(2 l l' / (l² + l'²)) exp(-(x - z)² / (l² + l'²)), where l and l' are the lengths at x and at z.
"""

import numpy as np

from model.arrays import Floats, Ints
from model.bks.numerics import compiled, decay, entry_point

ROUNDING = 1e-9  # a variance below this is lost in the errors of `decay`


@entry_point
def covariance(centres: Floats, centre_lengths: Floats, points: Floats, lengths: Floats) -> Floats:
    """(m, n): the kernel between (d, m) centres and (d, n) points."""
    matrix = np.empty((centres.shape[1], points.shape[1]))
    scratch = np.empty(points.shape[1])
    for j in range(len(matrix)):
        _write_row(centres, centre_lengths, j, points, lengths, matrix[j], scratch)
    return matrix


@entry_point
def factorise(points: Floats, lengths: Floats, stakes: Floats, budget: float, rows: Floats, factor: Floats) -> Ints:
    """Pivoted Cholesky, K ≈ ΦᵀΦ, until Σ stakes * the unexplained variance is within `budget`, or `rows` is full.

    Returns the pivots. Their rows of K go at the top of `rows`, and Φ at the top of `factor`.
    """
    count = points.shape[1]
    pivots = np.empty(len(rows), np.int64)
    unexplained = np.ones(count)
    scratch = np.empty(count)
    for rank in range(len(rows)):
        total = 0.0
        for i in range(count):
            scratch[i] = stakes[i] * unexplained[i] if unexplained[i] > ROUNDING else 0.0
            total += scratch[i]
        if rank and total < budget:
            return pivots[:rank]
        pivot = _first_largest(scratch)
        pivots[rank] = pivot
        row = rows[rank]
        new = factor[rank]
        _write_row(points, lengths, pivot, points, lengths, row, scratch)
        for j in range(rank):
            scratch[j] = factor[j, pivot]
        explained = np.dot(scratch[:rank], factor[:rank])
        scale = unexplained[pivot] ** -0.5
        for i in range(count):
            new[i] = scale * (row[i] - explained[i])
            unexplained[i] -= new[i] * new[i]
    return pivots


@entry_point
def pullback(weighted: Floats, points: Floats, lengths: Floats, pivots: Ints) -> Floats:
    """(d, n): the gradient for the log lengths, given `weighted` = dL/dK * K on the pivots' rows."""
    gradient = np.zeros(points.shape)
    for j, pivot in enumerate(pivots):
        for m in range(len(points)):
            weight = weighted[j]
            x = points[m]
            length = lengths[m]
            slope = gradient[m]
            centre = x[pivot]
            squared = length[pivot] ** 2
            for_pivot = 0.0
            for i in range(len(x)):
                share = 1 / (length[i] * length[i] + squared)
                pull = (2 * (x[i] - centre) * (x[i] - centre) * share - 1) * share
                slope[i] += weight[i] * (0.5 + pull * length[i] * length[i])
                for_pivot += weight[i] * (0.5 + pull * squared)
            slope[pivot] += for_pivot
    return gradient


@compiled
def _first_largest(values: Floats) -> int:
    place = 0
    largest = values[0]
    for i in range(len(values)):
        if values[i] > largest:
            place = i
            largest = values[i]
    return place


@compiled
def _write_row(
    centres: Floats, centre_lengths: Floats, j: int, points: Floats, lengths: Floats, row: Floats, overlap: Floats
) -> None:
    """Write the kernel between centre j and every point to `row`. `overlap` is scratch space."""
    for i in range(len(row)):
        row[i] = 0.0
        overlap[i] = 1.0
    for m in range(len(points)):
        x = points[m]
        length = lengths[m]
        centre = centres[m, j]
        other = centre_lengths[m, j]
        for i in range(len(row)):
            share = 1 / (length[i] * length[i] + other * other)
            row[i] -= (x[i] - centre) * (x[i] - centre) * share
            overlap[i] *= 2 * length[i] * other * share
    for i in range(len(row)):
        row[i] = np.sqrt(overlap[i]) * decay(row[i])
