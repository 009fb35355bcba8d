"""Covariances, each beside its gradient.

K is the (n, m) kernel matrix between (n, Q) `left` and (m, Q) `right` points, and dL/dK is the gradient of some
objective for it. A *pullback* turns that into the gradients for what K was made from. `for_x` is the gradient for x.
The *whitener* of a covariance is the inverse of its lower Cholesky factor.
"""

from collections.abc import Iterator

import numpy as np
from numba import njit
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpotrf, dtrtri

from model.arrays import Floats
from model.elementary import exp

JITTER = 1e-4  # added to the diagonal of a unit-variance kernel
LARGEST_BLOCK = 2**21  # entries of a tall kernel that are held at once


def rbf(left: Floats, right: Floats) -> Floats:
    """(n, m): exp(-|a - b|² / 2) for every row a of `left` and row b of `right`."""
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
    """The (n, Q) and (m, Q) gradients for `left` and `right`, given the (n, m) `weighted` = dL/dK * K."""
    return outer_rbf_pullback(weighted, np.ones(len(left)), np.ones(len(right)), left, right)


def own_rbf_pullback(weighted: Floats, points: Floats) -> Floats:
    """(n, Q): as `rbf_pullback`, where `points` are both `left` and `right`."""
    both_ways = weighted + weighted.T
    return both_ways @ points - both_ways.sum(1)[:, None] * points


def outer_rbf_pullback(
    kernel: Floats, by_row: Floats, by_column: Floats, left: Floats, right: Floats
) -> tuple[Floats, Floats]:
    """As `rbf_pullback`, where dL/dK is the outer product of `by_row` and `by_column`, which is never formed."""
    left = np.ascontiguousarray(left)
    right = np.ascontiguousarray(right)
    for_left = _pulls(kernel @ _moments(right, by_column), left, by_row)
    for_right = _pulls(kernel.T @ _moments(left, by_row), right, by_column)
    return for_left, for_right


@njit(cache=True, nogil=True)
def _moments(points: Floats, weights: Floats) -> Floats:
    """Each point times its weight, and then the weight, so that one pass over a kernel sums both."""
    count, size = points.shape
    moments = np.empty((count, size + 1))
    for i in range(count):
        for j in range(size):
            moments[i, j] = weights[i] * points[i, j]
        moments[i, size] = weights[i]
    return moments


@njit(cache=True, nogil=True)
def _pulls(sums: Floats, points: Floats, weights: Floats) -> Floats:
    """How far the other points pull each of `points`, from the `sums` of their moments."""
    count, size = points.shape
    pulls = np.empty((count, size))
    for i in range(count):
        for j in range(size):
            pulls[i, j] = weights[i] * (sums[i, j] - sums[i, size] * points[i, j])
    return pulls


class TallRBF:
    """`rbf(left, right)` for any number of left rows. A large one is worked out in blocks, each time it is used."""

    def __init__(self, left: Floats, right: Floats) -> None:
        self._left = left
        self._right = right
        self._height = max(LARGEST_BLOCK // len(right), 1)
        self._first_block = rbf(left[: self._height], right)

    def __matmul__(self, other: Floats) -> Floats:
        product = np.empty((len(self._left), *other.shape[1:]))
        for rows, block in self._blocks():
            product[rows] = block @ other
        return product

    def pullback(self, by_row: Floats, by_column: Floats) -> tuple[Floats, Floats, Floats]:
        """The gradients of by_row @ K @ by_column for `left`, `right` and `by_column`."""
        for_left = np.empty_like(self._left)
        for_right = np.zeros_like(self._right)
        for_by_column = np.zeros_like(by_column)
        for rows, block in self._blocks():
            for_left[rows], part = outer_rbf_pullback(block, by_row[rows], by_column, self._left[rows], self._right)
            for_right += part
            for_by_column += by_row[rows] @ block
        return for_left, for_right, for_by_column

    def _blocks(self) -> Iterator[tuple[slice, Floats]]:
        for first in range(0, len(self._left), self._height):
            rows = slice(first, first + self._height)
            yield rows, rbf(self._left[rows], self._right) if first else self._first_block


def whitener(covariance: Floats, jitter: float) -> Floats:
    """(m, m): the lower triangular L⁻¹, where L Lᵀ = covariance + jitter * I."""
    padded = covariance.copy()
    padded.flat[:: len(padded) + 1] += jitter
    factor, failed = dpotrf(padded.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    inverse, _ = dtrtri(factor, lower=True, overwrite_c=True)
    return inverse


def whitener_pullback(inverse: Floats, basis: Floats, basis_gradient: Floats) -> Floats:
    """(m, m): the gradient for a covariance whose whitener is `inverse`.

    `basis` = M @ inverse.T, for some fixed M, is (n, m) or (m,). `basis_gradient` is the gradient for it.
    """
    if basis.ndim == 1:  # the triangle of an outer product is a running sum
        sums = _running_sums(inverse.T, basis, basis_gradient)
        return dtrmm(1.0, inverse, sums.T, lower=True, trans_a=True, overwrite_b=True)
    return whitener_pullback_of(inverse, basis_gradient.T @ basis)


@njit(cache=True, nogil=True)
def _running_sums(upper: Floats, by_term: Floats, by_sum: Floats) -> Floats:
    """-by_sum times the sums of by_term * upper along each row, in which the newest term counts by half."""
    sums = np.zeros(upper.shape)
    for row in range(len(upper)):
        total = 0.0
        for column in range(row, len(upper)):
            term = by_term[column] * upper[row, column]
            sums[row, column] = -by_sum[column] * (total + 0.5 * term)
            total += term
    return sums


def whitener_pullback_of(inverse: Floats, products: Floats) -> Floats:
    """As `whitener_pullback`, from the (m, m) `products` = basis_gradientᵀ basis."""
    lower = -np.tril(products)
    lower.flat[:: len(lower) + 1] *= 0.5
    return inverse.T @ lower @ inverse
