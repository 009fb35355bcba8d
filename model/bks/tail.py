"""The GP for a skewed target. Every row counts, by a noise variance that is a power of the mean.

Such weighted least squares aims at the conditional mean, whatever the shape of the noise.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from model.arrays import Floats
from model.bks.band import Band, Forecasts
from model.bks.fields import Field
from model.bks.noise import noise_field
from model.bks.process import Process
from model.bks.sample import LEAST_NOISE, Sample
from model.bks.survey import ANCHORS
from model.bks.training import Trained, stationary_training, train

POWERS = np.linspace(-1, 2.5, 36)  # to try. 0 is constant noise, 1 is that of counts, and 2 is proportional noise.
USUAL_POWER, POWER_SD = 1.2, 0.8
LIFT = 0.1  # of the mean height above the origin. Without it, rows where the fit is low would get all the weight.


class Spread(NamedTuple):
    """How the noise variance grows with the mean, in a Sample's coordinates."""

    origin: float  # the most extreme y on the short side
    side: int  # of the tail
    lift: float
    power: float

    def heights(self, mean: Floats) -> Floats:
        return np.maximum(self.side * (mean - self.origin), 0) + self.lift

    def factors(self, mean: Floats) -> Floats:
        return self.heights(mean) ** self.power


class Tail(NamedTuple):
    """What is known of a skewed target. The noise variance is that of the process, times the spread's factors."""

    process: Process
    spread: Spread
    band: Band

    def noise(self, points: Floats, mean: Floats) -> Floats:
        return self.process.caution * self.process.noise(points)[0] * self.spread.factors(mean)


def stationary_tail(sample: Sample, side: int, is_nonnegative: bool) -> Tail:
    """It depends on no prior. Each round weighs the rows by the noise that the round before it found."""
    trained = stationary_training(sample)
    for _ in range(2):
        spread, noise = _noise_model(sample, trained, side)
        trained = _retrained(sample, trained.process, trained.process.basis.log_widths, spread, noise)
    return _finished(sample, trained, side, is_nonnegative)


def shaped_tail(sample: Sample, first: Tail, log_widths: Field, is_nonnegative: bool) -> Tail:
    """The same once more, with length scales that follow the learned widths as far as the evidence favours that."""
    trained = _retrained(sample, first.process, log_widths, first.spread, first.process.noise)
    return _finished(sample, trained, first.spread.side, is_nonnegative)


def _retrained(sample: Sample, before: Process, log_widths: Field, spread: Spread, noise: Field) -> Trained:
    factors = spread.factors(before.predict(sample.inputs)[0])
    start = before.basis.tuned._replace(noise=0.0, power=0.0)
    return train(sample, log_widths, noise, np.ones(len(sample.y)), start, factors)


def _noise_model(sample: Sample, trained: Trained, side: int) -> tuple[Spread, Field]:
    """The power of the mean that best explains the squared residuals, and what then still varies with the inputs."""
    weights = sample.weights
    origin = side * np.min(side * sample.y)
    lift = max(LIFT * abs(np.average(sample.y, weights=weights) - origin), LEAST_NOISE**0.5)
    spread = Spread(float(origin), side, float(lift), 0.0)
    log_heights = np.log(spread.heights(sample.y - trained.left_out))
    log_heights -= np.average(log_heights, weights=weights)
    squares = np.maximum(trained.noise_estimates, LEAST_NOISE)

    scales = np.array([weights @ (squares * np.exp(-power * log_heights)) for power in POWERS])
    # A square from a heavy tail says less than one from a normal variable, whose relative variance is 2.
    relative = squares * np.exp(-POWERS[scales.argmin()] * log_heights) * len(squares) / scales.min()
    worth = 2 / max(np.average((relative - 1) ** 2, weights=weights), 2)
    misfit = worth * len(squares) * np.log(scales) + ((POWERS - USUAL_POWER) / POWER_SD) ** 2
    spread = spread._replace(power=float(POWERS[misfit.argmin()]))

    picks = np.linspace(0, len(squares) - 1, min(ANCHORS, len(squares))).astype(int)
    centres = np.unique(sample.inputs.T[picks], axis=0)
    cells = KDTree(centres).query(sample.inputs.T)[1]
    remaining = squares / spread.factors(sample.y - trained.left_out)
    return spread, noise_field(centres.T, cells, remaining, worth * weights)


def _finished(sample: Sample, trained: Trained, side: int, is_nonnegative: bool) -> Tail:
    spread, noise = _noise_model(sample, trained, side)
    process = trained.process
    floor = sample.units.zero if is_nonnegative else -np.inf

    # Rows that fall short by chance lower the fit, and so gain weight. Stretching from the origin undoes that bias.
    fitted = np.maximum(process.predict(sample.inputs)[0], floor)
    wanted, reached = (side * sample.weights @ (each - spread.origin) for each in (sample.y, fitted))
    gain = float(np.clip(wanted / reached, 0.5, 2)) if reached > 0 else 1.0
    shift = (1 - gain) * spread.origin
    weights = gain * process.weights
    weights[-1] += shift  # the last basis function is 1

    mean = np.maximum(gain * (sample.y - trained.left_out) + shift, floor)
    std = np.sqrt(process.caution * (trained.uncertainty + noise(sample.inputs)[0] * spread.factors(mean)))
    basis = process.basis._replace(tuned=process.basis.tuned._replace(noise=0.0))
    process = process._replace(basis=basis, weights=weights, noise=noise, misses=sample.misses(sample.y - mean, std**2))
    forecasts = Forecasts(sample.given_y(), sample.units.targets(mean), sample.units.y_scale * std, sample.weights)
    return Tail(process, spread, Band.of(forecasts, is_nonnegative))
