"""BKS beside its peers, on seeds that nothing was tuned on: python -m benchmarks.regression. Needs `.[peers]`."""

import argparse
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import gmean
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel
from sklearn.model_selection import KFold
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess

from benchmarks import problems
from model.bks import BKSRegressor

FIRST_SEED = 500  # the defaults were tuned on seeds below 30
SYNTHETIC = problems.CLEAN | problems.SPOILT | problems.FURTHER | problems.LARGE
GROUPS = {
    "clean": problems.CLEAN,
    "outliers": problems.SPOILT,
    "further": problems.FURTHER,
    "tables": problems.TABLES,
    "further tables": problems.FURTHER_TABLES,
}


def kernel_shaping(X, y, queries, **settings):
    return BKSRegressor(**settings).fit(X, y).predict(queries, return_std=True)


def tuned_gp(X, y, queries):
    """An RBF for each input plus white noise, from the better of two starts."""
    centre, scale = X.mean(0), X.std(0)
    kernels = [1.0 * RBF([length] * X.shape[1]) + WhiteKernel(0.1) for length in (1.0, 0.1)]
    fits = [GaussianProcessRegressor(kernel, normalize_y=True).fit((X - centre) / scale, y) for kernel in kernels]
    return max(fits, key=lambda fit: fit.log_marginal_likelihood_value_).predict((queries - centre) / scale, True)


def tuned_lowess(X, y, queries):
    """Its span and robustness by 5-fold cross-validation. It takes one input."""
    if X.shape[1] > 1:
        return np.nan * queries[:, 0], np.nan

    def smooth(x, y, at, span, passes):
        return np.nan_to_num(np.interp(at, *lowess(y, x, span, passes).T), nan=np.median(y))

    def error(setting):
        folds = KFold(5, shuffle=True, random_state=0).split(X)
        return sum(((smooth(X[seen, 0], y[seen], X[held, 0], *setting) - y[held]) ** 2).sum() for seen, held in folds)

    best = min(((span, passes) for span in np.geomspace(6 / len(y), 1, 9) for passes in (0, 3)), key=error)
    return smooth(X[:, 0], y, queries[:, 0], *best), np.nan


def kernel_regression(X, y, queries):
    """Local linear, with cross-validated bandwidths. Beyond two inputs it takes minutes, and is left out."""
    if X.shape[1] > 2:
        return np.nan * queries[:, 0], np.nan
    try:
        return KernelReg(y, X, "c" * X.shape[1], "ll", "cv_ls").fit(queries)[0], np.nan
    except np.linalg.LinAlgError:  # its search can reach a bandwidth of 0. That seed is left out of its mean.
        return np.nan * queries[:, 0], np.nan


METHODS: dict[str, Callable] = {
    "BKS": kernel_shaping,
    "local": partial(kernel_shaping, method="local"),
    "published": partial(kernel_shaping, method="published"),
    "GP": tuned_gp,
    "lowess": tuned_lowess,
    "KernelReg": kernel_regression,
}


def score(name: str, method: Callable, seed: int) -> dict[str, float]:
    """The squared error over the truth's variance, and the share of new observations inside the 95% band."""
    warnings.simplefilter("ignore")
    began = time.perf_counter()
    if name in SYNTHETIC:
        problem = SYNTHETIC[name]
        (queries, truth), (new, observed) = problem.queries(), problem._replace(outliers=False).draw([seed, 1])
        both = method(*problem.draw(seed), np.vstack([queries, new[:200]]))
        (estimate, mean), std = (
            np.split(both[0], [len(queries)]),
            np.broadcast_to(both[1], len(both[0]))[len(queries) :],
        )
        observed = observed[:200]
    else:
        X, truth = problems.table(name)
        observed, (estimate, std) = truth, np.empty((2, len(X)))
        for seen, held in KFold(10, shuffle=True, random_state=seed).split(X):
            estimate[held], std[held] = method(X[seen], truth[seen], X[held])
        mean = estimate
    error, covered = np.mean((estimate - truth) ** 2) / truth.var(), np.mean(abs(observed - mean) < 1.96 * std)
    return {"error": error, "coverage": covered, "seconds": time.perf_counter() - began}


def measure(names: list[str], methods: dict[str, Callable], seeds: range) -> pd.DataFrame:
    cells = [(name, method, seed) for name in names for method in methods for seed in seeds]
    scores = Parallel(-1)(delayed(score)(name, methods[method], seed) for name, method, seed in cells)
    rows = pd.DataFrame(scores, pd.MultiIndex.from_tuples(cells, names=["problem", "method", "seed"]))
    return rows.groupby(["problem", "method"], sort=False).mean().unstack(sort=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30, help="for a table, a tenth as many ways to cut 10 folds")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["local", "lowess", "KernelReg"])
    arguments = parser.parse_args()
    for group, names in GROUPS.items():
        count = max(1, arguments.seeds // 10) if "tables" in group else arguments.seeds
        methods = {name: METHODS[name] for name in ("BKS", *arguments.methods, "GP")}
        if "further" in group:  # the slow peers run only on the usual problems
            methods = {name: method for name, method in methods.items() if name not in ("lowess", "KernelReg")}
        results = measure(list(names), methods, range(FIRST_SEED, FIRST_SEED + count))
        ratios = results.error.div(results.error.GP, axis=0)
        extra = {
            "BKS / GP": ratios.BKS,
            "coverage": results.coverage.BKS,
            "BKS s": results.seconds.BKS,
            "GP s": results.seconds.GP,
        }
        print(f"\n{group}: error × 1000\n{(1000 * results.error).round(1).assign(**extra).round(3).to_string()}")
        print("Geometric mean of error / GP's:", ratios.apply(gmean, nan_policy="omit").round(3).to_dict(), flush=True)
