"""A trained non-stationary Gaussian process, in a Sample's coordinates. Points are (d, n)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.bks.gp import gibbs
from model.bks.gp.fields import Field
from model.bks.gp.tuning import Hyperparameters
from model.pausing import checkpoint
from model.threads import single_threaded_blas

CHUNK = 4096  # points at a time, which bounds the memory
NUDGE = 1e-3  # the step of a finite difference, as a share of a length scale


class Basis(NamedTuple):
    """The functions whose weights have a standard normal prior."""

    log_widths: Field  # of the local kernels
    typical: Floats  # (d, 1): their mean over the training rows
    tuned: Hyperparameters
    pivots: Floats  # (d, m)
    pivot_lengths: Floats  # (d, m)
    whitener: Floats  # (m, m): Φ = whitener @ the kernel between the pivots and the points

    def stretch(self, points: Floats) -> Floats:
        """(d, n): how much wider than is typical the local kernels are, as a logarithm."""
        return self.log_widths(points) - self.typical

    def chunks(self, points: Floats, stretch: Floats) -> Iterator[tuple[slice, Floats]]:
        """For a few thousand points at a time: their slice, and the (m + d + 1, points) values of the functions."""
        lengths = self.tuned.lengths(stretch)
        for first in range(0, points.shape[1], CHUNK):
            checkpoint()
            chunk = slice(first, first + CHUNK)
            kernel = gibbs.covariance(
                self.pivots, self.pivot_lengths, points[:, chunk].copy(), lengths[:, chunk].copy()
            )
            values = np.empty((len(kernel) + len(points) + 1, kernel.shape[1]))
            np.matmul(self.whitener, kernel, out=values[: len(kernel)])
            yield chunk, self.tuned.complete_basis(values, points[:, chunk])


class Process(NamedTuple):
    """The posterior over the weights of the basis functions, with the noise."""

    basis: Basis
    weights: Floats
    root: Floats  # the weights' covariance is rootᵀ root
    noise: Field
    caution: float  # a factor on the variances
    trust: Floats  # (N,): the weight that each training row had
    misses: Floats  # (N,): how many SDs each lies from what the other rows predict

    @single_threaded_blas()
    def predict(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean, its variance, and the noise's variance, each (n,)."""
        mean, variance, beyond = moments(self.basis, self.weights, self.root, points, self.basis.stretch(points))
        noise = np.exp(self.basis.tuned.noise) * self.noise(points)[0]
        return mean, self.caution * (variance + beyond), self.caution * noise

    @single_threaded_blas()
    def slopes(self, points: Floats) -> Floats:
        """The mean's gradient, (d, n), by central differences."""
        steps = NUDGE * self.basis.tuned.lengths(self.basis.stretch(points))
        shifts = np.eye(len(points))[:, :, None] * steps  # (input, the input that moves, point)
        moved = (points[:, None, None] + np.stack([shifts, -shifts], 1)).reshape(len(points), -1)
        means = [self.weights @ values for _, values in self.basis.chunks(moved, self.basis.stretch(moved))]
        ahead, behind = np.hstack(means).reshape(2, *points.shape)
        return (ahead - behind) / (2 * steps)


def moments(basis: Basis, weights: Floats, root: Floats, points: Floats, stretch: Floats) -> Floats:
    """(3, n): the mean, its variance, and the part of the prior variance that the basis cannot express."""
    parts = []
    for _, values in basis.chunks(points, stretch):
        spread = root @ values
        curved = values[: len(basis.whitener)]
        beyond = np.maximum(np.exp(2 * basis.tuned.amplitude) - np.einsum("ij,ij->j", curved, curved), 0)
        mean = weights @ values
        variance = np.einsum("ij,ij->j", spread, spread)
        parts.append([mean, variance, beyond])
    return np.hstack(parts)
