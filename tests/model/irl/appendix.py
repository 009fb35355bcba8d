"""The DGP-IRL appendix, equation by equation, with dense inverses and the paper's own letters."""

import numpy as np
from numpy.linalg import inv
from scipy.spatial.distance import cdist

LOG_2PI = np.log(2 * np.pi)


def logdet(matrix):
    return np.linalg.slogdet(matrix)[1]


def ard_rbf(left, right, sd, lengths):
    return sd**2 * np.exp(-0.5 * cdist(left / lengths, right / lengths, "sqeuclidean"))


def reward_9(K_DZ, K_ZZ, f):
    return K_DZ @ inv(K_ZZ) @ f


def prior_21(K_ZZ, f):
    return -0.5 * f @ inv(K_ZZ) @ f - len(f) / 2 * LOG_2PI - 0.5 * logdet(K_ZZ)


def divergence_23(K_WW, V, Gs):
    """The trace closes before K is subtracted."""
    return sum(
        0.5 * (np.trace(inv(K_WW) @ (G + np.outer(v, v))) - len(v) + logdet(K_WW) - logdet(G))
        for v, G in zip(V.T, Gs, strict=True)
    )


def sigma_b(K_XX, K_XW, K_WW):
    return np.diag(np.diag(K_XX - K_XW @ inv(K_WW) @ K_XW.T))


def noise_24(K_XX, K_XW, K_WW, Gs, lam):
    """With the constant of (18)."""
    P, n = K_XW @ inv(K_WW), len(K_XX)
    return sum(
        -lam / 2 * np.trace(sigma_b(K_XX, K_XW, K_WW) + P @ G @ P.T) - n / 2 * np.log(2 * np.pi / lam) for G in Gs
    )


def gamma(K_XW, K_WW, lam):
    return inv(K_WW / lam + K_XW.T @ K_XW)


def best_covariance(K_XW, K_WW, lam):
    return K_WW @ gamma(K_XW, K_WW, lam) @ K_WW / lam


def collapsed_30(K_XX, K_XW, K_WW, E, lam):
    """As printed, and so short by K / 2 for each latent dimension."""
    P, n, S, total = K_XW @ inv(K_WW), len(K_XX), best_covariance(K_XW, K_WW, lam), 0
    for d in (P @ E).T:
        v = K_WW @ gamma(K_XW, K_WW, lam) @ K_XW.T @ d
        second_moment = S + np.outer(v, v)
        total += -n / 2 * np.log(2 * np.pi / lam) - 0.5 * logdet(K_WW) - 0.5 * np.trace(inv(K_WW) @ second_moment)
        traces = d @ d + np.trace(sigma_b(K_XX, K_XW, K_WW)) + np.trace(P.T @ P @ second_moment) - 2 * v @ P.T @ d
        total += 0.5 * logdet(S) - lam / 2 * traces
    return total
