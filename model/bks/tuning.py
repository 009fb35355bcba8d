"""The GP's hyperparameters, by Titsias's bound on its evidence."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dtrtri
from scipy.optimize import minimize
from scipy.spatial import KDTree

from model.arrays import Floats, Ints
from model.bks import gibbs
from model.bks.sample import LEAST_NOISE
from model.kernels import whitener, whitener_pullback
from model.pausing import checkpoint

MOST_PIVOTS = 400
BUDGET = 0.1  # twice what the low rank may cost the bound
MOST_STEPS, TOLERANCE = 30, 0.1  # a climb ends when two steps gain less


class Hyperparameters(NamedTuple):
    """log length = `scales` + `power` * the stretch. All but `power` are logarithms."""

    amplitude: float
    trend: float  # the SD of a linear part's slopes
    noise: float  # a multiple of the given variances
    power: float  # 0 makes the GP stationary
    scales: Floats

    @classmethod
    def of(cls, vector: Floats) -> "Hyperparameters":
        return cls(vector[0], vector[1], vector[2], vector[3], vector[4:])

    def lengths(self, stretch: Floats) -> Floats:
        return np.exp(self.scales[:, None] + self.power * stretch)

    def basis(self, factor: Floats, points: Floats) -> Floats:
        """The GP is a sum of these functions, with standard normal weights."""
        ones = np.ones((1, points.shape[1]))
        return np.vstack([np.exp(self.amplitude) * factor, np.exp(self.trend) * points, ones])


class Rows(NamedTuple):
    points: Floats  # (d, n)
    stretch: Floats  # (d, n): how much wider than is typical the local kernels are, as a logarithm
    y: Floats
    noise: Floats
    trust: Floats  # the power of each row's likelihood

    def take(self, chosen: Ints) -> "Rows":
        return Rows(*(np.ascontiguousarray(each[..., chosen]) for each in self))

    def pooled(self, count: int) -> "Rows":
        """The means of up to `count` groups of neighbours, each as precise as its rows together."""
        groups = KDTree(self.points.T[np.linspace(0, len(self.y) - 1, count).astype(int)]).query(self.points.T)[1]
        sums = sparse.csr_array((self.trust / self.noise, (groups, np.arange(len(groups)))))
        sums = sums[sums.sum(1) > 0]
        precision = sums.sum(1)
        points, stretch, y = (np.ascontiguousarray((sums @ each.T).T / precision) for each in self[:3])
        return Rows(points, stretch, y, 1 / precision, np.ones(len(y)))

    def precisions(self, at: Hyperparameters) -> Floats:
        return self.trust / (np.exp(at.noise) * self.noise)

    def factorised(self, at: Hyperparameters) -> tuple[Ints, Floats, Floats, Floats]:
        """The pivots, their rows of K, Φ, and the pivots' whitener."""
        stakes, most = np.exp(2 * at.amplitude) * self.precisions(at), min(MOST_PIVOTS, len(self.y))
        pivots, rows, factor = gibbs.factorise(self.points, at.lengths(self.stretch), stakes, BUDGET, most)
        return pivots, rows, factor, dtrtri(np.tril(factor[:, pivots].T), lower=True)[0]


def bound(rows: Rows, at: Hyperparameters) -> tuple[float, Floats]:
    """Its value up to a constant, and its gradient."""
    pivots, kernel, factor, inverse = rows.factorised(at)
    precision, basis, rank = rows.precisions(at), at.basis(factor, rows.points), len(pivots)
    weighted = basis * precision
    root = whitener(weighted @ basis.T, 1.0)
    covariance = root.T @ root
    influence = covariance @ weighted
    weights = influence @ rows.y
    residuals = rows.y - weights @ basis
    lost = np.exp(2 * at.amplitude) * precision @ (1 - np.einsum("ij,ij->j", factor, factor))
    misfit, count = precision @ residuals**2 + lost, rows.trust.sum()
    value = np.log(np.diag(root)).sum() - 0.5 * (misfit + weights @ weights + at.noise * count)

    excess = weights**2 + np.diag(covariance) - 1
    for_factor = np.outer(weights[:rank], precision * residuals) - influence[:rank] + weighted[:rank]
    for_factor *= np.exp(at.amplitude)
    for_kernel = inverse.T @ for_factor
    for_kernel[:, pivots] += whitener_pullback(inverse, factor.T, for_factor.T)
    for_lengths = gibbs.pullback(for_kernel * kernel, rows.points, at.lengths(rows.stretch), pivots)
    for_noise = 0.5 * (misfit + len(basis) - np.trace(covariance) - count)
    scalars = excess[:rank].sum() - lost, excess[rank:-1].sum(), for_noise, np.vdot(for_lengths, rows.stretch)
    return value, np.hstack([scalars, for_lengths.sum(1)])


def tune(rows: Rows, start: Hyperparameters, prior: Hyperparameters, spread: Hyperparameters) -> Hyperparameters:
    """The most probable hyperparameters under independent normal priors."""
    mean, sd, losses = np.hstack(prior), np.hstack(spread), [np.inf]

    lowest = Hyperparameters.of(mean - 4 * sd)
    # Below the least noise, the lengths shrink to chase rounding errors, and the fit collapses between rows.
    floor = np.hstack(lowest._replace(noise=max(lowest.noise, np.log(LEAST_NOISE / np.median(rows.noise)))))

    def within_limits(vector: Floats) -> Floats:
        """Given these as bounds, L-BFGS-B would first leap to short lengths, which need the most pivots."""
        return vector.clip(floor, mean + 4 * sd)

    def loss(vector: Floats) -> tuple[float, Floats]:
        checkpoint()
        value, gradient = bound(rows, Hyperparameters.of(allowed := within_limits(vector)))
        return 0.5 * (((vector - mean) / sd) ** 2).sum() - value, (vector - mean) / sd**2 - gradient * (
            vector == allowed
        )

    def stop_when_flat(intermediate_result: dict) -> None:
        losses.append(intermediate_result["fun"])
        if len(losses) > 3 and losses[-3] - losses[-1] < TOLERANCE:
            raise StopIteration

    options = {"maxiter": MOST_STEPS, "maxls": 6}
    result = minimize(loss, np.hstack(start), jac=True, method="L-BFGS-B", callback=stop_when_flat, options=options)
    return Hyperparameters.of(within_limits(result.x))
