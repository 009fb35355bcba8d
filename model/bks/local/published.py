"""The EM as its appendix prints it, equations (4) to (12), with only the typos fixed.

Input m explains a hidden share z_im of y_i by a line of its own, with noise variance ψ_m. y_i is the sum of its shares,
plus noise of variance σ². w_im says whether row i belongs to the local model along input m, w_i = Π_m w_im, and <·> is
a posterior mean. `offsets` is (d, N): the rows' inputs less the query's. Nothing is divided by <w_i>, which can be 0.
"""

from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.bks.local.em import Data, Prior, Shapes, Starts, Trace, in_threads, record
from model.bks.numerics import compiled, entry_point

ITERATIONS = 200
VAGUE = 1e-6  # the prior precision of each line's slope and intercept


class State(NamedTuple):
    """All that one iteration hands to the next."""

    h: Floats  # (d,)
    psi: Floats  # (d,) the variance of each z about its line
    sigma2: Floats  # (1,) the variance of y about Σ z
    lines: Floats  # (d, 2) the slope and the intercept
    intercept_variances: Floats  # (d,) from (4), as a multiple of ψ
    z: Floats  # (d, N)
    memberships: Floats  # (d, N) <w_im>
    weights: Floats  # (N,) <w_i>
    counts: Floats  # (N,) how much each row counts in the sums


def first_state(offsets: Floats, y: Floats, noise: float, r: int, counts: Floats | None = None) -> State:
    """Where the EM begins: h = 1, and equal shares of y and of the prior noise."""
    d = len(offsets)
    kernels = 1 / (1 + offsets ** (2 * r))
    return State(
        h=np.ones(d),
        psi=np.full(d, noise / d),
        sigma2=np.full(1, noise),
        lines=np.zeros((d, 2)),
        intercept_variances=np.zeros(d),
        z=np.tile(y / d, (d, 1)),
        memberships=kernels,
        weights=kernels.prod(0),
        counts=np.ones(len(y)) if counts is None else counts,
    )


def shape_kernels(data: Data, starts: Starts, prior: Prior, trace: Trace) -> Shapes:
    """Fit a local model at each query. Of `starts`, it uses only the queries and the noise."""
    inputs, y, counts = data
    shapes = Shapes.empty(*starts.queries.shape)

    def take_share(first: int, stride: int) -> None:
        for k in range(first, len(starts.queries), stride):
            offsets = inputs - starts.queries[k, :, None]
            noise = starts.noise[k]
            state = first_state(offsets, y, noise, prior.r, counts)
            iterate(offsets, y, noise, prior, state, ITERATIONS, trace)
            slopes = state.lines[:, 0]
            mean = state.lines[:, 1].sum()
            # With every row rejected, (11) divides by nothing. The variance of y is then all that is known.
            variance = state.sigma2[0] + state.psi.sum() if counts @ state.weights > 1 else 1.0
            shapes.h[k] = state.h
            shapes.line[k] = [mean, *slopes]
            shapes.slope[k] = slopes
            shapes.mean[k] = mean
            shapes.line_noise[k] = variance
            shapes.noise[k] = variance
            shapes.support[k] = counts @ state.weights
            shapes.mean_variance[k] = np.minimum(state.psi @ state.intercept_variances, 1.0)

    in_threads(take_share, len(starts.queries), 10 * len(y))  # a row counts as ten, since this EM is slower
    return shapes


@entry_point
def iterate(offsets: Floats, y: Floats, noise: float, prior: Prior, state: State, count: int, trace: Trace) -> None:
    """Update `state` in place, `count` times."""
    distances = offsets.copy()
    line = np.empty(1 + len(offsets))
    for m, i in np.ndindex(offsets.shape):
        distances[m, i] = offsets[m, i] ** (2 * prior.r)
    for _ in range(count):
        _fit_lines(offsets, state)
        _update(offsets, distances, y, noise, prior, state)
        line[0] = 0.0
        for m in range(len(offsets)):
            line[0] += state.lines[m, 1]
            line[1 + m] = state.lines[m, 0]
        record(trace, state.h, line, state.counts * state.weights, 0, len(y))


@compiled
def _fit_lines(offsets: Floats, state: State) -> None:
    """(4) and (5), on the basis [x_im - x_qm, 1]."""
    w = state.counts * state.weights
    for m in range(len(offsets)):
        x = offsets[m]
        z = state.z[m]
        ww = VAGUE  # Σ w. Likewise, wx is Σ w x, and so on.
        wx = 0.0
        wxx = VAGUE
        wz = 0.0
        wxz = 0.0
        for i in range(len(w)):
            ww += w[i]
            wx += w[i] * x[i]
            wxx += w[i] * x[i] * x[i]
            wz += w[i] * z[i]
            wxz += w[i] * x[i] * z[i]
        determinant = max(ww * wxx - wx * wx, VAGUE**2)
        state.lines[m, 0] = (ww * wxz - wx * wz) / determinant
        state.lines[m, 1] = (wxx * wz - wx * wxz) / determinant
        state.intercept_variances[m] = wxx / determinant


@compiled
def _update(offsets: Floats, distances: Floats, y: Floats, noise: float, prior: Prior, state: State) -> None:
    """(6) to (12), in one pass over the rows."""
    h = state.h
    psi = state.psi
    lines = state.lines
    memberships = state.memberships
    d = len(offsets)
    sigma2 = state.sigma2[0]
    total_psi = 0.0
    log_peak = -0.5 * np.log(2 * np.pi * state.sigma2[0])
    for m in range(d):
        total_psi += psi[m]
        log_peak -= 0.5 * np.log(2 * np.pi * psi[m])
    z_squares = np.zeros(d)
    rejected = np.zeros(d)
    exposure = np.zeros(d)
    support = 0.0
    y_squares = 0.0
    for i in range(len(y)):
        w = state.weights[i]
        miss = y[i]
        count = state.counts[i]
        for m in range(d):
            state.z[m, i] = lines[m, 0] * offsets[m, i] + lines[m, 1]
            miss -= state.z[m, i]
        gain = 1 / (w * sigma2 + total_psi)  # 1 / (<w_i> s_i)
        left = miss * (1 - total_psi * gain)  # y_i - Σ <z_im>
        log_a = log_peak - 0.5 * (left * left / sigma2 + total_psi * (gain * miss) ** 2)
        for m in range(d):
            shift = psi[m] * gain * miss
            state.z[m, i] += shift  # (7)
            z_squares[m] += count * (w * shift * shift + psi[m] * (1 - psi[m] * gain))  # the last is <w_i> times (6)
            q = 1 / (1 + distances[m, i] * h[m])  # (12)
            others = 1.0
            for k in range(d):
                others *= 1.0 if k == m else memberships[k, i]
            belongs = q * np.exp(min(log_a * others, 600.0))
            memberships[m, i] = belongs / (belongs + max(1 - q, 1e-300))  # (9)
            rejected[m] += count * (1 - memberships[m, i])
            exposure[m] += count * q * distances[m, i]
        state.weights[i] = others * memberships[d - 1, i]
        support += count * w
        y_squares += count * (w * left * left + total_psi * w * sigma2 * gain)
    state.sigma2[0] = max(y_squares / max(support, 1e-300), 1e-300)  # (11)
    for m in range(d):
        psi[m] = (z_squares[m] + prior.n0 * noise / d) / (prior.n0 + support)  # (8)
        h[m] = (prior.a0 + rejected[m]) / (prior.b0 + exposure[m])  # (10)
