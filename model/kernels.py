"""Covariances, each beside its gradient."""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

from model.arrays import Floats


def rbf(left: Floats, right: Floats) -> Floats:
    """exp(-|a - b|² / 2) for every pair of rows."""
    exponent = left @ right.T
    exponent -= 0.5 * (left * left).sum(1)[:, None]
    exponent -= 0.5 * (right * right).sum(1)
    return np.exp(np.clip(exponent, -60, 0, out=exponent), out=exponent)  # the floor keeps denormals out


def rbf_pullback(weighted: Floats, left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """The gradients for `left` and `right`, given `weighted` = dL/dK * K."""
    return (weighted @ right - weighted.sum(1)[:, None] * left, weighted.T @ left - weighted.sum(0)[:, None] * right)


def whitener(covariance: Floats, jitter: float) -> Floats:
    """L⁻¹, where L Lᵀ = covariance + jitter * I."""
    factor = cholesky(covariance + jitter * np.eye(len(covariance)), lower=True, check_finite=False)
    return dtrtri(factor, lower=True)[0]


def whitener_pullback(inverse: Floats, basis: Floats, basis_gradient: Floats) -> Floats:
    """The gradient for the covariance, where `basis` = M @ inverse.T and `inverse` is its whitener."""
    lower = np.tril(-basis_gradient.T @ basis)
    lower[np.diag_indices_from(lower)] *= 0.5
    return inverse.T @ lower @ inverse
