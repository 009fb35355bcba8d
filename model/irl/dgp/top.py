"""The second GP layer, whitened: r = K_DZ K_ZZ⁻¹ f (9), with K_ZZ = L Lᵀ and f = L u."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.irl.rewards import Blocks, Surface, log_normal
from model.kernels import JITTER, outer_rbf_pullback, own_rbf_pullback, rbf, whitener, whitener_pullback

# in two dimensions 81 points, which cover a latent layer of SD 2
LATTICE_STEP = 0.75
LATTICE_RADIUS = 3.8


@cache
def lattice(dimensions: int) -> Floats:
    reach = int(LATTICE_RADIUS / LATTICE_STEP)
    cube = LATTICE_STEP * (np.indices([2 * reach + 1] * dimensions).reshape(dimensions, -1).T - reach)
    return cube[np.linalg.norm(cube, axis=1) <= LATTICE_RADIUS]


class Output(NamedTuple):
    reward: Floats
    surface: Surface
    basis: Callable[[], Floats]  # reward = basis() @ u
    pullback: Callable[[Floats], tuple[Floats, dict[str, Floats]]]  # to D, and with the prior to the parameters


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
        return self._log_jacobian + log_normal(outputs)  # (21)

    def __call__(self, latent: Floats, outputs: Floats) -> Output:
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
            for_inducing = outer_rbf_pullback(k_dz, slope, heights, points, inducing)[1]
            for_inducing += own_rbf_pullback(for_k_zz * self._k_zz, inducing)
            return for_latent, gradients | {
                "Z": for_inducing / self._lengths,
                "reward_sd": slope @ reward - len(outputs),  # these two are for the logarithms
                "reward_length": -(for_points * points).sum(0) - (for_inducing * inducing).sum(0),
            }

        surface = Surface(inducing * self._lengths, heights, self._lengths)
        return Output(reward, surface, lambda: self._sd * k_dz @ self._whitener.T, pullback)
