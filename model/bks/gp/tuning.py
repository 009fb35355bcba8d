"""The GP's hyperparameters, by Titsias's bound on its evidence.

The bound is the evidence of the low-rank GP, less a charge for the prior variance that its basis has `lost`. The
package's docstring defines the notation, and `for_x` is the gradient for x.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg.blas import dger
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize
from scipy.spatial import KDTree

from model.arrays import Floats, Ints
from model.bks.gp import gibbs
from model.bks.sample import LEAST_NOISE
from model.kernels import whitener, whitener_pullback_of
from model.pausing import checkpoint

MOST_PIVOTS = 400
MOST_STEPS = 30
TOLERANCE = 0.1  # a climb ends when two steps gain less
BUDGET = 0.1  # pivots are added until the variance that is lost costs the bound less than half of this


class Hyperparameters(NamedTuple):
    """log length = `scales` + `power` * the stretch. All but `power` are logarithms."""

    amplitude: float  # the SD of the curved part
    trend: float  # the SD of a linear part's slopes
    noise: float  # a multiple of the given variances
    power: float  # 0 makes the GP stationary
    scales: Floats  # (d,)

    @classmethod
    def of(cls, vector: Floats) -> Hyperparameters:
        """The inverse of `as_vector`."""
        amplitude, trend, noise, power = vector[:4]
        return cls(amplitude, trend, noise, power, scales=vector[4:])

    def as_vector(self) -> Floats:
        """(4 + d,): the fields laid end to end, for the optimiser."""
        return np.hstack(self)

    def lengths(self, stretch: Floats) -> Floats:
        """(d, n): the length scales at points with this (d, n) stretch."""
        return np.exp(self.scales[:, None] + self.power * stretch)

    def complete_basis(self, values: Floats, points: Floats) -> Floats:
        """The GP is a sum of these functions, with standard normal weights.

        `values` has Φ, and below it room for the d + 1 linear functions. It is changed in place.
        """
        rank = len(values) - len(points) - 1
        values[:rank] *= np.exp(self.amplitude)
        values[rank:-1] = np.exp(self.trend) * points
        values[-1] = 1.0
        return values


class Room(NamedTuple):
    """Arrays with a row for each pivot, used again at every step. New ones would cost as much as the arithmetic."""

    kernel: Floats
    basis: Floats  # with d + 1 more rows
    gradient: Floats

    @classmethod
    def like(cls, points: Floats) -> Room:
        """Enough room for the most pivots that these (d, n) points can have."""
        n_inputs, count = points.shape
        most = min(MOST_PIVOTS, count)
        return cls(
            kernel=np.empty((most, count)),
            basis=np.empty((most + n_inputs + 1, count)),
            gradient=np.empty((most, count)),
        )


class Rows(NamedTuple):
    """The n observations that a GP is tuned on."""

    points: Floats  # (d, n)
    stretch: Floats  # (d, n): how much wider than is typical the local kernels are, as a logarithm
    y: Floats  # (n,)
    noise: Floats  # (n,): its variance, before the tuned multiple
    trust: Floats  # (n,): the power to which each row's likelihood is raised

    def take(self, chosen: Ints) -> Rows:
        """The rows with these indices."""
        return Rows(*(np.ascontiguousarray(each[..., chosen]) for each in self))

    def pooled(self, count: int) -> Rows:
        """The means of up to `count` groups of neighbours, each as precise as its rows together."""
        picks = np.linspace(0, len(self.y) - 1, count).astype(int)
        _, groups = KDTree(self.points.T[picks]).query(self.points.T)
        sums = sparse.csr_array((self.trust / self.noise, (groups, np.arange(len(groups)))))
        sums = sums[sums.sum(1) > 0]
        precision = sums.sum(1)

        def means(values: Floats) -> Floats:
            return np.ascontiguousarray((sums @ values.T).T / precision)

        return Rows(
            points=means(self.points),
            stretch=means(self.stretch),
            y=means(self.y),
            noise=1 / precision,
            trust=np.ones(len(precision)),
        )

    def precisions(self, at: Hyperparameters) -> Floats:
        """(n,): each row's trust over its noise variance."""
        return self.trust / (np.exp(at.noise) * self.noise)

    def factorised(self, at: Hyperparameters, room: Room) -> tuple[Ints, Floats]:
        """The pivots and their whitener. Their rows of K go in `room.kernel`, and Φ in `room.basis`."""
        stakes = np.exp(2 * at.amplitude) * self.precisions(at)
        pivots = gibbs.factorise(self.points, at.lengths(self.stretch), stakes, BUDGET, room.kernel, room.basis)
        factor = np.tril(room.basis[: len(pivots), pivots].T)
        inverse, _ = dtrtri(factor, lower=True)
        return pivots, inverse


def bound(rows: Rows, at: Hyperparameters, room: Room) -> tuple[float, Floats]:
    """The bound, up to a constant, and its gradient, laid out as `at.as_vector()`.

    Only two products run over all the rows: the basis's Gram matrix G, and the gradient for K. The rest is in terms of
    G and the weights' covariance (I + G)⁻¹.
    """
    pivots, inverse = rows.factorised(at, room)
    rank = len(pivots)
    amplitude = np.exp(at.amplitude)
    precision = rows.precisions(at)
    sharpness = np.sqrt(precision)
    scaled = at.complete_basis(room.basis[: rank + len(rows.points) + 1], rows.points)
    scaled *= sharpness
    gram = scaled @ scaled.T
    root = whitener(gram, 1.0)
    covariance = root.T @ root
    weights = root @ (scaled @ (sharpness * rows.y)) @ root
    residuals = sharpness * rows.y - weights @ scaled
    lost = amplitude**2 * precision.sum() - np.trace(gram[:rank, :rank])
    misfit = residuals @ residuals + lost
    count = rows.trust.sum()
    value = np.log(np.diag(root)).sum() - 0.5 * (misfit + weights @ weights + at.noise * count)

    learned = (np.eye(len(gram)) - covariance)[:rank]
    for_kernel = np.matmul(amplitude * inverse.T @ learned, scaled, out=room.gradient[:rank])
    # BLAS's dger adds an outer product in place.
    for_kernel = dger(amplitude, residuals, weights[:rank] @ inverse, a=for_kernel.T, overwrite_a=True).T
    for_kernel *= sharpness
    products = np.outer(weights[:rank], weights[:rank]) + gram[:rank, :rank] - learned[:, :rank]
    for_kernel[:, pivots] += whitener_pullback_of(inverse, products)
    for_kernel *= room.kernel[:rank]
    for_lengths = gibbs.pullback(for_kernel, rows.points, at.lengths(rows.stretch), pivots)
    excess = weights**2 + np.diag(covariance) - 1  # of each weight's expected square over its prior's
    gradient = Hyperparameters(
        amplitude=excess[:rank].sum() - lost,
        trend=excess[rank:-1].sum(),
        noise=0.5 * (misfit + len(gram) - np.trace(covariance) - count),
        power=float(np.vdot(for_lengths, rows.stretch)),
        scales=for_lengths.sum(1),
    )
    return value, gradient.as_vector()


def tune(
    rows: Rows, start: Hyperparameters, prior: Hyperparameters, spread: Hyperparameters, room: Room
) -> Hyperparameters:
    """The most probable hyperparameters near `start`, under normal priors with means `prior` and SDs `spread`."""
    mean = prior.as_vector()
    sd = spread.as_vector()
    lowest = Hyperparameters.of(mean - 4 * sd)
    # Below the least noise, the lengths shrink to chase rounding errors, and the fit collapses between rows.
    least_noise = np.log(LEAST_NOISE / np.median(rows.noise))
    floor = lowest._replace(noise=max(lowest.noise, least_noise)).as_vector()

    def within_limits(vector: Floats) -> Floats:
        """Given these as bounds, L-BFGS-B would first leap to short lengths, which need the most pivots."""
        return vector.clip(floor, mean + 4 * sd)

    def loss(vector: Floats) -> tuple[float, Floats]:
        checkpoint()
        allowed = within_limits(vector)
        evidence, slope = bound(rows, Hyperparameters.of(allowed), room)
        scores = (vector - mean) / sd
        value = float(0.5 * scores @ scores) - evidence
        gradient = scores / sd - np.where(vector == allowed, slope, 0.0)
        return value, gradient

    def stop_when_flat(intermediate_result: dict) -> None:
        losses.append(intermediate_result["fun"])
        if len(losses) > 2 and losses[-3] - losses[-1] < TOLERANCE:
            raise StopIteration

    losses: list[float] = []
    options = {"maxiter": MOST_STEPS, "maxls": 6}
    result = minimize(loss, start.as_vector(), jac=True, method="L-BFGS-B", callback=stop_when_flat, options=options)
    return Hyperparameters.of(within_limits(result.x))
