"""Kernel shaping and its rivals, fitted to the Kernel lab's points."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from sklearn.model_selection import KFold

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.priors import Priors
from model.arrays import Floats
from model.bks import BKSRegressor, baselines
from model.bks.baselines import Predictor
from model.bks.sample import FEWEST_ROWS

RIVALS = {"Stationary GP": baselines.stationary_gp, "Fixed bandwidth": baselines.fixed_bandwidth}
FOLDS = 5
MOST_HELD_OUT = 200  # points in each fold
FEWEST_POINTS = 10


@lru_cache(maxsize=8)
def regressor_for(points: Dataset, priors: Priors) -> BKSRegressor:
    """A regressor fitted to the points. It is cached and shared, so copy it before changing it."""
    if len(points.x) < FEWEST_ROWS:
        raise ValueError(f"A fit needs at least {FEWEST_ROWS} points, not {len(points.x)}. Click to add some.")
    return _fitted(points, priors.outliers).with_params(**priors._asdict())


@lru_cache(maxsize=48)  # enough for each student in a class
def _fitted(points: Dataset, outliers: str) -> BKSRegressor:
    """A fit with the default priors. Most of its work does not depend on them, and `with_params` reuses that."""
    return BKSRegressor(method="local", outliers=outliers).fit(points.inputs, points.y)


@lru_cache(maxsize=8)
def rival(points: Dataset, name: str) -> Predictor:
    """The predictor of the named rival, from (q, d) queries to (q,) means."""
    return RIVALS[name](points.inputs, points.y)


@lru_cache(maxsize=64)
def error(points: Dataset, method: str | Priors) -> float:
    """The RMS error of a named rival, or of kernel shaping with these priors.

    It is measured from the truth if that is known, or else on held-out points. With too few of them it is NaN.
    """
    if points.truth:
        misses = _misses_from_truth(points, method)
    elif len(points.y) < FEWEST_POINTS:
        return np.nan
    else:
        misses = _held_out_misses(points, method)
    return float(np.sqrt(np.mean(misses**2)))


def _misses_from_truth(points: Dataset, method: str | Priors) -> Floats:
    assert points.truth
    predict = rival(points, method) if isinstance(method, str) else regressor_for(points, method).predict
    probes = np.random.default_rng(0).uniform(points.x.min(0), points.x.max(0), (500, *points.x.shape[1:]))
    return predict(probes.reshape(len(probes), -1)) - points.truth(probes)


def _held_out_misses(points: Dataset, method: str | Priors) -> Floats:
    learn = _learner(method)
    misses = []
    for seen, held in KFold(FOLDS, shuffle=True, random_state=0).split(points.y):
        tried = held[:: 1 + len(held) // MOST_HELD_OUT]
        predict = learn(points.inputs[seen], points.y[seen])
        misses.append(predict(points.inputs[tried]) - points.y[tried])
    return np.concatenate(misses)


def _learner(method: str | Priors) -> Callable[..., Predictor]:
    if isinstance(method, str):
        return RIVALS[method]
    return lambda X, y: BKSRegressor(**method._asdict()).fit(X, y).predict  # type: ignore[return-value]
