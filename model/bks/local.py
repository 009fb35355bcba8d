"""Local models at given queries, in the data's own units."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Floats, Ints
from model.bks.em import CREDIT, MAX_WIDTH, ODDS, Prior, Shapes, Starts, shape_kernels
from model.bks.sample import MAD_TO_SD, Sample

NOISE_NEIGHBOURS = 40


@dataclass(frozen=True, eq=False)
class LocalFits:
    """What kernel shaping learned at each of n queries with d inputs."""

    mean: Floats  # (n,) the prediction
    mean_std: Floats  # (n,) its standard error, which ignores bias
    noise_std: Floats  # (n,)
    width: Floats  # (n, d) the bandwidth h^(-1/2r): how far away the kernel falls to one half
    level: Floats  # (n,) the local line at the query
    slope: Floats  # (n, d) its slopes
    support: Floats  # (n,) the sum of the sample weights

    @property
    def std(self) -> Floats:
        """Of a new observation."""
        return np.hypot(self.mean_std, self.noise_std)


def fit_locally(sample: Sample, prior: Prior, noise: float, X: Floats) -> LocalFits:
    return _in_user_units(sample, prior, _shape(sample, prior, noise, sample.standardise(X))[0])


class Explanation:
    """The local model at one query: its kernel, the weight of each training row, and its bandwidths' odds."""

    def __init__(self, sample: Sample, prior: Prior, noise: float, query: Floats) -> None:
        self._sample, self._prior, self.query = sample, prior, query
        centre = sample.standardise(query[None])
        shapes, prior_noise = _shape(sample, prior, noise, centre)
        fits = _in_user_units(sample, prior, shapes)
        self.width, self.level, self.slope = fits.width[0], float(fits.level[0]), fits.slope[0]

        offsets, variance = sample.inputs - centre.T, shapes.line_noise[0]
        residuals = sample.y - shapes.line[0, 0] - shapes.line[0, 1:] @ offsets
        self._odds = ODDS * np.sqrt(prior_noise[0] / variance) * np.exp(np.maximum(-0.5 * residuals**2 / variance, -60))
        self._distances = np.ascontiguousarray(offsets[np.argsort(sample.columns)]) ** (2 * prior.r)
        self._q = 1 / (1 + self._bandwidth(self.width, sample.x_scale)[:, None] * self._distances)
        kernel = self._q.prod(0)
        self.weights: Floats = (kernel * self._odds / self._evidence(kernel))[np.argsort(sample.rows)]  # (9)

    def kernel(self, X: Floats) -> Floats:
        """The prior probability that rows at (n, d) inputs belong to the local model."""
        return (1 / (1 + ((X - self.query) / self.width) ** (2 * self._prior.r))).prod(1)

    def log_prior(self, widths: Floats, column: int = 0) -> Floats:
        """The prior log density of log(width) along one input, up to a constant."""
        h = self._bandwidth(widths, self._sample.x_scale[column])
        return self._prior.a0 * np.log(h) - self._prior.b0 * h

    def log_posterior(self, widths: Floats, column: int = 0) -> Floats:
        """Likewise after seeing the data, given the local line. This is what the EM climbs."""
        h = self._bandwidth(widths, self._sample.x_scale[column])
        others = np.delete(self._q, column, axis=0).prod(0)
        data = np.array([np.log(self._evidence(others / (1 + each * self._distances[column]))).sum() for each in h])
        density = self.log_prior(widths, column) - CREDIT * np.log(h) + data
        return np.where(widths <= MAX_WIDTH * self._sample.x_scale[column] * (1 + 1e-9), density, -np.inf)

    def _bandwidth(self, widths: Floats, scale: Floats) -> Floats:
        return (widths / scale) ** (-2.0 * self._prior.r)

    def _evidence(self, kernel: Floats) -> Floats:
        return kernel * self._odds + np.maximum(1 - kernel, 1e-12)


def _shape(sample: Sample, prior: Prior, noise: float, queries: Floats) -> tuple[Shapes, Floats]:
    """The EM's results, and the prior noise variance at each query."""
    distances, neighbours = sample.tree.query(queries, min(len(sample.y), NOISE_NEIGHBOURS))
    prior_noise = noise**2 * sample.noise_variance(neighbours)
    breadth = min(len(sample.inputs), 2)  # two or more inputs need twice the neighbours

    def run(chosen: Ints, n_for_level: int, n_for_width: int) -> Shapes:
        near = sample.y[neighbours[chosen, :n_for_level]]
        level = np.median(near, axis=1)
        spread = (MAD_TO_SD * np.median(abs(near - level[:, None]), axis=1)) ** 2
        width = np.maximum(distances[chosen, :n_for_width][:, -1] / np.sqrt(breadth), 1e-3)
        starts = Starts(queries[chosen], prior_noise[chosen], width, level, spread)
        return shape_kernels(sample.inputs, sample.y, starts, prior)

    # Start narrow: a wide kernel would reject a peak as outliers.
    shapes = run(np.arange(len(queries)), 1 + 2 * breadth, 6 * breadth)
    # A model that rests on a handful of rows may have locked on to outliers: try those again, wider.
    doubtful = np.flatnonzero(shapes.support < 3 * (1 + breadth))
    if len(doubtful):
        again = run(doubtful, 5 + 2 * breadth, 8 * breadth)
        better = again.support > shapes.support[doubtful] + 1e-6
        for first, second in zip(shapes, again, strict=True):
            first[doubtful[better]] = second[better]
    return shapes, prior_noise


def _in_user_units(sample: Sample, prior: Prior, shapes: Shapes) -> LocalFits:
    columns, scale = np.argsort(sample.columns), sample.y_scale
    return LocalFits(
        mean=sample.y_centre + scale * shapes.mean,
        mean_std=scale * np.sqrt(shapes.mean_variance),
        noise_std=scale * np.sqrt(shapes.noise),
        width=shapes.h[:, columns] ** (-0.5 / prior.r) * sample.x_scale,
        level=sample.y_centre + scale * shapes.line[:, 0],
        slope=scale * shapes.line[:, 1:][:, columns] / sample.x_scale,
        support=shapes.support,
    )
