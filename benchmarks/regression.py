"""BKS beside its peers, on seeds that nothing was tuned on: python -m benchmarks.regression. Needs `.[peers]`."""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pygam import LinearGAM
from scipy.stats import gmean
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.model_selection import KFold
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess

from benchmarks import problems
from benchmarks.shaping import two_start_gp
from model.bks import BKSRegressor

FIRST_SEED = 500  # the defaults were tuned on seeds below 30
NEW_ROWS = 1000  # on which a synthetic problem's band is scored
MOST_ROWS = 1000  # of a table, since the GP's cost is cubic in them
SYNTHETIC = (
    problems.CLEAN
    | problems.SPOILT
    | problems.SPOILT_ABOVE
    | problems.FURTHER
    | problems.LARGE
    | problems.SKEWED
    | problems.WIDE
)


class Group(NamedTuple):
    problems: dict
    rivals: tuple[str, ...]  # ratios are to the first


GROUPS = {
    "clean": Group(problems.CLEAN, ("GP", "lowess", "KernelReg")),
    "outliers": Group(problems.SPOILT, ("GP", "lowess", "KernelReg")),
    "outliers above": Group(problems.SPOILT_ABOVE, ("GP",)),
    "further": Group(problems.FURTHER, ("GP",)),
    "tables": Group(problems.TABLES, ("GP", "lowess", "KernelReg")),
    "further tables": Group(problems.FURTHER_TABLES, ("GP",)),
    "skewed": Group(problems.SKEWED, ("GP", "boosting", "pyGAM")),
    "skewed tables": Group(problems.SKEWED_TABLES, ("GP", "boosting", "pyGAM")),
    "wide": Group(problems.WIDE, ("ExtraTrees", "boosting")),
}


class Forecast(NamedTuple):
    """The mean at each query, and the 95% band if the method has one."""

    mean: np.ndarray
    low: np.ndarray | float = np.nan
    high: np.ndarray | float = np.nan

    def rows(self) -> np.ndarray:
        return np.column_stack(np.broadcast_arrays(*self))


def kernel_shaping(X, y, queries, **settings):
    regressor = BKSRegressor(**settings).fit(X, y)
    return Forecast(regressor.predict(queries), *regressor.predict_interval(queries).T)


def tuned_gp(X, y, queries):
    mean, std = two_start_gp(X, y, queries)
    return Forecast(mean, mean - 1.96 * std, mean + 1.96 * std)


def boosting(X, y, queries):
    """Shallow trees, stopped early. Each limit of the band has a model of its own."""
    settings = {"max_depth": 3, "max_iter": 300, "early_stopping": True, "validation_fraction": 0.2, "random_state": 0}
    losses = [{}, {"loss": "quantile", "quantile": 0.025}, {"loss": "quantile", "quantile": 0.975}]
    return Forecast(*(HistGradientBoostingRegressor(**settings, **loss).fit(X, y).predict(queries) for loss in losses))


def additive_model(X, y, queries):
    """A spline for each input, with the penalty from pyGAM's own grid search."""
    model = LinearGAM().gridsearch(X, y, progress=False)
    return Forecast(model.predict(queries), *model.prediction_intervals(queries, width=0.95).T)


def extra_trees(X, y, queries):
    return Forecast(ExtraTreesRegressor(random_state=0).fit(X, y).predict(queries))


def tuned_lowess(X, y, queries):
    """Its span and robustness by 5-fold cross-validation. It takes one input."""
    if X.shape[1] > 1:
        return Forecast(np.nan * queries[:, 0])

    def smooth(x, y, at, span, passes):
        return np.nan_to_num(np.interp(at, *lowess(y, x, span, passes).T), nan=np.median(y))

    def error(setting):
        folds = KFold(5, shuffle=True, random_state=0).split(X)
        return sum(((smooth(X[seen, 0], y[seen], X[held, 0], *setting) - y[held]) ** 2).sum() for seen, held in folds)

    best = min(((span, passes) for span in np.geomspace(6 / len(y), 1, 9) for passes in (0, 3)), key=error)
    return Forecast(smooth(X[:, 0], y, queries[:, 0], *best))


def kernel_regression(X, y, queries):
    """Local linear, with cross-validated bandwidths. Beyond two inputs it takes minutes, and is left out."""
    if X.shape[1] > 2:
        return Forecast(np.nan * queries[:, 0])
    try:
        return Forecast(KernelReg(y, X, "c" * X.shape[1], "ll", "cv_ls").fit(queries)[0])
    except np.linalg.LinAlgError:  # its search can reach a bandwidth of 0. That seed is left out of its mean.
        return Forecast(np.nan * queries[:, 0])


METHODS: dict[str, Callable] = {
    "BKS": kernel_shaping,
    "local": partial(kernel_shaping, method="local"),
    "published": partial(kernel_shaping, method="published"),
    "GP": tuned_gp,
    "boosting": boosting,
    "pyGAM": additive_model,
    "ExtraTrees": extra_trees,
    "lowess": tuned_lowess,
    "KernelReg": kernel_regression,
}


def score(name: str, method: Callable, seed: int) -> dict[str, float]:
    """The squared error over the truth's variance, the bias of the mean, and how the band does on new observations."""
    warnings.simplefilter("ignore")
    began = time.process_time()
    if name in SYNTHETIC:
        problem = SYNTHETIC[name]
        queries, truth = problem.queries()
        new, observed = problem._replace(outliers=(), rows=NEW_ROWS).draw([seed, 1])
        at_queries, at_new = np.split(method(*problem.draw(seed), np.vstack([queries, new])).rows(), [len(queries)])
    else:
        observed, at_new = held_out(name, method, seed)
        truth, at_queries = observed, at_new
    estimate = at_queries[:, 0]
    return {
        "error": np.mean((estimate - truth) ** 2) / truth.var(),
        "bias": np.mean(estimate - truth) / abs(truth).mean(),
        **band_scores(observed, low=at_new[:, 1], high=at_new[:, 2]),
        "seconds": time.process_time() - began,
    }


def held_out(name: str, method: Callable, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """A table's targets, and the forecast of each from the other folds."""
    X, y = problems.table(name)
    if len(y) > MOST_ROWS:
        some = np.random.default_rng(seed).choice(len(y), MOST_ROWS, replace=False)
        X, y = X[some], y[some]
    folds = KFold(3 if name in problems.SKEWED_TABLES else 10, shuffle=True, random_state=seed)
    forecasts = np.empty((len(y), 3))
    for seen, held in folds.split(X):
        forecasts[held] = method(X[seen], y[seen], X[held]).rows()
    return y, forecasts


def band_scores(observed: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, float]:
    """The interval score is the band's width, plus 2 / 0.05 times the distance to what it misses."""
    missed_by = np.maximum(low - observed, 0) + np.maximum(observed - high, 0)
    return {
        "interval": np.mean(high - low + 40 * missed_by) / observed.std(),
        "below": np.mean(observed < low),
        "above": np.mean(observed > high),
    }


def measure(names: list[str], methods: dict[str, Callable], seeds: range, jobs: int = -1) -> pd.DataFrame:
    cells = [(name, method, seed) for name in names for method in methods for seed in seeds]
    scores = Parallel(jobs)(delayed(score)(name, methods[method], seed) for name, method, seed in cells)
    rows = pd.DataFrame(scores, pd.MultiIndex.from_tuples(cells, names=["problem", "method", "seed"]))
    return rows.groupby(["problem", "method"], sort=False).mean().unstack(sort=False)


def report(results: pd.DataFrame, rival: str) -> str:
    errors = results.error.div(results.error[rival], axis=0)
    intervals = results.interval.div(results.interval[rival], axis=0)
    ours = {
        f"BKS / {rival}": errors.BKS,
        "interval ratio": intervals.BKS,
        **{name: results[name].BKS for name in ("bias", "below", "above", "seconds")},
    }
    table = (1000 * results.error).round(1).assign(**ours).round(3)
    means = pd.DataFrame({"error": errors.apply(gmean), "interval score": intervals.apply(gmean)})
    return f"Error × 1000\n{table.to_string()}\nGeometric means over {rival}'s\n{means.T.round(3).to_string()}"


def whole_table(name: str) -> dict[str, float]:
    """The default on every row of a table, in five folds. A sample of 1,000 rows says little about a bias."""
    X, y = problems.table(name)
    forecasts = np.empty((len(y), 3))
    for seen, held in KFold(5, shuffle=True, random_state=FIRST_SEED).split(X):
        forecasts[held] = kernel_shaping(X[seen], y[seen], X[held]).rows()
    mean, low, high = forecasts.T
    return {"rows": len(y), "bias": mean.mean() / y.mean() - 1, **band_scores(y, low, high)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30, help="for a table, a tenth as many ways to cut the folds")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["local"], help="beside a group's rivals")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    for title in arguments.groups:
        group = GROUPS[title]
        count = max(1, arguments.seeds // 10) if "tables" in title else arguments.seeds
        methods = {name: METHODS[name] for name in ("BKS", *arguments.methods, *group.rivals)}
        results = measure(list(group.problems), methods, range(FIRST_SEED, FIRST_SEED + count), arguments.jobs)
        print(f"\n{title}\n{report(results, group.rivals[0])}", flush=True)
        if title == "skewed tables":
            print(pd.DataFrame({name: whole_table(name) for name in group.problems}).T.round(3).to_string())
