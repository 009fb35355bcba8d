"""Kernel shaping at each query, in numba: an EM for a local line and its bandwidths, then a read-out.

Row i lies dx_im from the query along input m, whose bandwidth is h_m. It belongs to the local model with prior
probability K_i = Π_m q_im, where q_im = 1 / (1 + h_m dx_im^2r), and with posterior probability w_i, its *weight*.
<·> is a posterior mean, and Σ w_i is the *support*. The *read-out* fits a quadratic within the learned kernel, and
gives the prediction.

There are N rows, d inputs and n queries, in a Sample's coordinates. Equation numbers are the paper's appendix's.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import NamedTuple

import numpy as np
from joblib import cpu_count

from model.arrays import Floats, Ints
from model.bks.numerics import (
    cholesky_solve,
    compiled,
    decay,
    entry_point,
    ridge_regression,
    weighted_dot,
    write_residuals,
)
from model.pausing import checkpoint

MAX_WIDTH = 10.0  # as good as global
MAX_ITERATIONS = 100
CORES = cpu_count()
MOST_THREADS = 8
PAIRS_PER_THREAD = 50_000  # of a query and a row. Fewer are not worth a thread.
PAIRS_PER_SHARE = 1_000_000  # about the most that a thread takes on between two chances to pause


class Recipe(NamedTuple):
    """Our constants. `python -m benchmarks.ingredients` measures what each one buys."""

    odds: float = 3.0  # for the local model, of a row that lies on its line
    credit: float = 3.0  # taken off a0, so that a kernel with few rows widens
    cutoff: float = 1e-3  # rows with a smaller K are skipped
    tolerance: float = 0.02  # the EM ends when log h, and the level in SDs of the noise, move by less
    settling: int = 2  # iterations before the kernel first moves
    acceleration: float = 1.2  # of the Newton steps, while their direction holds
    ridge: float = 0.1  # over one width, a change or a bend of about 3 SDs of y is plausible
    readout_passes: int = 4  # of reweighting the rows by their residuals
    readout_odds: float = 100.0  # as `odds`, in the read-out
    readout_support: float = 50.0  # kernels that hold more rows are narrowed for the read-out
    readout_width: float = MAX_WIDTH  # and so are kernels wider than this
    level_rows: int = 3  # the first level is the median of so many neighbours
    width_rows: int = 6  # and the first kernel reaches so many
    restart_support: float = 3.0  # a model with fewer rows per term than this is tried again, wider


RECIPE = Recipe()


class Prior(NamedTuple):
    """What is believed of a local model before it sees the rows."""

    a0: float  # h ~ Gamma(a0, b0)
    b0: float
    n0: float  # the weight of the prior noise variance, in rows
    r: int  # half the kernel's power
    noise: float = 1.0  # the prior noise SD, as a multiple of the estimate
    recipe: Recipe = RECIPE


class Data(NamedTuple):
    """The training rows."""

    inputs: Floats  # (d, N), sorted along the first input
    y: Floats  # (N,)
    counts: Floats  # (N,): how much each row counts


class Starts(NamedTuple):
    """Per query: where it is, and what the EM begins from."""

    queries: Floats  # (n, d)
    noise: Floats  # the prior noise variance
    width: Floats  # of the first kernel
    level: Floats  # of the first line, which is flat
    spread: Floats  # the variance of nearby y around that level


class Shapes(NamedTuple):
    """Per query: what was learned."""

    h: Floats  # (n, d)
    line: Floats  # (n, 1 + d): the EM's intercept and slopes
    line_noise: Floats  # the variance around that line
    support: Floats  # Σ w
    mean: Floats  # the read-out's prediction
    slope: Floats  # (n, d): the read-out's slopes
    mean_variance: Floats  # of that prediction
    noise: Floats  # the variance around the read-out's quadratic

    @classmethod
    def empty(cls, n: int, d: int) -> Shapes:
        """Room for n queries with d inputs, for an EM to fill in."""
        line_noise, support, mean, mean_variance, noise = np.empty((5, n))
        h = np.empty((n, d))
        line = np.empty((n, 1 + d))
        slope = np.empty((n, d))
        return cls(h, line, line_noise, support, mean, slope, mean_variance, noise)

    @classmethod
    def joined(cls, parts: list[Shapes]) -> Shapes:
        """The queries of all the parts, in order."""
        return cls(*(np.concatenate(field) for field in zip(*parts, strict=True)))


class Trace(NamedTuple):
    """One query's local model after each iteration, for as many as there is room."""

    length: Ints  # (1,): how many are recorded so far. It is an array so that numba can change it.
    h: Floats  # (room, d)
    line: Floats  # (room, 1 + d)
    weights: Floats  # (room, N)

    @classmethod
    def empty(cls, room: int = 0, d: int = 0, n_rows: int = 0) -> Trace:
        """With `room` for so many iterations. By default it records nothing."""
        return cls(
            length=np.zeros(1, np.int64),
            h=np.empty((room, d)),
            line=np.empty((room, 1 + d)),
            weights=np.zeros((room, n_rows)),
        )


class Workspace(NamedTuple):
    """Scratch arrays. Those with one entry per row hold the rows in the kernel's reach at their front."""

    basis: Floats  # 1, then dx for each input, then dx² for each
    q: Floats  # (d, N)
    factor: Floats  # Cholesky's, of the last regression
    ridge: Floats
    coefficients: Floats
    kernel: Floats  # K
    weights: Floats
    surprise: Floats  # (w - K) / (1 - K), so that q_im - <w_im> = -(1 - q_im) * surprise
    residuals: Floats


def shape_kernels(data: Data, starts: Starts, prior: Prior, trace: Trace) -> Shapes:
    """Fit a local model at each query. Give a `trace` with room only if there is one query."""
    shapes = Shapes.empty(*starts.queries.shape)
    size = 1 + 2 * len(data.inputs)
    n_rows = len(data.y)

    def take_share(first: int, stride: int) -> None:
        kernel, weights, surprise, residuals = np.empty((4, n_rows))
        work = Workspace(
            basis=np.ones((size, n_rows)),
            q=np.empty_like(data.inputs),
            factor=np.empty((size, size)),
            ridge=np.empty(size),
            coefficients=np.empty(size),
            kernel=kernel,
            weights=weights,
            surprise=surprise,
            residuals=residuals,
        )
        _shape_some(data, starts, prior, work, shapes, trace, first, stride)

    in_threads(take_share, len(starts.queries), n_rows)
    return shapes


def in_threads(take_share: Callable[[int, int], None], n_queries: int, n_rows: int) -> None:
    """Calls `take_share(first, stride)` until each query is in one share. They are independent, so no result changes.

    The threads take one share each, in rounds that are short enough to pause between.
    """
    pairs = n_queries * n_rows
    n_threads = max(1, min(CORES, MOST_THREADS, n_queries, pairs // PAIRS_PER_THREAD))
    n_rounds = 1 + pairs // (n_threads * PAIRS_PER_SHARE)
    n_shares = min(n_threads * n_rounds, max(n_queries, 1))
    with ThreadPoolExecutor(n_threads) as pool:
        for first in range(0, n_shares, n_threads):
            checkpoint()
            other_shares = range(first + 1, min(first + n_threads, n_shares))
            others = pool.map(take_share, other_shares, repeat(n_shares))
            take_share(first, n_shares)
            list(others)  # waits for them, and raises their errors


@entry_point
def odds_of(residuals: Floats, variance: float, peak: float) -> Floats:
    """Each row's odds of belonging to the local model, going by its residual alone. They are `peak` on the line."""
    odds = np.empty(len(residuals))
    for i in range(len(odds)):
        odds[i] = _inlier_odds(residuals[i], variance, peak)
    return odds


@compiled
def record(trace: Trace, h: Floats, line: Floats, weights: Floats, first: int, count: int) -> None:
    """Add an iteration to the trace, if it has room. `weights` starts with those of `count` rows, from row `first`."""
    step = trace.length[0]
    if step < len(trace.h):
        for m in range(len(h)):
            trace.h[step, m] = h[m]
        for term in range(1 + len(h)):
            trace.line[step, term] = line[term]
        for i in range(count):
            trace.weights[step, first + i] = weights[i]
        trace.length[0] += 1


@compiled
def _inlier_odds(residual: float, variance: float, peak: float) -> float:
    """A_i of (9), made free of units: how much better the local model explains a row than its absence."""
    return peak * decay(-0.5 / variance * residual * residual)


@entry_point
def _shape_some(
    data: Data, starts: Starts, prior: Prior, work: Workspace, shapes: Shapes, trace: Trace, first: int, stride: int
) -> None:
    for k in range(first, len(starts.queries), stride):
        _learn_bandwidths(data, starts, prior, work, shapes, trace, k)
        _read_out(data, starts, prior, work, shapes, k)


@compiled
def _learn_bandwidths(
    data: Data, starts: Starts, prior: Prior, work: Workspace, shapes: Shapes, trace: Trace, k: int
) -> None:
    """The EM at query k. It writes that query's h, line, line_noise and support, and leaves the line in `work`."""
    h = shapes.h[k]
    line = work.coefficients
    prior_noise = starts.noise[k]
    recipe = prior.recipe
    kernel = work.kernel
    weights = work.weights
    surprise = work.surprise
    residuals = work.residuals
    size = 1 + len(h)
    variance = prior_noise + starts.spread[k]
    peak = recipe.odds
    support = 0.0
    pace = np.empty(len(h))  # signed: the multiple of the Newton step, in the direction last taken
    h[:] = starts.width[k] ** (-2.0 * prior.r)
    pace[:] = 0.0
    line[:] = 0.0
    line[0] = starts.level[k]
    for iteration in range(MAX_ITERATIONS):
        first, near = _place_kernel(data, starts.queries[k], h, prior.r, recipe.cutoff, work)
        write_residuals(work.basis, near, line, size, residuals)
        counts = data.counts[first:]
        support = 0.0
        for i in range(len(near)):  # (9), with the inputs' indicators marginalised exactly
            odds = _inlier_odds(residuals[i], variance, peak)
            share = counts[i] * kernel[i] / (kernel[i] * odds + max(1 - kernel[i], 1e-12))
            weights[i] = share * odds
            surprise[i] = share * (odds - 1)
            support += share * odds
        level = line[0]
        _set_ridge(work.ridge, h, prior, prior_noise)
        ridge_regression(work.basis, near, weights, work.ridge, size, work.factor, line)  # (4), (5)
        if support < 1e-6:
            line[0] = level
        write_residuals(work.basis, near, line, size, residuals)
        squares = weighted_dot(weights, residuals, residuals, len(near))
        variance = (squares + prior.n0 * prior_noise) / (max(support - size, 0.0) + prior.n0)  # (8), (11)
        peak = recipe.odds * np.sqrt(prior_noise / variance)
        record(trace, h, line, weights, first, len(near))
        if iteration >= recipe.settling:
            moved = _step_bandwidths(h, pace, prior, work, counts[: len(near)])
            if moved < recipe.tolerance and abs(line[0] - level) < recipe.tolerance * np.sqrt(variance):
                break
    for term in range(size):
        shapes.line[k, term] = line[term]
    shapes.line_noise[k] = variance
    shapes.support[k] = support


@compiled
def _step_bandwidths(h: Floats, pace: Floats, prior: Prior, work: Workspace, counts: Floats) -> float:
    """A Newton step in log h towards the fixed point of (10). Returns the largest change."""
    limit = 0.5 * prior.r
    moved = 0.0
    kernel = work.kernel
    surprise = work.surprise
    for m in range(len(h)):
        q = work.q[m]
        slope = prior.a0 - prior.recipe.credit - prior.b0 * h[m]
        curvature = prior.b0 * h[m] + 1e-9
        for i in range(len(counts)):
            slope -= (1 - q[i]) * surprise[i]
            curvature += (1 - q[i]) * kernel[i] * counts[i]
        # Speed up while the direction holds, and slow down when it flips.
        if slope * pace[m] < 0:
            speed = abs(pace[m]) / 2
        elif pace[m]:
            speed = min(prior.recipe.acceleration * abs(pace[m]), 2.0)
        else:
            speed = 1.0
        pace[m] = speed if slope > 0 else -speed
        step = np.sign(slope) * min(speed * min(abs(slope) / curvature, limit), limit)
        stepped = max(h[m] * np.exp(step), MAX_WIDTH ** (-2.0 * prior.r))
        moved = max(moved, abs(np.log(stepped / h[m])))
        h[m] = stepped
    return moved


@compiled
def _read_out(data: Data, starts: Starts, prior: Prior, work: Workspace, shapes: Shapes, k: int) -> None:
    """Predict at query k by a robust quadratic in the kernel. The EM's line is biased by as much as the noise."""
    n_inputs = len(data.inputs)
    curve = work.coefficients
    size = len(work.basis)
    kernel = work.kernel
    weights = work.weights
    residuals = work.residuals
    variance = shapes.line_noise[k]
    h = np.empty(n_inputs)
    recipe = prior.recipe
    for m in range(n_inputs):
        h[m] = shapes.h[k, m] * max(1.0, shapes.support[k] / recipe.readout_support) ** (2 * prior.r / (8 + n_inputs))
        h[m] = max(h[m], recipe.readout_width ** (-2.0 * prior.r))
    first, near = _place_kernel(data, starts.queries[k], h, prior.r, np.sqrt(recipe.cutoff), work)
    counts = data.counts[first:]
    write_residuals(work.basis, near, curve, 1 + n_inputs, residuals)
    _set_ridge(work.ridge, h, prior, starts.noise[k])
    support = 0.0
    for _ in range(recipe.readout_passes):
        support = 0.0
        for i in range(len(near)):
            odds = _inlier_odds(residuals[i], variance, recipe.readout_odds)
            weights[i] = counts[i] * kernel[i] * kernel[i] * kernel[i] * odds / (1 + odds)
            support += weights[i]
        ridge_regression(work.basis, near, weights, work.ridge, size, work.factor, curve)
        write_residuals(work.basis, near, curve, size, residuals)
    squares = weighted_dot(weights, residuals, residuals, len(near)) + prior.n0 * starts.noise[k]
    shapes.mean[k] = curve[0]
    shapes.noise[k] = squares / (max(support - size, 0.0) + prior.n0)
    for m in range(n_inputs):
        shapes.slope[k, m] = curve[1 + m]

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
def _place_kernel(data: Data, query: Floats, h: Floats, r: int, cutoff: float, work: Workspace) -> tuple[int, Floats]:
    """Write the basis, q (12) and K for the rows within reach along the first input. Returns the first, and their y."""
    inputs = data.inputs
    reach = (cutoff * h[0]) ** (-0.5 / r)
    first = max(np.searchsorted(inputs[0], query[0] - reach) - 2, 0)
    last = min(np.searchsorted(inputs[0], query[0] + reach) + 2, len(data.y))
    count = last - first
    kernel = work.kernel
    kernel[:count] = 1.0
    for m in range(len(h)):
        x = inputs[m][first:last]
        centre = query[m]
        bandwidth = h[m]
        offset = work.basis[1 + m]
        square = work.basis[1 + len(h) + m]
        q = work.q[m]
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
    return first, data.y[first:last]


@compiled
def _set_ridge(ridge: Floats, h: Floats, prior: Prior, noise: float) -> None:
    """Write each basis function's penalty: next to none on the level, and more on slopes and bends in a wide kernel."""
    ridge[0] = 1e-9
    for m in range(len(h)):
        squared_width = min(h[m] ** (-1.0 / prior.r), 4.0)
        ridge[1 + m] = prior.recipe.ridge * squared_width * min(noise, 1.0)
        ridge[1 + len(h) + m] = ridge[1 + m] * squared_width
