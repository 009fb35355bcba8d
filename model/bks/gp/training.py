"""Trains the GP, with length scales, outliers and noise from kernel shaping."""

from typing import NamedTuple

import numpy as np

from model.arrays import Floats
from model.bks.gp.fields import Field
from model.bks.gp.noise import noise_field
from model.bks.gp.process import Basis, Process, moments
from model.bks.gp.survey import Survey, trust
from model.bks.gp.tuning import Hyperparameters, Room, Rows, tune
from model.bks.sample import Sample
from model.kernels import whitener
from model.threads import single_threaded_blas

TUNING_ROWS = 2000  # more are pooled for tuning, but the GP is conditioned on them all
# The means and the SDs of the hyperparameters' normal priors.
PRIOR = Hyperparameters(amplitude=0.0, trend=-1.5, noise=0.0, power=0.0, scales=np.zeros(1))
SPREAD = Hyperparameters(amplitude=1.5, trend=1.0, noise=2.0, power=0.6, scales=np.full(1, 2.0))
LONGEST_START = 2.0  # a climb from longer scales can settle on a straight line, and miss a gentle curve
PILOTS_PER_LENGTH = 3.0  # a stationary GP's first length scale, in pilot widths
CAUTION = 2.0  # each hyperparameter is only an estimate, so it widens the variances by the share CAUTION / N


class Trained(NamedTuple):
    """A GP, and how it predicts each of its N rows from the others."""

    process: Process
    left_out: Floats  # each row's residual, had it been left out
    expected: Floats  # the mean at each row, had it been left out
    uncertainty: Floats  # the variance of that mean
    noise_shares: Floats  # the share of the residual's variance that is noise


def shaped_process(sample: Sample, found: Survey) -> Process:
    """The GP for a target whose bulk is symmetric. Its outliers are set aside."""
    trusted = trust(sample.misses(found.residuals, found.variances))
    first = train(sample, found.log_widths, found.noise, trusted)
    if not sample.beats_pilot(first.left_out):  # the local models may have taken a fast ripple for noise
        other = train(sample, pilot_widths(sample), found.noise, trusted)
        gains = sample.weights * (abs(first.left_out) - abs(other.left_out))
        if gains.sum() > 2.5 * np.linalg.norm(gains):  # by more than chance
            first = other
    # The GP's own residuals tell more about outliers and noise than the local models' did.
    trusted = trust(first.process.misses)
    squares = first.noise_shares * first.left_out**2
    noise = noise_field(found.noise.centres, found.cells, squares, trusted * sample.weights)
    basis = first.process.basis
    return train(sample, basis.log_widths, noise, trusted, basis.tuned._replace(noise=0.0)).process


def stationary_training(sample: Sample) -> Trained:
    """A GP with one length scale for each input, constant noise, and every row trusted."""
    noise = Field.constant(len(sample.inputs), np.full(1, sample.typical_noise))
    return train(sample, pilot_widths(sample), noise, np.ones(len(sample.y)))


def pilot_widths(sample: Sample) -> Field:
    """Log widths that are the same everywhere: a multiple of the pilot's."""
    return Field.constant(len(sample.inputs), np.full(len(sample.inputs), np.log(PILOTS_PER_LENGTH * sample.pilot)))


@single_threaded_blas()
def train(
    sample: Sample,
    log_widths: Field,
    noise: Field,
    trust: Floats,
    start: Hyperparameters | None = None,
    noise_factors: Floats | float = 1.0,
    y: Floats | None = None,
) -> Trained:
    """Tune a GP and condition it on the rows, whose noise variances are `noise` times `noise_factors`.

    `trust` is (N,): how much each row counts. Tuning begins at `start`, if given. `y` stands in for the sample's own.
    """
    y = sample.y if y is None else y
    at_rows = log_widths(sample.inputs)
    typical = at_rows.mean(1, keepdims=True)
    variances = noise(sample.inputs)[0] * noise_factors
    rows = Rows(sample.inputs, stretch=at_rows - typical, y=y, noise=variances, trust=trust * sample.weights)
    basis = _tuned_basis(rows, log_widths, typical, start)
    gram = np.zeros(())
    moment = np.zeros(())
    precision = rows.precisions(basis.tuned)
    for chunk, values in basis.chunks(rows.points, rows.stretch):
        weighted = values * precision[chunk]
        gram = gram + weighted @ values.T
        moment = moment + weighted @ rows.y[chunk]
    root = whitener(gram, 1.0)
    weights = root @ moment @ root

    mean, variance, _ = moments(basis, weights, root, rows.points, rows.stretch)
    kept = np.maximum(1 - precision * variance, 1e-9)  # 1 less each row's leverage
    row_noise = np.exp(basis.tuned.noise) * rows.noise
    left_out = (rows.y - mean) / kept
    spread = row_noise + variance / kept
    caution = 1 + CAUTION * basis.tuned.as_vector().size / sample.weights.sum()
    process = Process(basis, weights, root, noise, caution, trust, misses=sample.misses(left_out, spread))
    return Trained(
        process, left_out, expected=y - left_out, uncertainty=variance / kept, noise_shares=row_noise / spread
    )


def _tuned_basis(rows: Rows, log_widths: Field, typical: Floats, start: Hyperparameters | None) -> Basis:
    prior = PRIOR._replace(scales=np.minimum(typical[:, 0], np.log(LONGEST_START)))
    spread = SPREAD._replace(scales=SPREAD.scales.repeat(len(rows.points)))
    some = rows if len(rows.y) <= TUNING_ROWS else rows.pooled(TUNING_ROWS)
    room = Room.like(some.points)
    tuned = tune(some, start or prior._replace(power=0.5), prior, spread, room)
    chosen, inverse = some.factorised(tuned, room)
    pivots = some.take(chosen)
    if some is not rows:  # pooling adds errors that single rows do not have
        tuned = tuned._replace(noise=0.0)
    pivot_lengths = tuned.lengths(pivots.stretch)
    return Basis(log_widths, typical, tuned, pivots=pivots.points, pivot_lengths=pivot_lengths, whitener=inverse)
