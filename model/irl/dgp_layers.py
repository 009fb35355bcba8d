"""The two whitened Gaussian-process layers of DGP-IRL. Equation numbers are the paper's appendix's."""

from functools import cached_property

import numpy as np

from model.arrays import Floats
from model.irl.rewards import Surface, log_normal
from model.kernels import rbf, rbf_pullback, whitener, whitener_pullback

JITTER = 1e-4
LATENT_DIMENSIONS = 2
LATTICE_STEP, LATTICE_RADIUS = 0.75, 3.8  # 81 inducing inputs Z, which cover a latent layer of SD 2
TOTAL_PRECISION = 25.6  # λ times the number of states. A free λ lets the bound grow without limit.


class LatentLayer:
    """Layer 1 at given inputs: D = basis @ A, where basis is Φ = K_XW L⁻ᵀ and A holds the whitened means.

    With `linear`, the kernel is an RBF plus a linear one, whose basis is the inputs themselves.
    """

    def __init__(self, inputs: Floats, inducing: Floats, sd: float, length: float, linear: bool) -> None:
        self._sd, self._length = sd, length
        self._inputs, self._inducing = inputs / length, inducing / length
        self._k_ww, self._k_xw = rbf(self._inducing, self._inducing), rbf(self._inputs, self._inducing)
        self._whitener = whitener(self._k_ww, JITTER)
        self._curved = self._k_xw @ (sd * self._whitener.T)
        self.basis = np.hstack([inputs, self._curved]) if linear else self._curved
        self._precision = TOTAL_PRECISION / len(inputs)

    @cached_property
    def _posterior_factor(self) -> Floats:
        """R with RᵀR = (I + λΦᵀΦ)⁻¹, which is the whitened G that maximises (18)."""
        return whitener(self._precision * self.basis.T @ self.basis, 1.0)

    @cached_property
    def _fixed_terms(self) -> tuple[float, float]:
        """Per latent dimension, the parts of (23) and (24) that do not depend on A."""
        factor, n_states = self._posterior_factor, len(self.basis)
        determined = len(factor) - (factor**2).sum()  # λ tr(Φ G Φᵀ)
        divergence = -0.5 * determined - np.log(np.diag(factor)).sum()
        unexplained = n_states * self._sd**2 - (self._curved**2).sum()  # tr Σ_B
        constant = 0.5 * n_states * np.log(self._precision / (2 * np.pi))  # the last term of (18)
        return float(divergence), float(constant - 0.5 * (self._precision * unexplained + determined))

    def terms(self, means: Floats) -> dict[str, float]:
        divergence, noise = self._fixed_terms
        return {
            "latent KL": -LATENT_DIMENSIONS * divergence - 0.5 * float((means**2).sum()),  # -(22)
            "latent noise": LATENT_DIMENSIONS * noise,  # (24), with the constant
        }

    def pullback(self, means: Floats, latent_gradient: Floats) -> tuple[Floats, Floats]:
        """The gradients for the inputs and the inducing inputs, through D and through `terms`."""
        weight, factor = self._precision * LATENT_DIMENSIONS, self._posterior_factor
        for_basis = latent_gradient @ means.T - self.basis @ (weight * factor.T @ factor)
        n_linear = self.basis.shape[1] - self._curved.shape[1]
        for_curved = for_basis[:, n_linear:] + weight * self._curved
        for_k_xw = for_curved @ (self._sd * self._whitener)
        for_k_ww = whitener_pullback(self._whitener, self._curved, for_curved)
        for_inputs, for_inducing = rbf_pullback(for_k_xw * self._k_xw, self._inputs, self._inducing)
        for_inducing += sum(rbf_pullback(for_k_ww * self._k_ww, self._inducing, self._inducing))
        for_inputs /= self._length
        for_inputs[:, :n_linear] += for_basis[:, :n_linear]
        return for_inputs, for_inducing / self._length


class RewardLayer:
    """Layer 2: r = K_DZ K_ZZ⁻¹ f (9), with Z fixed on a lattice and f = L_Z u."""

    def __init__(self, sd: float) -> None:
        reach = int(LATTICE_RADIUS / LATTICE_STEP)
        square = LATTICE_STEP * np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
        self.lattice = square[np.hypot(*square.T) <= LATTICE_RADIUS]
        inverse = whitener(rbf(self.lattice, self.lattice), JITTER)
        self._to_heights = sd * inverse.T
        self._log_jacobian = float(np.log(np.diag(inverse) / sd).sum())  # of u with respect to f

    def surface(self, outputs: Floats) -> Surface:
        return Surface(self.lattice, self._to_heights @ outputs)

    def log_prior(self, outputs: Floats) -> float:
        return self._log_jacobian + log_normal(outputs)  # (21)

    def pullback(self, surface: Surface, latent: Floats, k_dz: Floats, slope: Floats) -> tuple[Floats, Floats]:
        """The gradients for D and u, given the reward's gradient `slope`."""
        pull = k_dz @ (surface.heights[:, None] * self.lattice) - (k_dz @ surface.heights)[:, None] * latent
        return slope[:, None] * pull, self._to_heights.T @ (k_dz.T @ slope)


def spread_rows(rows: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Up to `count` distinct rows that cover the rest, by k-means++ seeding."""
    distinct = np.unique(rows, axis=0)
    if len(distinct) <= count:
        return distinct
    chosen = [int((distinct**2).sum(1).argmin())]
    distance = np.full(len(distinct), np.inf)
    while len(chosen) < count:
        distance = np.minimum(distance, ((distinct - distinct[chosen[-1]]) ** 2).sum(1))
        chosen.append(rng.choice(len(distinct), p=distance / distance.sum()))
    return distinct[chosen]
