"""The time that kernel shaping takes, beside scikit-learn's GP."""

import warnings
from functools import partial

from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from benchmarks import problems
from benchmarks.timing import SEEDS, milliseconds
from model import bks


def two_start_gp(X, y, queries):
    """The mean and the SD, by an RBF for each input plus white noise, from the better of two starts."""
    centre, scale = X.mean(0), X.std(0)
    kernels = [1.0 * RBF([length] * X.shape[1]) + WhiteKernel(0.1) for length in (1.0, 0.1)]
    fits = [GaussianProcessRegressor(kernel, normalize_y=True).fit((X - centre) / scale, y) for kernel in kernels]
    best = max(fits, key=lambda fit: fit.log_marginal_likelihood_value_)
    return best.predict((queries - centre) / scale, return_std=True)


def time_beside_gp(name):
    """Each fits 1,000 points and predicts 200."""
    problem = problems.CLEAN[name]._replace(rows=1000)
    X, y = problem.draw(SEEDS[0])
    queries = problem.queries()[0][:200]
    models = bks.BKSRegressor(), bks.BKSRegressor(method="local")
    gp, local = milliseconds(*(lambda each=each: each.fit(X, y).predict(queries, True) for each in models), repeats=5)
    with warnings.catch_warnings(action="ignore"):
        (other,) = milliseconds(partial(two_start_gp, X, y, queries), repeats=1)
    print(
        f"{name}: gp {gp:.0f} ms ({other / gp:.0f}x), local {local:.0f} ({other / local:.0f}x), "
        f"scikit-learn {other:.0f}"
    )
