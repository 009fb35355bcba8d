"""The fitted model of one target. It never changes, so threads and copies of a regressor can share it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from model.arrays import Floats
from model.bks.gp.process import Process
from model.bks.gp.survey import trust
from model.bks.gp.tail import Tail, shaped_tail
from model.bks.gp.training import shaped_process
from model.bks.local import em, published
from model.bks.local.em import Prior, Shapes
from model.bks.local.explanation import Explanation
from model.bks.local.starts import shape
from model.bks.preparation import Preparation, usual_prior
from model.bks.sample import Sample

ENGINES = {"gp": em.shape_kernels, "local": em.shape_kernels, "published": published.shape_kernels}
NO_OUTLIERS = 1e300  # as the read-out's odds, these give every row its full weight
TAIL_WIDTH = 5.0  # in pilot widths. Under the heavy noise of a tail the EM's kernel grows global, so it is capped.


@dataclass(frozen=True, eq=False)
class LocalFits:
    """What was learned at each of n queries with d inputs. With k targets, each array has a second axis for them."""

    mean: Floats  # (n,) the prediction
    mean_std: Floats  # (n,) its uncertainty
    noise_std: Floats  # (n,)
    slope: Floats  # (n, d) its slopes
    width: Floats  # (n, d) the bandwidth h^(-1/2r): how far away the kernel falls to one half
    level: Floats  # (n,) the EM's local line at the query
    support: Floats  # (n,) the sum of that line's sample weights
    low: Floats  # (n,) the limits of the band for a new observation, as from `predict_interval`
    high: Floats  # (n,)

    @property
    def std(self) -> Floats:
        """(n,): the SD of a new observation, from both the prediction's uncertainty and the noise."""
        return np.hypot(self.mean_std, self.noise_std)


class Moments(NamedTuple):
    """The prediction, its SD and the noise's SD, each (n,) and in the data's own units."""

    mean: Floats
    mean_std: Floats
    noise_std: Floats

    @property
    def std(self) -> Floats:
        """(n,): the SD of a new observation."""
        return np.hypot(self.mean_std, self.noise_std)


@dataclass(frozen=True, eq=False)
class Target:
    """One column of y, fitted. Its methods take (n, d) inputs, and answer in the data's own units."""

    prepared: Preparation
    prior: Prior
    method: str
    process: Process | None  # for "gp"
    tail: Tail | None  # for a skewed target

    @classmethod
    def fitted(cls, prepared: Preparation, prior: Prior, method: str) -> Self:
        """Train the GP, if `method` is "gp". The other methods fit nothing until they have a query."""
        if method != "gp":
            if prepared.tail is None:  # the scores of the rows come from this survey
                prepared = prepared._replace(usual_survey=prepared.survey(usual_prior(prepared.sample)))
            return cls(prepared, prior, method, process=None, tail=prepared.tail)
        found = prepared.survey(prior)
        if prepared.tail is None:
            return cls(prepared, prior, method, process=shaped_process(prepared.sample, found), tail=None)
        tail = shaped_tail(prepared.sample, prepared.tail, found.log_widths, prepared.is_nonnegative)
        return cls(prepared, prior, method, process=tail.process, tail=tail)

    @property
    def sample(self) -> Sample:
        """The training rows, in unit-free coordinates."""
        return self.prepared.sample

    def moments(self, X: Floats, shapes: Shapes | None = None) -> Moments:
        """The prediction and its SDs. `shapes` are the local models at X, if they are at hand."""
        units = self.sample.units
        points = units.points(X).T
        if self.process is None:
            shapes = shapes or self._shapes(X)
            levels = shapes.mean
            variance = shapes.mean_variance
            noise = shapes.noise
        elif self.tail is None:
            levels, variance, noise = self.process.predict(points)
        else:
            levels, variance = self.tail.predict(points)
        if self.tail is not None:
            noise = self.tail.noise(points, levels)
        mean = np.maximum(units.targets(levels), self._floor)
        return Moments(mean, units.y_scale * np.sqrt(variance), units.y_scale * np.sqrt(noise))

    def band(self, at: Moments, coverage: float) -> Floats:
        """(n, 2): the lower and the upper limits."""
        if self.tail is not None:
            limits = self.tail.band.limits(at.mean, at.std, coverage)
        else:
            reach = ndtri(0.5 + coverage / 2) * at.std
            limits = at.mean - reach, at.mean + reach
        return np.maximum(np.column_stack(limits), self._floor)

    def slopes(self, X: Floats, shapes: Shapes | None = None) -> Floats:
        """(n, d): the prediction's gradient. `shapes` are the local models at X, if they are at hand."""
        units = self.sample.units
        if self.process is not None:
            slopes = (self.tail or self.process).slopes(units.points(X).T).T
        else:
            shapes = shapes or self._shapes(X)
            slopes = shapes.slope
        if self.prepared.is_nonnegative:  # the mean is flat where it is held at 0
            slopes = np.where(self.moments(X, shapes).mean[:, None] > 0, slopes, 0.0)
        return units.slopes(slopes)

    def local_fits(self, X: Floats, coverage: float) -> LocalFits:
        """All that is known at X, from one run of the EM at each row."""
        shapes = self._shapes(X)
        moments = self.moments(X, shapes)
        low, high = self.band(moments, coverage).T
        return LocalFits(
            mean=moments.mean,
            mean_std=moments.mean_std,
            noise_std=moments.noise_std,
            slope=self.slopes(X, shapes),
            width=self.sample.units.widths(shapes.h, self.prior.r),
            level=self.sample.units.targets(shapes.line[:, 0]),
            support=shapes.support,
            low=low,
            high=high,
        )

    def explain(self, query: Floats) -> Explanation:
        """The EM's iterations at one (d,) query."""
        return Explanation(self.sample, self.prior, query, ENGINES[self.method])

    def outlier_scores(self) -> Floats:
        """(N,): how many SDs each given row lies from what is expected of it."""
        scores = self.sample.for_given_rows(self._misses())
        dropped = self.prepared.dropped
        if len(dropped.numbers):
            expected = self.moments(dropped.rows.X)
            scores[dropped.numbers] = abs(dropped.rows.y - expected.mean) / expected.std
        return scores

    def trust(self) -> Floats:
        """(N,): the probability that each given row is no outlier."""
        if self.tail is None:
            return trust(self.outlier_scores())
        trusted = np.ones(len(self.sample.places))
        trusted[self.prepared.dropped.numbers] = 0.0
        return trusted

    @property
    def _floor(self) -> float:
        return 0.0 if self.prepared.is_nonnegative else -np.inf

    def _misses(self) -> Floats:
        process = self.process if self.tail is None else self.tail.process
        if process is not None:
            return process.misses
        found = self.prepared.survey(usual_prior(self.sample))
        return self.sample.misses(found.residuals, found.variances)

    def _shapes(self, X: Floats) -> Shapes:
        prior = self.prior
        if self.tail is not None:
            expected_width = (prior.b0 / prior.a0) ** (0.5 / prior.r)
            widest = max(TAIL_WIDTH * self.sample.pilot, expected_width)
            recipe = prior.recipe._replace(readout_odds=NO_OUTLIERS, readout_passes=1, readout_width=widest)
            prior = prior._replace(recipe=recipe)
        shapes, _ = shape(self.sample, prior, self.sample.units.points(X), ENGINES[self.method])
        return shapes
