"""Linear systems in I - discount * P, where P is the state-to-state matrix of a policy.

Maps and chains can be numbered so that the matrix is a narrow band, which is factorised at a cost that does
not depend on the discount. Anything else is solved iteratively. `policy_system` chooses.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import LinearOperator, bicgstab, lgmres, spilu

from model.arrays import Floats, Ints
from model.threads import single_threaded_blas

WIDEST_BAND = 100  # memory grows with the width and time with its square, so past this we iterate
NEGLIGIBLE = 1e-30  # smaller multipliers are dropped, which also keeps denormals out
FINEST_TOLERANCE = 1e-11


class Band(NamedTuple):
    rank: Ints  # each state's new number
    width: int  # the furthest that a successor's number is from its state's


def narrow_band(transitions: sparse.csr_array) -> Band | None:
    """The narrower of the given numbering and reverse Cuthill-McKee's, unless both are too wide."""
    n_states = transitions.shape[1]
    rows, successors = transitions.nonzero()
    states = rows // (transitions.shape[0] // n_states)
    graph = sparse.csr_array((np.ones(len(states), bool), (states, successors)), shape=(n_states, n_states))
    ranks = np.arange(n_states), np.argsort(reverse_cuthill_mckee(graph))
    bands = [Band(rank, int(abs(rank[states] - rank[successors]).max(initial=0))) for rank in ranks]
    best = min(bands, key=lambda band: band.width)
    return best if best.width <= WIDEST_BAND else None


class BandedSystem:
    def __init__(self, transitions: sparse.csr_array, policy: Floats, discount: float, band: Band) -> None:
        self._rank = band.rank
        self._factors = _assemble(transitions.indptr, transitions.indices, transitions.data, policy, discount, *band)
        _factorise(self._factors)

    def solve(self, right: Floats, transpose: bool = False, tolerance: float = 0.0) -> Floats:
        ranked = np.empty_like(right)
        ranked[self._rank] = right
        (_substitute_transposed if transpose else _substitute)(self._factors, ranked)
        return ranked[self._rank]


class IterativeSystem:
    def __init__(self, transitions: sparse.csr_array, policy: Floats, discount: float) -> None:
        n_states, n_actions = policy.shape
        starts = np.arange(0, policy.size + 1, n_actions)
        choices = sparse.csr_array((discount * policy.ravel(), np.arange(policy.size), starts))
        self._matrix = sparse.eye_array(n_states, format="csr") - choices @ transitions

    @single_threaded_blas()
    def solve(self, right: Floats, transpose: bool = False, tolerance: float = 0.0) -> Floats:
        matrix, tolerance = self._matrix.T if transpose else self._matrix, max(tolerance, FINEST_TOLERANCE)
        scale = np.linalg.norm(right) or 1.0  # BiCGSTAB's tests for breakdown are absolute
        right = right / scale
        with np.errstate(all="ignore"):
            solution, _ = bicgstab(matrix, right, rtol=tolerance, maxiter=200)
            if np.linalg.norm(matrix @ solution - right) <= 10 * tolerance:
                return scale * solution
        # A chain that mixes slowly, at a discount near 1. An incomplete LU is almost exact for those.
        factors = spilu(matrix.tocsc(), drop_tol=1e-4, fill_factor=20, diag_pivot_thresh=0)
        solution, failed = lgmres(matrix, right, rtol=10 * tolerance, M=LinearOperator(matrix.shape, factors.solve))
        if failed:
            raise RuntimeError("Evaluating the policy did not converge: try a discount further from 1.")
        return scale * solution


PolicySystem = BandedSystem | IterativeSystem


def policy_system(transitions: sparse.csr_array, policy: Floats, discount: float, band: Band | None) -> PolicySystem:
    if band is None:
        return IterativeSystem(transitions, policy, discount)
    return BandedSystem(transitions, policy, discount, band)


@njit(cache=True, nogil=True)
def _assemble(
    starts: Ints, successors: Ints, chances: Floats, policy: Floats, discount: float, rank: Ints, width: int
) -> Floats:
    """The matrix in band storage: entry (i, j) is at [i, width + j - i]."""
    n_states, n_actions = policy.shape
    band = np.zeros((n_states, 2 * width + 1))
    for state in range(n_states):
        i = rank[state]
        band[i, width] = 1.0
        for action in range(n_actions):
            row, weight = state * n_actions + action, discount * policy[state, action]
            if weight > NEGLIGIBLE:
                for entry in range(starts[row], starts[row + 1]):
                    band[i, width + rank[successors[entry]] - i] -= weight * chances[entry]
    return band


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _factorise(band: Floats) -> None:
    """LU in place. The matrix is diagonally dominant, so it needs no pivoting."""
    size, width = len(band), band.shape[1] // 2
    for pivot in range(size):
        upper, inverse = band[pivot, width + 1 :], 1 / band[pivot, width]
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
    size, width = len(band), band.shape[1] // 2
    for i in range(size):
        reach = min(width, i)
        x[i] -= _dot(band[i, width - reach : width], x[i - reach : i])
    for i in range(size - 1, -1, -1):
        reach = min(width, size - 1 - i)
        x[i] = (x[i] - _dot(band[i, width + 1 : width + 1 + reach], x[i + 1 :])) / band[i, width]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _substitute_transposed(band: Floats, x: Floats) -> None:
    """Solve Uᵀ Lᵀ x = b in place."""
    size, width = len(band), band.shape[1] // 2
    for i in range(size):
        x[i] /= band[i, width]
        _subtract(x[i + 1 : i + 1 + width], x[i], band[i, width + 1 :])
    for i in range(size - 1, -1, -1):
        reach = min(width, i)
        _subtract(x[i - reach : i], x[i], band[i, width - reach :])


@njit(fastmath=True, inline="always")
def _dot(short: Floats, other: Floats) -> float:
    total = 0.0
    for j in range(len(short)):
        total += short[j] * other[j]
    return total


@njit(fastmath=True, inline="always")
def _subtract(target: Floats, multiple: float, other: Floats) -> None:
    for j in range(len(target)):
        target[j] -= multiple * other[j]
