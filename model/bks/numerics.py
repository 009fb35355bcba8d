"""The small numba building blocks of kernel shaping."""

import numpy as np
from numba import njit

from model import numba_cache  # noqa: F401 (so that an edit here recompiles the kernels that use it)
from model.arrays import Floats

# `nogil` lets callers run fits on threads. `parallel` is avoided: it aborts under concurrent callers.
entry_point = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
# For what only numba calls: leaving out the Python wrappers shortens the first compilation.
compiled = njit(fastmath=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)  # type: ignore


@compiled
def decay(x: float) -> float:
    """exp(x) for x <= 0, floored at exp(-60). Rougher than `elementary.exp`, and it saves a sixth of a fit."""
    x = max(x, -60.0) * (1 / 256)
    power = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * (1 / 720))))))  # Taylor's series
    for _ in range(8):  # exp(x) = exp(x / 256)^256
        power *= power
    return power


@compiled
def weighted_dot(weights: Floats, left: Floats, right: Floats, count: int) -> float:
    """Σ weights * left * right, over the first `count` entries."""
    total = 0.0
    for i in range(count):
        total += weights[i] * left[i] * right[i]
    return total


@compiled
def cholesky_solve(factor: Floats, vector: Floats, size: int) -> None:
    """Solve L Lᵀ x = vector in place, on the leading `size` entries. `factor` is L."""
    for i in range(size):
        for j in range(i):
            vector[i] -= factor[i, j] * vector[j]
        vector[i] /= factor[i, i]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            vector[i] -= factor[j, i] * vector[j]
        vector[i] /= factor[i, i]


@compiled
def ridge_regression(
    basis: Floats, y: Floats, weights: Floats, ridge: Floats, size: int, factor: Floats, coefficients: Floats
) -> None:
    """Weighted least squares of (n,) y on the first `size` rows of `basis`, with `ridge` added to the diagonal.

    It writes the `coefficients`, and the Cholesky `factor` of the normal equations.
    """
    for i in range(size):
        coefficients[i] = weighted_dot(weights, basis[i], y, len(y))
        for j in range(i + 1):
            entry = weighted_dot(weights, basis[i], basis[j], len(y))
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            factor[i, j] = np.sqrt(max(entry, 0.0) + ridge[i]) if i == j else entry / factor[j, j]
    cholesky_solve(factor, coefficients, size)


@compiled
def write_residuals(basis: Floats, y: Floats, coefficients: Floats, size: int, residuals: Floats) -> None:
    """Write y less the fit of the first `size` rows of `basis` to the front of `residuals`."""
    for i in range(len(y)):
        residuals[i] = y[i] - coefficients[0]  # the first basis function is 1
    for term in range(1, size):
        row = basis[term]
        coefficient = coefficients[term]
        for i in range(len(y)):
            residuals[i] -= coefficient * row[i]
