"""Covariances, each beside its gradient."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from model.arrays import Floats

JITTER = 1e-4  # added to the diagonal of a unit-variance kernel


def rbf(left: Floats, right: Floats) -> Floats:
    """exp(-|a - b|² / 2) for every pair of rows."""
    exponent = _with_norms(left, -1, -2) @ _with_norms(right, -2, -1).T
    return np.exp(np.clip(exponent, -60, 0, out=exponent), out=exponent)  # the floor keeps denormals out


def _with_norms(rows: Floats, norm_column: int, one_column: int) -> Floats:
    """Two more columns, which let one matrix product give a·b - |a|²/2 - |b|²/2."""
    wide = np.empty((len(rows), rows.shape[1] + 2))
    wide[:, :-2], wide[:, one_column], wide[:, norm_column] = rows, 1, -0.5 * np.einsum("ij,ij->i", rows, rows)
    return wide


def rbf_pullback(weighted: Floats, left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """The gradients for `left` and `right`, given `weighted` = dL/dK * K."""
    return (weighted @ right - weighted.sum(1)[:, None] * left, weighted.T @ left - weighted.sum(0)[:, None] * right)


def whitener(covariance: Floats, jitter: float) -> Floats:
    """L⁻¹, where L Lᵀ = covariance + jitter * I."""
    factor, failed = dpotrf(covariance + jitter * np.eye(len(covariance)), lower=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    return dtrtri(factor, lower=True)[0]


def whitener_pullback(inverse: Floats, basis: Floats, basis_gradient: Floats) -> Floats:
    """The gradient for the covariance, where `basis` = M @ inverse.T and `inverse` is its whitener."""
    lower = np.tril(-basis_gradient.T @ basis)
    lower[np.diag_indices_from(lower)] *= 0.5
    return inverse.T @ lower @ inverse
