"""Smoothers with one bandwidth for everywhere, to hold kernel shaping against. Each returns its predictor."""

from collections.abc import Callable

import numpy as np

from model.arrays import Floats
from model.bks.gp.training import stationary_training
from model.bks.pilot import PILOT_POINTS
from model.bks.sample import Sample
from model.kernels import rbf
from model.pausing import checkpoint

Predictor = Callable[[Floats], Floats]  # (n, d) queries -> (n,) predictions
WIDTHS = 2 ** np.arange(-1, 6, 0.5)  # to try, as multiples of the pilot width


def stationary_gp(X: Floats, y: Floats) -> Predictor:
    """For (N, d) X and (N,) y: an RBF kernel with a linear trend and constant noise, tuned by its evidence."""
    sample = Sample.of(X, y)
    process = stationary_training(sample).process

    def predict(queries: Floats) -> Floats:
        mean, _, _ = process.predict(sample.units.points(queries).T)
        return sample.units.targets(mean)

    return predict


def fixed_bandwidth(X: Floats, y: Floats) -> Predictor:
    """For (N, d) X and (N,) y: local lines under a Gaussian kernel, whose width has the least leave-one-out error."""
    sample = Sample.of(X, y)
    points = sample.inputs.T
    held = np.arange(0, len(y), max(1, len(y) // PILOT_POINTS))
    basis = np.column_stack([np.ones(len(y)), points])
    outer_products = (basis[:, :, None] * basis[:, None]).reshape(len(y), -1)
    products = np.hstack([outer_products, basis * sample.y[:, None]])  # each row's part in the normal equations

    def smooth(queries: Floats, width: float, leave_out: bool = False) -> Floats:
        checkpoint()
        weights = rbf(queries / width, points / width)
        size = basis.shape[1]
        if leave_out:
            weights[range(len(held)), held] = 0
        gram, moment = np.hsplit(weights @ products / weights.sum(1, keepdims=True), [size**2])
        ridge = np.diag([0] + [1e-3 * width**2] * (size - 1))
        lines = np.linalg.solve(gram.reshape(-1, size, size) + ridge, moment[..., None])[..., 0]
        return lines[:, 0] + (lines[:, 1:] * queries).sum(1)

    def left_out_error(width: float) -> float:
        return ((smooth(points[held], width, leave_out=True) - sample.y[held]) ** 2).sum()

    best = min(sample.pilot * WIDTHS, key=left_out_error)
    return lambda queries: sample.units.targets(smooth(sample.units.points(queries), best))
