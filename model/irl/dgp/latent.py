"""The first GP layer, whitened: K_WW = L Lᵀ, Φ = K_XW L⁻ᵀ and E = L A, so that the latent layer is D = Φ A.

Φ is the `basis`, and A the `means`. Σ_B = K_XX - Φ Φᵀ is the prior covariance that the inducing inputs leave
unexplained. The package's docstring defines the rest.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from model.arrays import Floats, Ints
from model.kernels import JITTER, own_rbf_pullback, rbf, rbf_pullback, whitener, whitener_pullback_of


class Bound(NamedTuple):
    """The layer's terms of (18) or (26), and their gradients at a fixed Φ."""

    terms: dict[str, float]
    gradients: dict[str, Floats]
    misfit: Floats  # Σ E[(a - v)(a - v)ᵀ] under q(V), whitened. The terms' gradient for Φ needs only this.


class LatentLayer:
    """The first rows of `points` are X, each of which stands for `counts` states. The rest are W.

    With `linear`, the kernel is an RBF plus a linear one, whose columns of Φ are X itself.
    """

    def __init__(self, points: Floats, counts: Ints, sd: float, length: float, precision: float, linear: bool) -> None:
        self._sd = sd
        self._length = length
        self._precision = precision
        self._counts = counts[:, None].astype(float)
        self._n_states = int(counts.sum())
        states, inducing = np.split(points, [len(counts)])
        self._inputs = states / length
        self._inducing = inducing / length
        self._k_ww = rbf(self._inducing, self._inducing)
        self._k_xw = rbf(self._inputs, self._inducing)
        self._whitener = whitener(self._k_ww, JITTER)
        self._curved = self._k_xw @ (sd * self._whitener.T)
        self.basis = np.hstack([states, self._curved]) if linear else self._curved

    @cached_property
    def _gram(self) -> Floats:
        """ΦᵀΦ, over all the states."""
        weighted = self.basis * np.sqrt(self._counts) if self._n_states > len(self.basis) else self.basis
        return weighted.T @ weighted

    @cached_property
    def _unexplained(self) -> float:
        """tr Σ_B."""
        return float(self._n_states * self._sd**2 - np.diag(self._gram)[-len(self._inducing) :].sum())

    @cached_property
    def _best_covariance(self) -> tuple[Floats, float]:
        """(I + λΦᵀΦ)⁻¹, which is Σ_v* whitened and the G that maximises (18), and its log determinant."""
        factor = whitener(self._precision * self._gram, 1.0)
        return factor.T @ factor, 2 * np.log(np.diag(factor)).sum()

    def bound(self, means: Floats, factors: Floats | None = None, collapsed: bool = False) -> Bound:
        """The bound's terms at the (K, Q) `means`, where the basis has K columns.

        Each latent dimension's whitened G is FᵀF, for its triangular F in the (Q, K, K) `factors`. Without those, it is
        the best there is. The bounds differ only in the mean of q(V): (18) ties it to E, and the `collapsed` (26) moves
        it to its best value, ṽ*.
        """
        size, dimensions = means.shape
        precision = self._precision
        gradients = {}
        if factors is None:
            best_covariance, best_log_determinant = self._best_covariance
            covariance = dimensions * best_covariance  # summed over the latent dimensions
            log_determinant = dimensions * best_log_determinant
        else:
            factors = np.tril(factors)
            diagonals = np.diagonal(factors, axis1=1, axis2=2)
            covariance = (factors.mT @ factors).sum(0)
            log_determinant = 2 * np.log(abs(diagonals)).sum()
            gradients["G"] = np.tril(np.eye(size) / diagonals[:, None] - factors - precision * factors @ self._gram)
        gap = covariance @ means / dimensions if collapsed else np.zeros_like(means)
        centres = means - gap
        misfit = covariance + gap @ gap.T
        count = self._n_states * dimensions
        divergence = 0.5 * (np.trace(covariance) + np.vdot(centres, centres) - means.size - log_determinant)  # (23)
        noise = 0.5 * precision * (dimensions * self._unexplained + np.vdot(self._gram, misfit))  # -(24)
        terms = {"latent KL": -divergence, "latent noise": 0.5 * count * np.log(precision / (2 * np.pi)) - noise}
        gradients |= {"E": -centres, "lambda": 0.5 * count - noise}
        return Bound(terms, gradients, misfit)

    def pullback(self, means: Floats, bound: Bound, for_latent: Floats) -> tuple[Floats, Floats]:
        """The gradients for the points and for log sd: through the bound, and through D, given `for_latent`."""
        weight = self._precision * means.shape[1]
        curved = slice(-len(self._inducing), None)
        shrinkage = self._precision * bound.misfit
        shrinkage[curved, curved] -= weight * np.eye(len(self._inducing))  # what Φ explains leaves Σ_B
        # Φ's gradient is `columns` @ `mixing`. It is never formed, which saves two products over all the states.
        columns = np.hstack([for_latent, self.basis * self._counts])
        mixing = np.vstack([means.T, -shrinkage])
        n_linear = len(means) - len(self._inducing)
        for_k_xw = columns @ (mixing[:, curved] @ (self._sd * self._whitener))
        for_k_xw *= self._k_xw
        products = mixing[:, curved].T @ np.vstack([for_latent.T @ self._curved, self._gram[:, curved]])
        for_k_ww = whitener_pullback_of(self._whitener, products) * self._k_ww
        for_inputs, for_inducing = rbf_pullback(for_k_xw, self._inputs, self._inducing)
        for_inducing += own_rbf_pullback(for_k_ww, self._inducing)
        for_points = np.vstack([for_inputs, for_inducing]) / self._length
        for_points[: len(for_inputs), :n_linear] += columns @ mixing[:, :n_linear]
        for_log_sd = for_k_xw.sum() - weight * self._n_states * self._sd**2
        return for_points, for_log_sd
