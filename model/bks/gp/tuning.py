"""The GP's hyperparameters, by Titsias's bound on its evidence."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg.blas import dger
from scipy.linalg.lapack import dtrtri
from scipy.spatial import KDTree

from model.arrays import Floats, Ints
from model.bks.gp import gibbs
from model.bks.gp.descent import Evaluation, descend
from model.bks.sample import LEAST_NOISE
from model.kernels import whitener, whitener_pullback_of
from model.pausing import checkpoint

MOST_PIVOTS = 400
BUDGET = 0.1  # twice what the low rank may cost the bound


class Hyperparameters(NamedTuple):
    """log length = `scales` + `power` * the stretch. All but `power` are logarithms."""

    amplitude: float
    trend: float  # the SD of a linear part's slopes
    noise: float  # a multiple of the given variances
    power: float  # 0 makes the GP stationary
    scales: Floats

    @classmethod
    def of(cls, vector: Floats) -> Hyperparameters:
        return cls(vector[0], vector[1], vector[2], vector[3], vector[4:])

    def lengths(self, stretch: Floats) -> Floats:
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
        n_inputs, count = points.shape
        most = min(MOST_PIVOTS, count)
        return cls(np.empty((most, count)), np.empty((most + n_inputs + 1, count)), np.empty((most, count)))


class Rows(NamedTuple):
    points: Floats  # (d, n)
    stretch: Floats  # (d, n): how much wider than is typical the local kernels are, as a logarithm
    y: Floats
    noise: Floats
    trust: Floats  # the power of each row's likelihood

    def take(self, chosen: Ints) -> Rows:
        return Rows(*(np.ascontiguousarray(each[..., chosen]) for each in self))

    def pooled(self, count: int) -> Rows:
        """The means of up to `count` groups of neighbours, each as precise as its rows together."""
        groups = KDTree(self.points.T[np.linspace(0, len(self.y) - 1, count).astype(int)]).query(self.points.T)[1]
        sums = sparse.csr_array((self.trust / self.noise, (groups, np.arange(len(groups)))))
        sums = sums[sums.sum(1) > 0]
        precision = sums.sum(1)
        points, stretch, y = (np.ascontiguousarray((sums @ each.T).T / precision) for each in self[:3])
        return Rows(points, stretch, y, 1 / precision, np.ones(len(y)))

    def precisions(self, at: Hyperparameters) -> Floats:
        return self.trust / (np.exp(at.noise) * self.noise)

    def factorised(self, at: Hyperparameters, room: Room) -> tuple[Ints, Floats]:
        """The pivots and their whitener. Their rows of K go in `room.kernel`, and Φ in `room.basis`."""
        stakes = np.exp(2 * at.amplitude) * self.precisions(at)
        pivots = gibbs.factorise(self.points, at.lengths(self.stretch), stakes, BUDGET, room.kernel, room.basis)
        return pivots, dtrtri(np.tril(room.basis[: len(pivots), pivots].T), lower=True)[0]


def bound(rows: Rows, at: Hyperparameters, room: Room) -> Evaluation:
    """Its value is up to a constant.

    Only two products run over all the rows: the basis's Gram matrix, and the gradient for K. The rest is in terms of
    that matrix, G, and the weights' covariance (I + G)⁻¹.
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
    for_kernel = dger(amplitude, residuals, weights[:rank] @ inverse, a=for_kernel.T, overwrite_a=True).T
    for_kernel *= sharpness
    products = np.outer(weights[:rank], weights[:rank]) + gram[:rank, :rank] - learned[:, :rank]
    for_kernel[:, pivots] += whitener_pullback_of(inverse, products)
    for_kernel *= room.kernel[:rank]
    for_lengths = gibbs.pullback(for_kernel, rows.points, at.lengths(rows.stretch), pivots)
    excess = weights**2 + np.diag(covariance) - 1
    for_noise = 0.5 * (misfit + len(gram) - np.trace(covariance) - count)
    scalars = excess[:rank].sum() - lost, excess[rank:-1].sum(), for_noise, np.vdot(for_lengths, rows.stretch)
    return Evaluation(value, np.hstack([scalars, for_lengths.sum(1)]), _rough_curvature(rows, rank))


def _rough_curvature(rows: Rows, rank: int) -> Floats:
    """Each row tells of the noise, and each basis function of the amplitude and the lengths."""
    n_inputs = len(rows.points)
    for_scales = np.full(n_inputs, 1.5 * rank / n_inputs)
    for_power = for_scales @ (rows.stretch**2).mean(1)
    return np.hstack(Hyperparameters(0.5 * rank, 1.0, 0.5 * rows.trust.sum(), for_power, for_scales))


def tune(
    rows: Rows, start: Hyperparameters, prior: Hyperparameters, spread: Hyperparameters, room: Room
) -> Hyperparameters:
    """The most probable hyperparameters under independent normal priors."""
    mean = np.hstack(prior)
    sd = np.hstack(spread)
    lowest = Hyperparameters.of(mean - 4 * sd)
    # Below the least noise, the lengths shrink to chase rounding errors, and the fit collapses between rows.
    floor = np.hstack(lowest._replace(noise=max(lowest.noise, np.log(LEAST_NOISE / np.median(rows.noise)))))

    def within_limits(vector: Floats) -> Floats:
        return vector.clip(floor, mean + 4 * sd)

    def loss(vector: Floats) -> Evaluation:
        checkpoint()
        allowed = within_limits(vector)
        evidence = bound(rows, Hyperparameters.of(allowed), room)
        scores = (vector - mean) / sd
        gradient = scores / sd - np.where(vector == allowed, evidence.gradient, 0.0)
        return Evaluation(0.5 * scores @ scores - evidence.value, gradient, evidence.curvature + sd**-2)

    return Hyperparameters.of(within_limits(descend(loss, np.hstack(start))))
