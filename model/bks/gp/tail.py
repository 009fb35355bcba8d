"""The GP for a skewed target. Every row counts, by a noise variance that is a power of the mean.

Such weighted least squares aims at the conditional mean, whatever the shape of the noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from model.arrays import Floats
from model.bks.band import Band, Forecasts
from model.bks.gp.fields import Field
from model.bks.gp.noise import noise_field
from model.bks.gp.process import Basis, Process
from model.bks.gp.survey import ANCHORS
from model.bks.gp.training import Trained, stationary_training, train
from model.bks.sample import LEAST_NOISE, Sample

POWERS = np.linspace(-1, 2, 31)  # to try. 0 is constant noise, 1 is that of counts, and 2 is proportional noise.
USUAL_POWER = 1.2  # the mean of the power's normal prior
POWER_SD = 0.8  # the SD of that prior
ROUNDS = 2  # of reweighting
LEAST_SHARE = 0.05  # of the mean. The link's tangent is taken no lower, since it is level at 0.
LIFT = 0.25  # of the mean height above the origin. With less, rows where the fit is low can take all the weight.


class Spread(NamedTuple):
    """How the noise variance grows with the mean, in a Sample's coordinates."""

    origin: float  # the most extreme y on the short side
    side: int  # of the tail: 1 for upwards, -1 for downwards
    lift: float  # added to every height, so that none is 0
    power: float

    def heights(self, mean: Floats) -> Floats:
        """How far each mean lies from the origin towards the tail, plus the lift."""
        return np.maximum(self.side * (mean - self.origin), 0) + self.lift

    def factors(self, mean: Floats) -> Floats:
        """What the noise variance is multiplied by, at each mean."""
        return self.heights(mean) ** self.power


class Link(NamedTuple):
    """From the GP's value f to the mean: centre + gain (f + bend f² / 2), which stays level below its lowest point.

    For a target that cannot be negative, that point is 0. The GP then models a square root, and so may vary more
    where the target is large.
    """

    centre: float = 0.0
    gain: float = 1.0
    bend: float = 0.0

    def mean(self, values: Floats) -> Floats:
        """The target's mean, at each of the GP's values."""
        values = np.maximum(values, -1 / self.bend) if self.bend else values
        return self.centre + self.gain * (values + self.bend * values**2 / 2)

    def slope(self, values: Floats) -> Floats:
        """The derivative of `mean`, at each of the GP's values."""
        return self.gain * np.maximum(1 + self.bend * values, 0)

    def variance(self, values: Floats, variances: Floats) -> Floats:
        """The variance of the mean, given the `variances` of the GP's values."""
        return self.slope(values) ** 2 * variances + (self.gain * self.bend * variances) ** 2 / 2


class Tail(NamedTuple):
    """What is known of a skewed target. The noise variance is that of the process, times the spread's factors."""

    process: Process
    link: Link
    spread: Spread
    band: Band

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and its variance, each (n,), at (d, n) points."""
        values, variances, _ = self.process.predict(points)
        return self.link.mean(values), self.link.variance(values, variances)

    def slopes(self, points: Floats) -> Floats:
        """(d, n): the mean's gradient."""
        values, _, _ = self.process.predict(points)
        return self.process.slopes(points) * self.link.slope(values)

    def noise(self, points: Floats, mean: Floats) -> Floats:
        """(n,): the noise variance at (d, n) points, where the target has this (n,) mean."""
        return self.process.caution * self.process.noise(points)[0] * self.spread.factors(mean)


class Round(NamedTuple):
    """What one round of training hands to the next."""

    trained: Trained
    link: Link

    def fitted(self, sample: Sample) -> Floats:
        """(N,): the mean at each training row."""
        values, _, _ = self.trained.process.predict(sample.inputs)
        return self.link.mean(values)


def stationary_tail(sample: Sample, side: int, is_nonnegative: bool) -> Tail:
    """The first fit to a target with a tail on `side`. It has one length scale for each input, and needs no prior.

    Each round weighs the rows by the noise that the round before it found.
    """
    last = Round(stationary_training(sample), Link())
    for _ in range(ROUNDS):
        process = last.trained.process
        spread, noise = _noise_model(sample, last, side)
        last = _retrained(sample, last.fitted(sample), process.basis, spread, noise, is_nonnegative)
    return _finished(sample, last, side)


def shaped_tail(sample: Sample, first: Tail, log_widths: Field, is_nonnegative: bool) -> Tail:
    """One more round, with length scales that follow the learned widths as far as the evidence favours that."""
    fitted, _ = first.predict(sample.inputs)
    basis = first.process.basis._replace(log_widths=log_widths)
    last = _retrained(sample, fitted, basis, first.spread, first.process.noise, is_nonnegative)
    return _finished(sample, last, first.spread.side)


def _retrained(
    sample: Sample, fitted: Floats, basis: Basis, spread: Spread, noise: Field, is_nonnegative: bool
) -> Round:
    """A step of iteratively reweighted least squares: the GP is fitted to y as seen through the link's tangent."""
    link = Link()
    values = fitted
    height = np.average(sample.y, weights=sample.weights) - sample.units.zero
    if is_nonnegative and height > 0:
        link = Link(centre=float(sample.units.zero + height), bend=float(0.5 / height))
        shares = np.maximum((fitted - sample.units.zero) / height, LEAST_SHARE)
        values = (np.sqrt(shares) - 1) / link.bend
    slopes = link.slope(values)
    y = values + (sample.y - link.mean(values)) / slopes
    start = basis.tuned._replace(noise=0.0, power=0.0)
    noise_factors = spread.factors(fitted) / slopes**2
    trained = train(sample, basis.log_widths, noise, np.ones(len(y)), start, noise_factors, y)
    return Round(trained, link)


def _noise_model(sample: Sample, last: Round, side: int) -> tuple[Spread, Field]:
    """The power of the mean that best explains the squared residuals, and what then still varies with the inputs."""
    weights = sample.weights
    expected = last.link.mean(last.trained.expected)
    origin = side * np.min(side * sample.y)
    lift = max(LIFT * abs(np.average(sample.y, weights=weights) - origin), LEAST_NOISE**0.5)
    spread = Spread(origin=float(origin), side=side, lift=float(lift), power=0.0)
    log_heights = np.log(spread.heights(expected))
    log_heights -= np.average(log_heights, weights=weights)
    squares = np.maximum((sample.y - expected) ** 2 * last.trained.noise_shares, LEAST_NOISE)

    scales = np.array([weights @ (squares * np.exp(-power * log_heights)) for power in POWERS])
    # A square from a heavy tail says less than one from a normal variable, whose relative variance is 2.
    relative = squares * np.exp(-POWERS[scales.argmin()] * log_heights) * weights.sum() / scales.min()
    worth = 2 / max(np.average((relative - 1) ** 2, weights=weights), 2)
    misfit = worth * weights.sum() * np.log(scales) + ((POWERS - USUAL_POWER) / POWER_SD) ** 2
    spread = spread._replace(power=float(POWERS[misfit.argmin()]))

    picks = np.linspace(0, len(squares) - 1, min(ANCHORS, len(squares))).astype(int)
    centres = np.unique(sample.inputs.T[picks], axis=0)
    _, cells = KDTree(centres).query(sample.inputs.T)
    remaining = squares / spread.factors(expected)
    return spread, noise_field(centres.T, cells, remaining, worth * weights)


def _finished(sample: Sample, last: Round, side: int) -> Tail:
    """The tail, from the last round of training: with its bias undone, its noise and its band."""
    spread, noise = _noise_model(sample, last, side)
    trained, link = last

    # Rows that fall short by chance lower the fit, and so gain weight. Stretching the fit undoes that bias.
    anchor = sample.units.zero if link.bend else spread.origin
    wanted = sample.weights @ (sample.y - anchor)
    reached = sample.weights @ (link.mean(trained.expected) - anchor)
    gain = float(np.clip(wanted / reached, 0.5, 2)) if reached else 1.0
    link = link._replace(centre=anchor + gain * (link.centre - anchor), gain=gain)

    mean = link.mean(trained.expected)
    process = trained.process
    variances = link.variance(trained.expected, process.caution * trained.uncertainty)
    variances += process.caution * noise(sample.inputs)[0] * spread.factors(mean)
    process = process._replace(noise=noise, misses=sample.misses(sample.y - mean, variances))
    units = sample.units
    forecasts = Forecasts(
        y=sample.given_y(), mean=units.targets(mean), std=units.y_scale * np.sqrt(variances), weights=sample.weights
    )
    return Tail(process, link, spread, Band.of(forecasts, is_nonnegative=bool(link.bend)))
