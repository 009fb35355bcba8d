"""BiCGSTAB, preconditioned by an incomplete LU that changes only the diagonal. On a grid that is ILU(0).

The matrix is A = L + diag A + U, with L and U strictly triangular. D holds the incomplete LU's pivots, and `scales`
their reciprocals. The names p, v, t, rho, alpha, beta and omega are the usual ones (van der Vorst, 1992).
"""

from functools import cached_property

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lgmres, spilu

from model.arrays import Floats
from model.elementary import dot
from model.irl.solvers.graph import NEGLIGIBLE, Graph, Indices, Rows
from model.threads import single_threaded_blas

FINEST_TOLERANCE = 1e-13
MOST_ITERATIONS = 300

Matrix = tuple[Indices, Indices, Indices, Floats, Floats]  # starts, columns, diagonal, entries and scales

kernel = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")  # type: ignore
inner = njit(fastmath={"contract"}, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore


class IterativeSystem:
    """I - discount * P for one policy, ready to be solved to any tolerance."""

    def __init__(self, transitions: Rows, policy: Floats, discount: float, graph: Graph) -> None:
        self._graph = graph
        self._entries, self._scales = _assemble(
            transitions.starts, transitions.columns, transitions.values, policy, discount,
            graph.starts, graph.columns, graph.diagonal, graph.mirror,
        )  # fmt: skip

    def solve(self, right: Floats, transpose: bool = False, tolerance: float = 0.0) -> Floats:
        """(S,): the solution for an (S,) right-hand side, to within a relative residual of about `tolerance`."""
        entries = self._mirrored if transpose else self._entries
        tolerance = max(tolerance, FINEST_TOLERANCE)
        graph = self._graph
        solution, converged = _bicgstab(
            graph.starts, graph.columns, graph.diagonal, entries, self._scales, right, tolerance
        )
        return solution if converged else self._solve_stubborn(entries, right, tolerance)

    @cached_property
    def _mirrored(self) -> Floats:
        return self._entries[self._graph.mirror]

    @single_threaded_blas()
    def _solve_stubborn(self, entries: Floats, right: Floats, tolerance: float) -> Floats:
        """A chain that mixes slowly, at a discount near 1. A fuller LU is almost exact for those."""
        links = self._graph.links
        matrix = sparse.csr_array((entries, links.indices, links.indptr)).tocsc()
        factors = spilu(matrix, drop_tol=1e-4, fill_factor=20, diag_pivot_thresh=0)
        inverse = LinearOperator(matrix.shape, factors.solve)
        solution, failed = lgmres(matrix, right, rtol=max(tolerance, 1e-10), M=inverse)
        if failed:
            raise RuntimeError("Evaluating the policy did not converge: try a discount further from 1.")
        return solution


@kernel
def _assemble(
    outcomes: Indices, successors: Indices, chances: Floats, policy: Floats, discount: float,
    starts: Indices, columns: Indices, diagonal: Indices, mirror: Indices,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The matrix's entries, and the reciprocals of the pivots."""
    n_states, n_actions = policy.shape
    entries = np.empty(len(columns))
    scales = np.empty(n_states)
    row = np.zeros(n_states)
    for state in range(n_states):
        row[state] = 1.0
        for action in range(n_actions):
            choice = state * n_actions + action
            weight = discount * policy[state, action]
            if weight > NEGLIGIBLE:
                for entry in range(outcomes[choice], outcomes[choice + 1]):
                    row[successors[entry]] -= weight * chances[entry]
        for place in range(starts[state], starts[state + 1]):
            entries[place] = row[columns[place]]
            row[columns[place]] = 0.0
        pivot = entries[diagonal[state]]
        for place in range(starts[state], diagonal[state]):
            pivot -= entries[place] * entries[mirror[place]] * scales[columns[place]]
        scales[state] = 1 / pivot
    return entries, scales


@kernel
def _bicgstab(
    starts: Indices, columns: Indices, diagonal: Indices, entries: Floats, scales: Floats,
    right: Floats, tolerance: float,
) -> tuple[Floats, bool]:  # fmt: skip
    """The solution, and whether it converged. It iterates on (D + L)⁻¹ A (D + U)⁻¹ D, by Eisenstat's trick."""
    size = len(right)
    x = np.zeros(size)
    residual = np.empty(size)
    shadow = np.empty(size)
    p = np.zeros(size)
    v = np.zeros(size)
    t = np.empty(size)
    solution = np.empty(size)
    matrix = starts, columns, diagonal, entries, scales
    unit = 1e-300  # keeps the squares within range
    for i in range(size):
        unit = max(unit, abs(right[i]))
    for i in range(size):
        residual[i] = right[i] / unit
    _forward(matrix, residual, residual)
    left = dot(residual, residual)  # the squared error that is left
    goal = tolerance**2 * left
    worst = 1e10 * left  # beyond this, it has diverged
    rho = 1.0
    alpha = 0.0
    omega = 1.0
    for i in range(size):
        shadow[i] = 1 + (i * 40503 & 1023) / 512  # dense and irregular, so that it is hardly ever orthogonal
    for _ in range(MOST_ITERATIONS):
        if not goal < left < worst:
            break
        previous = rho
        rho = dot(shadow, residual)
        beta = rho / previous * alpha / omega
        for i in range(size):
            p[i] = residual[i] + beta * (p[i] - omega * v[i])
        _apply(matrix, p, v, solution)
        alpha = rho / dot(shadow, v)
        for i in range(size):
            x[i] += alpha * p[i]
            residual[i] -= alpha * v[i]
        left = dot(residual, residual)
        if left <= goal:
            break
        _apply(matrix, residual, t, solution)
        omega = dot(t, residual) / dot(t, t)
        for i in range(size):
            x[i] += omega * residual[i]
            residual[i] -= omega * t[i]
        left = dot(residual, residual)
    for i in range(size):
        x[i] *= unit
    _backward(matrix, x, solution)
    return solution, left <= goal


@inner
def _apply(matrix: Matrix, source: Floats, target: Floats, scratch: Floats) -> None:
    """target = (D + L)⁻¹ A (D + U)⁻¹ D source."""
    _, _, diagonal, entries, scales = matrix
    _backward(matrix, source, scratch)
    for i in range(len(source)):
        target[i] = (source[i] - 2 * scratch[i]) / scales[i] + entries[diagonal[i]] * scratch[i]
    _forward(matrix, target, target)
    for i in range(len(source)):
        target[i] += scratch[i]


@inner
def _forward(matrix: Matrix, source: Floats, target: Floats) -> None:
    """target = (D + L)⁻¹ source."""
    starts, columns, diagonal, entries, scales = matrix
    for i in range(len(source)):
        total = source[i] * scales[i]
        for place in range(starts[i], diagonal[i]):
            total -= entries[place] * scales[i] * target[columns[place]]
        target[i] = total


@inner
def _backward(matrix: Matrix, source: Floats, target: Floats) -> None:
    """target = (D + U)⁻¹ D source. Each row takes its newest value last, so the processor seldom waits for it."""
    starts, columns, diagonal, entries, scales = matrix
    for i in range(len(source) - 1, -1, -1):
        total = source[i]
        place = np.uint32(starts[i + 1] - 1)
        while place > diagonal[i]:
            total -= entries[place] * scales[i] * target[columns[place]]
            place = np.uint32(place - 1)
        target[i] = total
