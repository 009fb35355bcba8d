"""A Gaussian process whose length scales, outliers and noise come from kernel shaping. In a Sample's coordinates."""

from collections.abc import Iterator

import numpy as np

from model.arrays import Floats
from model.bks import gibbs
from model.bks.em import Prior
from model.bks.fields import Field
from model.bks.noise import noise_field
from model.bks.sample import Sample
from model.bks.survey import survey, trust
from model.bks.tuning import Hyperparameters, Rows, tune
from model.kernels import whitener
from model.threads import single_threaded_blas

TUNING_ROWS, CHUNK = 2000, 4096
PRIOR = Hyperparameters(amplitude=0.0, trend=-1.5, noise=0.0, power=0.0, scales=np.zeros(1))
SPREAD = Hyperparameters(amplitude=1.5, trend=1.0, noise=2.0, power=0.6, scales=np.full(1, 2.0))
LONGEST_START = 2.0  # a climb from longer scales can settle on a straight line, and miss a gentle curve
PILOTS_PER_LENGTH = 3.0
CAUTION = 2.0  # each hyperparameter is an estimate, which widens the variances by so many parts in the rows
NUDGE = 1e-3  # of a length scale


def shaped_process(sample: Sample, prior: Prior) -> "Process":
    found = survey(sample, prior)
    first = Process(sample, found.log_widths, found.noise, found.trust)
    if not sample.beats_pilot(first.left_out):  # the local models may have taken a fast ripple for noise
        other = Process(sample, _pilot_widths(sample), found.noise, found.trust)
        gains = abs(first.left_out) - abs(other.left_out)
        if gains.sum() > 2.5 * np.linalg.norm(gains):  # by more than chance
            first = other
    # The GP's own residuals tell more about outliers and noise than the local models' did.
    trusted = trust(first.misses)
    noise = noise_field(found.noise.centres, found.cells, first.noise_estimates, trusted)
    return Process(sample, first.log_widths, noise, trusted, first.tuned._replace(noise=0.0))


def stationary_process(sample: Sample) -> "Process":
    noise = Field.constant(len(sample.inputs), np.full(1, sample.typical_noise))
    return Process(sample, _pilot_widths(sample), noise, np.ones(len(sample.y)))


def _pilot_widths(sample: Sample) -> Field:
    return Field.constant(len(sample.inputs), np.full(len(sample.inputs), np.log(PILOTS_PER_LENGTH * sample.pilot)))


class Process:
    """Tuned on the rows, pooled if there are many, and conditioned on all of them."""

    @single_threaded_blas()
    def __init__(
        self, sample: Sample, log_widths: Field, noise: Field, trust: Floats, start: Hyperparameters | None = None
    ) -> None:
        self.log_widths, self._noise, self.trust = log_widths, noise, trust
        at_rows = log_widths(sample.inputs)
        self._typical = at_rows.mean(1, keepdims=True)
        rows = Rows(sample.inputs, at_rows - self._typical, sample.y, noise(sample.inputs)[0], trust)
        self._tune(rows, start)
        self._condition(rows)
        self._leave_each_out(rows)
        self.misses = sample.misses(self.left_out, self._spread)
        self._caution = 1 + CAUTION * np.hstack(self.tuned).size / len(trust)

    @single_threaded_blas()
    def predict(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """At (d, n) points: the mean, its variance, and the noise's variance."""
        mean, variance, beyond = np.hstack([self._posterior(basis) for _, basis in self._bases(points)])
        noise = np.exp(self.tuned.noise) * self._noise(points)[0]
        return mean, self._caution * (variance + beyond), self._caution * noise

    @single_threaded_blas()
    def slopes(self, points: Floats) -> Floats:
        """The mean's gradient, (d, n), by central differences."""
        steps = NUDGE * self.tuned.lengths(self.log_widths(points) - self._typical)
        shifts = np.eye(len(points))[:, :, None] * steps  # (input, the input that moves, point)
        bases = self._bases((points[:, None, None] + np.stack([shifts, -shifts], 1)).reshape(len(points), -1))
        ahead, behind = np.hstack([self._weights @ basis for _, basis in bases]).reshape(2, *points.shape)
        return (ahead - behind) / (2 * steps)

    def _tune(self, rows: Rows, start: Hyperparameters | None) -> None:
        prior = PRIOR._replace(scales=np.minimum(self._typical[:, 0], np.log(LONGEST_START)))
        spread = SPREAD._replace(scales=SPREAD.scales.repeat(len(rows.points)))
        some = rows if len(rows.y) <= TUNING_ROWS else rows.pooled(TUNING_ROWS)
        self.tuned = tune(some, start or prior._replace(power=0.5), prior, spread)
        pivots, _, _, self._whitener = some.factorised(self.tuned)
        self._pivots = some.take(pivots)
        if some is not rows:  # pooling adds errors that single rows do not have
            self.tuned = self.tuned._replace(noise=0.0)

    def _condition(self, rows: Rows) -> None:
        gram, moment, precision = np.zeros(()), np.zeros(()), rows.precisions(self.tuned)
        for chunk, basis in self._bases(rows.points, rows.stretch):
            weighted = basis * precision[chunk]
            gram, moment = gram + weighted @ basis.T, moment + weighted @ rows.y[chunk]
        self._root = whitener(gram, 1.0)
        self._weights = self._root @ moment @ self._root

    def _leave_each_out(self, rows: Rows) -> None:
        """Each row's residual had it been left out, that residual's variance, and what it says of the noise."""
        mean, variance, _ = np.hstack([self._posterior(basis) for _, basis in self._bases(rows.points, rows.stretch)])
        kept, noise = (
            np.maximum(1 - rows.precisions(self.tuned) * variance, 1e-9),
            np.exp(self.tuned.noise) * rows.noise,
        )
        self.left_out, self._spread = (rows.y - mean) / kept, noise + variance / kept
        self.noise_estimates = noise * self.left_out**2 / self._spread

    def _bases(self, points: Floats, stretch: Floats | None = None) -> Iterator[tuple[slice, Floats]]:
        """In chunks, which bounds the memory."""
        stretch = self.log_widths(points) - self._typical if stretch is None else stretch
        lengths, pivots = self.tuned.lengths(stretch), (self._pivots.points, self.tuned.lengths(self._pivots.stretch))
        for first in range(0, points.shape[1], CHUNK):
            chunk = slice(first, first + CHUNK)
            kernel = gibbs.covariance(*pivots, points[:, chunk].copy(), lengths[:, chunk].copy())
            yield chunk, self.tuned.basis(self._whitener @ kernel, points[:, chunk])

    def _posterior(self, basis: Floats) -> Floats:
        """The mean, its variance, and the part of the prior variance that is beyond the basis."""
        spread, curved = self._root @ basis, basis[: len(self._whitener)]
        beyond = np.maximum(np.exp(2 * self.tuned.amplitude) - np.einsum("ij,ij->j", curved, curved), 0)
        return np.array([self._weights @ basis, np.einsum("ij,ij->j", spread, spread), beyond])
