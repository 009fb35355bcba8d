"""Covariances, each beside its gradient."""

import numpy as np
from numba import njit
from scipy.linalg.lapack import dpotrf, dtrtri

from model.arrays import Floats
from model.elementary import exp

JITTER = 1e-4  # added to the diagonal of a unit-variance kernel


def rbf(left: Floats, right: Floats) -> Floats:
    """exp(-|a - b|² / 2) for every pair of rows."""
    products = left @ right.T
    _to_rbf(products, np.einsum("ij,ij->i", left, left), np.einsum("ij,ij->i", right, right))
    return products


@njit(cache=True, nogil=True, fastmath={"contract"})  # type: ignore
def _to_rbf(products: Floats, left_squares: Floats, right_squares: Floats) -> None:
    for i in range(len(left_squares)):
        for j in range(len(right_squares)):
            products[i, j] -= 0.5 * (left_squares[i] + right_squares[j])
    exponents = products.reshape(-1)
    for i in range(len(exponents)):
        exponents[i] = exp(min(max(exponents[i], -60.0), 0.0))  # the floor keeps denormals out of later products


def rbf_pullback(weighted: Floats, left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """The gradients for `left` and `right`, given `weighted` = dL/dK * K."""
    return outer_rbf_pullback(weighted, np.ones(len(left)), np.ones(len(right)), left, right)


def outer_rbf_pullback(
    kernel: Floats, by_row: Floats, by_column: Floats, left: Floats, right: Floats
) -> tuple[Floats, Floats]:
    """The same where dL/dK is the outer product of `by_row` and `by_column`, which is never formed."""
    for_left = by_row[:, None] * (kernel @ (by_column[:, None] * right) - (kernel @ by_column)[:, None] * left)
    return for_left, by_column[:, None] * (kernel.T @ (by_row[:, None] * left) - (by_row @ kernel)[:, None] * right)


def whitener(covariance: Floats, jitter: float) -> Floats:
    """L⁻¹, where L Lᵀ = covariance + jitter * I."""
    padded = covariance.copy()
    padded.flat[:: len(padded) + 1] += jitter
    factor, failed = dpotrf(padded.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return dtrtri(factor, lower=True, overwrite_c=True)[0]


def whitener_pullback(inverse: Floats, basis: Floats, basis_gradient: Floats) -> Floats:
    """The gradient for the covariance, where `basis` = M @ inverse.T and `inverse` is its whitener."""
    if basis.ndim == 1:  # the triangle of an outer product is a running sum
        rows = basis[:, None] * inverse
        return inverse.T @ (basis_gradient[:, None] * (0.5 * rows - rows.cumsum(0)))
    return whitener_pullback_of(inverse, basis_gradient.T @ basis)


def whitener_pullback_of(inverse: Floats, products: Floats) -> Floats:
    """The same, from `products` = basis_gradientᵀ basis."""
    lower = -np.tril(products)
    lower.flat[:: len(lower) + 1] *= 0.5
    return inverse.T @ lower @ inverse
