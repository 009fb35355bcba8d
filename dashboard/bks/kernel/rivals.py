"""Kernel shaping and its rivals, fitted to the Kernel lab's points."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from sklearn.model_selection import KFold

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.priors import Priors
from model.bks import BKSRegressor, baselines
from model.bks.baselines import Predictor
from model.bks.sample import FEWEST_ROWS

RIVALS = {"Stationary GP": baselines.stationary_gp, "Fixed bandwidth": baselines.fixed_bandwidth}
FOLDS = 5
MOST_HELD_OUT = 200  # points in each fold
FEWEST_POINTS = 10


@lru_cache(maxsize=8)
def regressor_for(points: Dataset, priors: Priors) -> BKSRegressor:
    if len(points.x) < FEWEST_ROWS:
        raise ValueError(f"A fit needs at least {FEWEST_ROWS} points, not {len(points.x)}. Click to add some.")
    return _fitted(points, priors.outliers).with_params(**priors._asdict())


@lru_cache(maxsize=48)  # one for each of a class: most of this work does not depend on the priors
def _fitted(points: Dataset, outliers: str) -> BKSRegressor:
    return BKSRegressor(method="local", outliers=outliers).fit(points.inputs, points.y)


@lru_cache(maxsize=8)
def rival(points: Dataset, name: str) -> Predictor:
    return RIVALS[name](points.inputs, points.y)


@lru_cache(maxsize=64)
def error(points: Dataset, method: str | Priors) -> float:
    """The RMS error of a rival, or of kernel shaping: from the truth if that is known, or else on held-out points."""
    if points.truth:
        predict = rival(points, method) if isinstance(method, str) else regressor_for(points, method).predict
        probes = np.random.default_rng(0).uniform(points.x.min(0), points.x.max(0), (500, *points.x.shape[1:]))
        misses = predict(probes.reshape(len(probes), -1)) - points.truth(probes)
    elif len(points.y) < FEWEST_POINTS:
        return np.nan
    else:
        X = points.inputs
        y = points.y
        folds = KFold(FOLDS, shuffle=True, random_state=0).split(points.y)
        thinned = ((seen, held[:: 1 + len(held) // MOST_HELD_OUT]) for seen, held in folds)
        misses = np.concatenate([_learner(method)(X[seen], y[seen])(X[held]) - y[held] for seen, held in thinned])
    return float(np.sqrt(np.mean(misses**2)))


def _learner(method: str | Priors) -> Callable[..., Predictor]:
    if isinstance(method, str):
        return RIVALS[method]
    return lambda X, y: BKSRegressor(**method._asdict()).fit(X, y).predict  # type: ignore[return-value]
