"""The second GP layer, whitened: r = K_DZ K_ZZ⁻¹ f (9), with K_ZZ = L Lᵀ and f = L u.

u is the `outputs`. The package's docstring defines the rest.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.irl.rewards import Blocks, Surface, log_normal
from model.kernels import JITTER, outer_rbf_pullback, own_rbf_pullback, rbf, whitener, whitener_pullback

LATTICE_STEP = 0.75
LATTICE_RADIUS = 3.8  # in two dimensions this holds 81 points, which cover a latent layer of SD 2


@cache
def lattice(dimensions: int) -> Floats:
    """(P, dimensions): the points of a square lattice that lie within a ball around 0."""
    reach = int(LATTICE_RADIUS / LATTICE_STEP)
    indices = np.indices([2 * reach + 1] * dimensions).reshape(dimensions, -1).T
    cube = LATTICE_STEP * (indices - reach)
    return cube[np.linalg.norm(cube, axis=1) <= LATTICE_RADIUS]


class Output(NamedTuple):
    """The layer at n latent points."""

    reward: Floats  # (n,)
    surface: Surface
    basis: Callable[[], Floats]  # (n, P): reward = basis() @ u
    pullback: Callable[[Floats], tuple[Floats, dict[str, Floats]]]  # the gradients for D and for the parameters


class RewardLayer:
    """An ARD RBF kernel on the inducing inputs Z. It `learns` if Z or the kernel needs a gradient."""

    def __init__(self, parameters: Blocks, learns: bool) -> None:
        inducing = parameters["Z"]
        sd = np.exp(parameters["reward_sd"])
        lengths = np.exp(parameters["reward_length"])
        self._inducing = inducing / lengths
        self._sd = sd
        self._lengths = lengths
        self._learns = learns
        self._k_zz = rbf(self._inducing, self._inducing)
        self._whitener = whitener(self._k_zz, JITTER)
        self._log_jacobian = float(np.log(np.diag(self._whitener) / sd).sum())  # of u with respect to f

    def log_prior(self, outputs: Floats) -> float:
        """log p(f), from the (P,) whitened outputs."""
        return self._log_jacobian + log_normal(outputs)  # (21)

    def __call__(self, latent: Floats, outputs: Floats) -> Output:
        """At (n, Q) latent points, given the (P,) whitened outputs."""
        points = latent / self._lengths
        inducing = self._inducing
        heights = self._sd * outputs @ self._whitener
        k_dz = rbf(points, inducing)
        reward = k_dz @ heights

        def pullback(slope: Floats) -> tuple[Floats, dict[str, Floats]]:
            for_points = slope[:, None] * (k_dz @ (heights[:, None] * inducing) - reward[:, None] * points)
            for_outputs = self._sd * self._whitener @ (slope @ k_dz)
            for_latent = for_points / self._lengths
            gradients = {"f": for_outputs - outputs}
            if not self._learns:
                return for_latent, gradients
            for_k_zz = whitener_pullback(self._whitener, for_outputs, outputs)
            for_k_zz -= 0.5 * self._whitener.T @ self._whitener
            _, for_inducing = outer_rbf_pullback(k_dz, slope, heights, points, inducing)
            for_inducing += own_rbf_pullback(for_k_zz * self._k_zz, inducing)
            return for_latent, gradients | {
                "Z": for_inducing / self._lengths,
                "reward_sd": slope @ reward - len(outputs),  # both scales are held as logarithms
                "reward_length": -(for_points * points).sum(0) - (for_inducing * inducing).sum(0),
            }

        surface = Surface(centres=inducing * self._lengths, heights=heights, widths=self._lengths)
        return Output(reward, surface, basis=lambda: self._sd * k_dz @ self._whitener.T, pullback=pullback)
