"""A Gaussian process whose length scales, outliers and noise come from kernel shaping. In a Sample's coordinates."""

from collections.abc import Iterator

import numpy as np

from model.arrays import Floats
from model.bks import gibbs
from model.bks.fields import Field
from model.bks.noise import noise_field
from model.bks.sample import Sample
from model.bks.survey import Survey, trust
from model.bks.tuning import Hyperparameters, Rows, tune
from model.kernels import whitener
from model.threads import single_threaded_blas

TUNING_ROWS, CHUNK = 2000, 4096
PRIOR = Hyperparameters(amplitude=0.0, trend=-1.5, noise=0.0, power=0.0, scales=np.zeros(1))
SPREAD = Hyperparameters(amplitude=1.5, trend=1.0, noise=2.0, power=0.6, scales=np.full(1, 2.0))
LARGEST_MISS = 3.0  # in SDs: a larger one adds no more to the noise
NUDGE = 1e-3  # of a length scale


class Process:
    """Without a survey it is an ordinary stationary GP."""

    @single_threaded_blas()
    def __init__(self, sample: Sample, survey: Survey | None = None) -> None:
        self._sample, n_inputs = sample, len(sample.inputs)
        self._log_widths = (
            survey.log_widths if survey else Field.constant(n_inputs, np.full(n_inputs, np.log(3 * sample.pilot)))
        )
        self._noise = survey.noise if survey else Field.constant(n_inputs, np.full(1, sample.typical_noise))
        self.trust = survey.trust if survey else np.ones(len(sample.y))
        log_widths = self._log_widths(sample.inputs)
        self._typical = log_widths.mean(1, keepdims=True)
        self._stretch, self._prior = log_widths - self._typical, PRIOR._replace(scales=self._typical[:, 0])
        self.tuned = self._prior._replace(power=0.5)
        squares = self._learn()
        if survey:  # the GP's own residuals tell more about outliers and noise than the local models' did
            self.trust = trust(self.misses)
            self._noise = noise_field(survey.noise.centres, survey.cells, squares, self.trust)
            self.tuned = self.tuned._replace(noise=0.0)
            self._learn()

    @single_threaded_blas()
    def predict(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """At (d, n) points: the mean, its variance, and the noise's variance."""
        mean, variance = np.hstack([self._posterior(basis) for _, basis in self._bases(points)])
        return mean, variance, np.exp(self.tuned.noise) * self._noise(points)[0]

    @single_threaded_blas()
    def slopes(self, points: Floats) -> Floats:
        """The mean's gradient, (d, n), by central differences."""
        steps = NUDGE * self.tuned.lengths(self._log_widths(points) - self._typical)
        shifts = np.eye(len(points))[:, :, None] * steps  # (input, the input that moves, point)
        bases = self._bases((points[:, None, None] + np.stack([shifts, -shifts], 1)).reshape(len(points), -1))
        ahead, behind = np.hstack([self._weights @ basis for _, basis in bases]).reshape(2, *points.shape)
        return (ahead - behind) / (2 * steps)

    def _learn(self) -> Floats:
        """Tune, on pooled rows if there are many, and condition on all. Returns each row's estimate of the noise."""
        sample, noise = self._sample, self._noise(self._sample.inputs)[0]
        rows = Rows(sample.inputs, self._stretch, sample.y, noise, self.trust)
        some = rows if len(noise) <= TUNING_ROWS else rows.pooled(TUNING_ROWS)
        self.tuned = tune(some, self.tuned, self._prior, SPREAD._replace(scales=SPREAD.scales.repeat(len(rows.points))))
        pivots, _, _, self._whitener = some.factorised(self.tuned)
        if some is not rows:  # pooling adds errors that single rows do not have
            self.tuned = self.tuned._replace(noise=0.0)
        self._pivots, precision = some.take(pivots), rows.precisions(self.tuned)
        gram, moment = np.zeros(()), np.zeros(())
        for chunk, basis in self._bases(rows.points, rows.stretch):
            weighted = basis * precision[chunk]
            gram, moment = gram + weighted @ basis.T, moment + weighted @ rows.y[chunk]
        self._root = whitener(gram, 1.0)
        self._weights = self._root @ moment @ self._root

        mean, variance = np.hstack(
            [self._posterior(basis, False) for _, basis in self._bases(rows.points, rows.stretch)]
        )
        kept, noise = np.maximum(1 - precision * variance, 1e-9), np.exp(self.tuned.noise) * noise
        left_out, spread = (rows.y - mean) / kept, noise + variance / kept  # as if each row had been left out
        self.misses = sample.misses(left_out, spread)
        return noise * np.minimum(left_out**2 / spread, LARGEST_MISS**2 + sample.quantum**2 / spread)

    def _bases(self, points: Floats, stretch: Floats | None = None) -> Iterator[tuple[slice, Floats]]:
        """In chunks, which bounds the memory."""
        stretch = self._log_widths(points) - self._typical if stretch is None else stretch
        lengths, pivots = self.tuned.lengths(stretch), (self._pivots.points, self.tuned.lengths(self._pivots.stretch))
        for first in range(0, points.shape[1], CHUNK):
            chunk = slice(first, first + CHUNK)
            kernel = gibbs.covariance(*pivots, points[:, chunk].copy(), lengths[:, chunk].copy())
            yield chunk, self.tuned.basis(self._whitener @ kernel, points[:, chunk])

    def _posterior(self, basis: Floats, whole: bool = True) -> Floats:
        """The mean and its variance. The `whole` variance includes what the basis leaves out of the prior."""
        spread, curved = self._root @ basis, basis[: len(self._whitener)]
        beyond = np.maximum(np.exp(2 * self.tuned.amplitude) - np.einsum("ij,ij->j", curved, curved), 0)
        return np.array([self._weights @ basis, np.einsum("ij,ij->j", spread, spread) + whole * beyond])
