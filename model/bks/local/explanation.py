"""The local model at one query, iteration by iteration, in the data's own units."""

from dataclasses import dataclass, field

import numpy as np

from model.arrays import Floats
from model.bks.local import em, published
from model.bks.local.em import MAX_WIDTH, Prior, Trace
from model.bks.local.starts import Engine, shape
from model.bks.sample import Sample


@dataclass(eq=False)
class LocalModel:
    """A kernel and a line around one query, with d inputs and N training rows. All is in the data's own units."""

    query: Floats  # (d,)
    r: int  # half the kernel's power
    width: Floats  # (d,): how far away the kernel falls to one half, along each input
    level: float  # the local line at the query
    slope: Floats  # (d,)
    weights: Floats = field(repr=False)  # (N,): the probability that each training row belongs to the line, by (9)

    def kernel(self, X: Floats) -> Floats:
        """(n,): the prior probability that rows at (n, d) inputs belong to the local model."""
        by_input = 1 / (1 + ((X - self.query) / self.width) ** (2 * self.r))
        return by_input.prod(1)


class Explanation(LocalModel):
    """What `BKSRegressor.explain` returns: the local model at which the EM ended, with the fields of `LocalModel`.

    `steps` has the local model after each of its iterations.
    """

    def __init__(self, sample: Sample, prior: Prior, query: Floats, engine: Engine) -> None:
        self._sample = sample
        self._prior = prior
        self._is_published = engine is published.shape_kernels
        centre = sample.units.points(query[None])
        _, starts = shape(sample, prior, centre, engine)
        room = max(em.MAX_ITERATIONS, published.ITERATIONS)
        trace = Trace.empty(room, *sample.inputs.shape)
        variance = engine(sample.data, starts, prior, trace).line_noise[0]
        count = trace.length[0]
        h = trace.h[:count]
        lines = trace.line[:count]
        weights = trace.weights[:count]
        widths = sample.units.widths(h, prior.r)
        levels = sample.units.targets(lines[:, 0])
        slopes = sample.units.slopes(lines[:, 1:])
        memberships = sample.for_given_rows(weights / sample.weights)
        self.steps = [
            LocalModel(query, prior.r, width=widths[i], level=levels[i], slope=slopes[i], weights=memberships[i])
            for i in range(count)
        ]
        super().__init__(**vars(self.steps[-1]))

        offsets = sample.inputs - centre.T
        columns = np.argsort(sample.units.columns)
        peak = prior.recipe.odds * np.sqrt(starts.noise[0] / variance)
        residuals = sample.y - lines[-1, 0] - lines[-1, 1:] @ offsets
        self._odds = em.odds_of(residuals, variance, peak)
        self._h = h[-1, columns]
        self._distances = offsets[columns] ** (2 * prior.r)
        self._q = 1 / (1 + self._h[:, None] * self._distances)

    def log_prior(self, widths: Floats, column: int = 0) -> Floats:
        """(n,): the prior log density of log(width) at (n,) `widths` along input `column`, up to a constant."""
        h = self._bandwidth(widths, column)
        return self._prior.a0 * np.log(h) - self._prior.b0 * h

    def log_posterior(self, widths: Floats, column: int = 0) -> Floats:
        """(n,): as `log_prior`, but after seeing the data.

        It is what our EM climbs, given the line, or else the published EM's Gamma (10).
        """
        h = self._bandwidth(widths, column)
        distances = self._distances[column]
        if self._is_published:
            rate = self._prior.b0 + (self._sample.weights * self._q[column]) @ distances
            return rate * (self._h[column] * np.log(h) - h)
        others = np.delete(self._q, column, axis=0).prod(0)
        kernels = (others / (1 + each * distances) for each in h)
        likelihoods = (kernel * self._odds + np.maximum(1 - kernel, 1e-12) for kernel in kernels)
        data = np.array([self._sample.weights @ np.log(each) for each in likelihoods])
        density = self.log_prior(widths, column) - self._prior.recipe.credit * np.log(h) + data
        widest = MAX_WIDTH * self._sample.units.x_scale[column] * (1 + 1e-9)
        return np.where(widths <= widest, density, -np.inf)

    def _bandwidth(self, widths: Floats, column: int) -> Floats:
        return (widths / self._sample.units.x_scale[column]) ** (-2.0 * self._prior.r)
