"""LU for states that can be numbered so that the matrix is a narrow band. Its cost does not depend on the discount.

The matrix is L U, with L lower triangular with a diagonal of 1, and U upper triangular. One array holds both.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from model.arrays import Floats, Ints
from model.elementary import dot
from model.irl.solvers.graph import NEGLIGIBLE, Indices, Rows


class Band(NamedTuple):
    """A numbering of the states that keeps neighbours' numbers close."""

    rank: Ints  # each state's new number
    width: int  # the furthest that a successor's number is from its state's


def narrow_band(links: sparse.csr_array) -> Band:
    """The narrower of the given numbering and reverse Cuthill-McKee's."""
    states, neighbours = links.nonzero()
    given = np.arange(links.shape[0])
    reordered = np.argsort(reverse_cuthill_mckee(links, symmetric_mode=True))
    bands = [Band(rank, width=int((rank[states] - rank[neighbours]).max())) for rank in (given, reordered)]
    return min(bands, key=lambda band: band.width)


class BandedSystem:
    """I - discount * P for one policy, factorised once."""

    def __init__(self, transitions: Rows, policy: Floats, discount: float, band: Band) -> None:
        self._rank = band.rank
        self._factors = _assemble(
            transitions.starts, transitions.columns, transitions.values, policy, discount, band.rank, band.width
        )
        _factorise(self._factors)

    def solve(self, right: Floats, transpose: bool = False, tolerance: float = 0.0) -> Floats:
        """(S,): the solution for an (S,) right-hand side. It is exact, whatever the `tolerance`."""
        ranked = np.empty_like(right)
        ranked[self._rank] = right
        substitute = _substitute_transposed if transpose else _substitute
        substitute(self._factors, ranked)
        return ranked[self._rank]


@njit(cache=True, nogil=True)
def _assemble(
    starts: Indices, successors: Indices, chances: Floats, policy: Floats, discount: float, rank: Ints, width: int
) -> Floats:
    """The matrix in band storage: entry (i, j) is at [i, width + j - i]."""
    n_states, n_actions = policy.shape
    band = np.zeros((n_states, 2 * width + 1))
    for state in range(n_states):
        i = rank[state]
        band[i, width] = 1.0
        for action in range(n_actions):
            row = state * n_actions + action
            weight = discount * policy[state, action]
            if weight > NEGLIGIBLE:
                for entry in range(starts[row], starts[row + 1]):
                    band[i, width + rank[successors[entry]] - i] -= weight * chances[entry]
    return band


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _factorise(band: Floats) -> None:
    """LU in place. The matrix is diagonally dominant, so it needs no pivoting."""
    size = len(band)
    width = band.shape[1] // 2
    for pivot in range(size):
        upper = band[pivot, width + 1 :]
        inverse = 1 / band[pivot, width]
        for below in range(1, min(width + 1, size - pivot)):
            row = band[pivot + below, width - below :]
            multiplier = row[0] * inverse
            if abs(multiplier) < NEGLIGIBLE:
                row[0] = 0.0
                continue
            row[0] = multiplier
            for j in range(width):
                row[j + 1] -= multiplier * upper[j]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _substitute(band: Floats, x: Floats) -> None:
    """Solve L U x = b in place."""
    size = len(band)
    width = band.shape[1] // 2
    for i in range(size):
        reach = min(width, i)
        x[i] -= dot(band[i, width - reach : width], x[i - reach : i])
    for i in range(size - 1, -1, -1):
        reach = min(width, size - 1 - i)
        x[i] = (x[i] - dot(band[i, width + 1 : width + 1 + reach], x[i + 1 :])) / band[i, width]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _substitute_transposed(band: Floats, x: Floats) -> None:
    """Solve Uᵀ Lᵀ x = b in place."""
    size = len(band)
    width = band.shape[1] // 2
    for i in range(size):
        x[i] /= band[i, width]
        _subtract(x[i + 1 : i + 1 + width], x[i], band[i, width + 1 :])
    for i in range(size - 1, -1, -1):
        reach = min(width, i)
        _subtract(x[i - reach : i], x[i], band[i, width - reach :])


@njit(fastmath=True, inline="always")
def _subtract(target: Floats, multiple: float, other: Floats) -> None:
    for j in range(len(target)):
        target[j] -= multiple * other[j]
