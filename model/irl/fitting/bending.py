"""Whether a linear reward should have been curved, and what is left open if so.

The alternative adds a Gaussian process over the features: K smooth *bends*, with normal weights of prior SD s. Let g be
the likelihood's gradient for those weights, and H their Fisher information, once the linear weights have adjusted to
them. One Newton step from the fit then gives the weights' covariance C = (H + I / s²)⁻¹, their mean C g, and

    log Bayes factor = gᵀ C g / 2 - log det(I + s² H) / 2.
"""

from math import prod
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from model.arrays import Floats
from model.irl.likelihood import AnyLikelihood
from model.irl.mdp import Task
from model.irl.rewards import Scaler, spread_rows
from model.kernels import rbf, whitener

BENDS = 64
SCALES = np.array([1.0, 2.0, 4.0, 8.0, 16.0])  # the values of s, which are equally likely beforehand
LENGTHS = (1.0, 0.3)  # of a broad and a narrow kernel, per standardised feature
JITTER = 1e-3


class Bent(NamedTuple):
    """The curved alternative to a linear fit."""

    log_bayes_factor: float  # above 0, the paths favour it
    deviations: Floats  # (K + 1, *reward.shape): how it differs from the fit, and then its own uncertainty


def bent(task: Task, likelihood: AnyLikelihood, reward: Floats, deviations: Floats) -> Bent:
    """The alternative to a linear `reward` with these posterior `deviations`, both as the likelihood takes them."""
    bends = _bends(task, reward.shape)
    n_linear = len(deviations)
    joint = likelihood.information(reward, [*deviations, *bends])
    overlap = joint[n_linear:, :n_linear]
    information = joint[n_linear:, n_linear:] - overlap @ overlap.T
    _, slope = likelihood(reward)

    # Along the information's own axes, each weight is independent of the others.
    precisions, axes = np.linalg.eigh(information)
    pulls = np.tensordot(bends, slope, reward.ndim) @ axes
    priors = SCALES[:, None] ** 2
    variances = 1 / (np.maximum(precisions, 0) + 1 / priors)  # (scales, K)
    log_factors = 0.5 * (variances * pulls**2 + np.log(variances / priors)).sum(1)

    likeliest = variances[log_factors.argmax()]
    weights = np.vstack([likeliest * pulls, np.diag(np.sqrt(likeliest))]) @ axes.T
    bends -= np.tensordot(overlap, deviations, 1)  # the linear weights make up for what they can
    return Bent(float(logsumexp(log_factors) - np.log(len(SCALES))), np.tensordot(weights, bends, 1))


def _bends(task: Task, shape: tuple[int, ...]) -> Floats:
    """(K, *shape): a whitened basis over the features. It leaves the costs of turns, which come last, alone."""
    n_features = task.features.shape[-1]
    points = Scaler(task)(task.features).reshape(-1, n_features) / np.sqrt(n_features)
    centres = spread_rows(points, BENDS, np.random.default_rng(0))
    basis = whitener(_kernel(centres, centres), JITTER) @ _kernel(centres, points)
    n_turns = prod(shape) - len(points)
    return np.pad(basis, [(0, 0), (0, n_turns)]).reshape(-1, *shape)


def _kernel(left: Floats, right: Floats) -> Floats:
    return np.mean([rbf(left / length, right / length) for length in LENGTHS], axis=0)
