"""Kernel shaping at each query, in numba: an EM for a local line and its bandwidths, then a read-out.

Row i belongs to the local model with prior probability K_i = Π_m q_im, where q_im = 1 / (1 + h_m dx_im^2r).
Everything here is in a Sample's coordinates. Equation numbers are the paper's appendix's.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.bks.numerics import (
    cholesky_solve,
    compiled,
    decay,
    entry_point,
    ridge_regression,
    weighted_dot,
    write_residuals,
)

ODDS = 3.0  # for the local model, of a row that lies on its line
CREDIT = 3.0  # taken off a0, so that a kernel with few rows widens
MAX_WIDTH = 10.0  # as good as global
CUTOFF = 1e-3  # rows with a smaller K are skipped
TOLERANCE, MAX_ITERATIONS, SETTLING_ITERATIONS = 0.02, 100, 2
RIDGE = 0.1  # over one width, a change of about 3 SDs of y and a bend of about 3 noise SDs are plausible
READOUT_PASSES, READOUT_ODDS = 4, 100.0
READOUT_SUPPORT = 50.0  # kernels that hold more rows are narrowed for the read-out
READOUT_NOISE_STRENGTH = 10.0
MOST_THREADS, PAIRS_PER_THREAD = 8, 50_000  # pairs of a query and a row


class Prior(NamedTuple):
    a0: float  # h ~ Gamma(a0, b0)
    b0: float
    n0: float  # the weight of the prior noise variance, in rows
    r: int


class Starts(NamedTuple):
    """Per query: where it is, and what the EM begins from."""

    queries: Floats
    noise: Floats  # the prior noise variance
    width: Floats
    level: Floats
    spread: Floats  # the variance of nearby y around that level


class Shapes(NamedTuple):
    """Per query: what was learned."""

    h: Floats  # (n, d)
    line: Floats  # (n, 1 + d): the EM's intercept and slopes
    line_noise: Floats  # the variance around that line
    support: Floats  # Σ w
    mean: Floats  # from here on, the read-out's
    mean_variance: Floats
    noise: Floats


class Workspace(NamedTuple):
    """Scratch arrays. Those with one entry per row hold the rows in the kernel's reach at their front."""

    basis: Floats  # 1, then dx for each input, then dx² for each
    q: Floats
    factor: Floats
    ridge: Floats
    coefficients: Floats
    kernel: Floats
    weights: Floats
    surprise: Floats  # (w - K) / (1 - K), so that q_im - <w_im> = -(1 - q_im) * surprise
    residuals: Floats


def shape_kernels(inputs: Floats, y: Floats, starts: Starts, prior: Prior) -> Shapes:
    """Fit a local model at each query. `inputs` is (d, N), sorted along its first row."""
    (n_inputs, n_rows), n_queries = inputs.shape, len(starts.queries)
    h, line = np.empty((n_queries, n_inputs)), np.empty((n_queries, 1 + n_inputs))
    shapes, size = Shapes(h, line, *np.empty((5, n_queries))), 1 + 2 * n_inputs
    n_threads = max(1, min(os.cpu_count() or 1, MOST_THREADS, n_queries, n_queries * n_rows // PAIRS_PER_THREAD))

    def take_share(first: int) -> None:
        basis, q = np.ones((size, n_rows)), np.empty_like(inputs)
        work = Workspace(basis, q, np.empty((size, size)), np.empty(size), np.empty(size), *np.empty((4, n_rows)))
        _shape_some(inputs, y, starts, prior, work, shapes, first, n_threads)

    with ThreadPoolExecutor(n_threads) as pool:  # queries are independent, so threads change no result
        others = pool.map(take_share, range(1, n_threads))
        take_share(0)
        list(others)
    return shapes


@compiled
def _inlier_odds(residual: float, variance: float, peak: float) -> float:
    """A_i of (9), made free of units: how much better the local model explains a row than its absence."""
    return peak * decay(-0.5 / variance * residual * residual)


@entry_point
def _shape_some(
    inputs: Floats, y: Floats, starts: Starts, prior: Prior, work: Workspace, shapes: Shapes, first: int, stride: int
) -> None:
    for k in range(first, len(starts.queries), stride):
        _learn_bandwidths(inputs, y, starts, prior, work, shapes, k)
        _read_out(inputs, y, starts, prior, work, shapes, k)


@compiled
def _learn_bandwidths(
    inputs: Floats, y: Floats, starts: Starts, prior: Prior, work: Workspace, shapes: Shapes, k: int
) -> None:
    h, line, prior_noise = shapes.h[k], work.coefficients, starts.noise[k]
    kernel, weights, surprise, residuals = work.kernel, work.weights, work.surprise, work.residuals
    size, variance, peak, support = 1 + len(h), prior_noise + starts.spread[k], ODDS, 0.0
    pace = np.empty(len(h))  # signed: the multiple of the Newton step, in the direction last taken
    h[:], pace[:], line[:] = starts.width[k] ** (-2.0 * prior.r), 0.0, 0.0
    line[0] = starts.level[k]
    for iteration in range(MAX_ITERATIONS):
        near = _place_kernel(inputs, y, starts.queries[k], h, prior.r, CUTOFF, work)
        write_residuals(work.basis, near, line, size, residuals)
        support = 0.0
        for i in range(len(near)):  # (9), with the inputs' indicators marginalised exactly
            odds = _inlier_odds(residuals[i], variance, peak)
            share = kernel[i] / (kernel[i] * odds + max(1 - kernel[i], 1e-12))
            weights[i], surprise[i] = share * odds, share * (odds - 1)
            support += share * odds
        level = line[0]
        _set_ridge(work.ridge, h, prior.r, prior_noise)
        ridge_regression(work.basis, near, weights, work.ridge, size, work.factor, line)  # (4), (5)
        if support < 1e-6:
            line[0] = level
        write_residuals(work.basis, near, line, size, residuals)
        squares = weighted_dot(weights, residuals, residuals, len(near))
        variance = (squares + prior.n0 * prior_noise) / (max(support - size, 0.0) + prior.n0)  # (8), (11)
        peak = ODDS * np.sqrt(prior_noise / variance)
        if iteration >= SETTLING_ITERATIONS:
            moved = _step_bandwidths(h, pace, prior, work, len(near), support >= size + 2)
            if moved < TOLERANCE and abs(line[0] - level) < TOLERANCE * np.sqrt(variance):
                break
    for term in range(size):
        shapes.line[k, term] = line[term]
    shapes.line_noise[k], shapes.support[k] = variance, support


@compiled
def _step_bandwidths(h: Floats, pace: Floats, prior: Prior, work: Workspace, count: int, may_narrow: bool) -> float:
    """A Newton step in log h towards the fixed point of (10). Returns the largest change."""
    limit, moved = 0.5 * prior.r, 0.0
    kernel, surprise = work.kernel, work.surprise
    for m in range(len(h)):
        q, slope, curvature = work.q[m], prior.a0 - CREDIT - prior.b0 * h[m], prior.b0 * h[m] + 1e-9
        for i in range(count):
            slope -= (1 - q[i]) * surprise[i]
            curvature += (1 - q[i]) * kernel[i]
        # Speed up while the direction holds, and slow down when it flips.
        speed = abs(pace[m]) / 2 if slope * pace[m] < 0 else min(1.2 * abs(pace[m]), 2.0) if pace[m] else 1.0
        pace[m] = speed if slope > 0 else -speed
        step = min(speed * min(abs(slope) / curvature, limit), limit)
        step = -step if slope < 0 else step if may_narrow else 0.0
        stepped = max(h[m] * np.exp(step), MAX_WIDTH ** (-2.0 * prior.r))
        h[m], moved = stepped, max(moved, abs(np.log(stepped / h[m])))
    return moved


@compiled
def _read_out(inputs: Floats, y: Floats, starts: Starts, prior: Prior, work: Workspace, shapes: Shapes, k: int) -> None:
    """A robust local quadratic inside the kernel. The EM's line is biased by as much as the noise."""
    n_inputs, curve, size = len(inputs), work.coefficients, len(work.basis)
    kernel, weights, residuals, variance = work.kernel, work.weights, work.residuals, shapes.line_noise[k]
    h = np.empty(n_inputs)
    for m in range(n_inputs):
        h[m] = shapes.h[k, m] * max(1.0, shapes.support[k] / READOUT_SUPPORT) ** (2 * prior.r / (8 + n_inputs))
    near = _place_kernel(inputs, y, starts.queries[k], h, prior.r, np.sqrt(CUTOFF), work)
    write_residuals(work.basis, near, curve, 1 + n_inputs, residuals)
    _set_ridge(work.ridge, h, prior.r, starts.noise[k])
    support = 0.0
    for _ in range(READOUT_PASSES):
        support = 0.0
        for i in range(len(near)):
            odds = _inlier_odds(residuals[i], variance, READOUT_ODDS)
            weights[i] = kernel[i] * kernel[i] * kernel[i] * odds / (1 + odds)
            support += weights[i]
        ridge_regression(work.basis, near, weights, work.ridge, size, work.factor, curve)
        write_residuals(work.basis, near, curve, size, residuals)
    squares = weighted_dot(weights, residuals, residuals, len(near)) + READOUT_NOISE_STRENGTH * starts.noise[k]
    shapes.mean[k], shapes.noise[k] = curve[0], squares / (max(support - size, 0.0) + READOUT_NOISE_STRENGTH)

    # The mean is Σ l_i y_i, so its variance is noise * Σ l_i². With no support it is the variance of y.
    curve[:] = 0.0
    curve[0] = 1.0
    cholesky_solve(work.factor, curve, size)
    residuals[: len(near)] = 0.0
    write_residuals(work.basis, residuals[: len(near)], curve, size, work.surprise)
    leverage = 0.0
    for i in range(len(near)):
        leverage += (weights[i] * work.surprise[i]) ** 2
    shapes.mean_variance[k] = shapes.noise[k] * leverage + max(1 - support, 0.0)


@compiled
def _place_kernel(
    inputs: Floats, y: Floats, query: Floats, h: Floats, r: int, cutoff: float, work: Workspace
) -> Floats:
    """Write the basis, q (12) and K for the rows within reach along the first input. Returns their y."""
    reach = (cutoff * h[0]) ** (-0.5 / r)
    first = max(np.searchsorted(inputs[0], query[0] - reach) - 2, 0)
    last = min(np.searchsorted(inputs[0], query[0] + reach) + 2, len(y))
    count, kernel = last - first, work.kernel
    kernel[:count] = 1.0
    for m in range(len(h)):
        x, centre, bandwidth = inputs[m][first:last], query[m], h[m]
        offset, square, q = work.basis[1 + m], work.basis[1 + len(h) + m], work.q[m]
        for i in range(count):
            offset[i] = x[i] - centre
        for i in range(count):
            square[i] = offset[i] * offset[i]
            q[i] = bandwidth * square[i]
        for _ in range(r - 1):
            for i in range(count):
                q[i] *= square[i]
        for i in range(count):
            q[i] = 1 / (1 + q[i])
            kernel[i] *= q[i]
    return y[first:last]


@compiled
def _set_ridge(ridge: Floats, h: Floats, r: int, noise: float) -> None:
    ridge[0] = 1e-9
    for m in range(len(h)):
        squared_width = min(h[m] ** (-1.0 / r), 4.0)
        ridge[1 + m] = RIDGE * squared_width * min(noise, 1.0)
        ridge[1 + len(h) + m] = RIDGE * squared_width**2
