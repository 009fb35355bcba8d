"""The non-stationary GP against a dense one."""

import tracemalloc

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, WhiteKernel

from benchmarks import problems
from model import bks
from model.bks import BKSRegressor, baselines
from model.bks.gp import tuning
from model.bks.gp.tuning import Hyperparameters, Rows
from tests.model.bks.curves import ALONG, peak, sample
from tests.model.irl.references import directional_derivative


def dense_kernel(at, points, stretch):
    left, right = at.lengths(stretch)[:, :, None], at.lengths(stretch)[:, None]
    squares, gaps = left**2 + right**2, points[:, :, None] - points[:, None]
    gibbs = (np.sqrt(2 * left * right / squares) * np.exp(-(gaps**2) / squares)).prod(0)
    return np.exp(2 * at.amplitude) * gibbs + np.exp(2 * at.trend) * points.T @ points + 1


def bound(rows, at):
    return tuning.bound(rows, at, tuning.Room.like(rows.points))


def random_case(inputs):
    rng = np.random.default_rng(inputs)
    points = rng.normal(size=(inputs, 40))
    rows = Rows(points, np.sin(points), rng.normal(size=40), rng.uniform(0.1, 0.5, 40), np.ones(40))
    return rows, rng.normal(0, 0.3, 4 + inputs)


@pytest.mark.parametrize("inputs", [1, 3])
def test_the_bound_is_just_below_the_dense_evidence(inputs):
    rows, vector = random_case(inputs)
    at = Hyperparameters.of(vector)
    covariance = dense_kernel(at, rows.points, rows.stretch) + np.diag(np.exp(at.noise) * rows.noise)
    evidence = multivariate_normal(cov=covariance).logpdf(rows.y) + 0.5 * np.log(2 * np.pi * rows.noise).sum()
    assert evidence - 0.3 < bound(rows, at)[0] < evidence + 1e-6


@pytest.mark.parametrize("inputs", [1, 3])
def test_its_gradient(inputs):
    rows, vector = random_case(inputs)
    rows = rows._replace(trust=np.linspace(0.1, 1, 40))

    def value(vector):
        return bound(rows, Hyperparameters.of(vector))[0]

    numeric = [directional_derivative(value, vector, direction, 1e-6) for direction in np.eye(len(vector))]
    np.testing.assert_allclose(bound(rows, Hyperparameters.of(vector))[1], numeric, rtol=1e-4, atol=1e-4)


def test_predictions_and_scores_are_the_dense_posteriors():
    regressor = BKSRegressor().fit(*sample(peak, 0, 120))
    process, data = regressor.targets_[0].process, regressor.targets_[0].sample
    points = np.hstack([data.inputs, data.units.points(ALONG).T])
    kernel = dense_kernel(process.basis.tuned, points, process.basis.stretch(points))
    noise = process.predict(data.inputs)[2] / process.caution
    inverse, across = np.linalg.inv(kernel[:120, :120] + np.diag(noise / process.trust)), kernel[120:, :120]
    mean, variance, _ = process.predict(points[:, 120:])
    np.testing.assert_allclose(mean, across @ inverse @ data.y, atol=0.01)
    np.testing.assert_allclose(
        variance / process.caution, np.diag(kernel[120:, 120:] - across @ inverse @ across.T), rtol=0.15
    )
    np.testing.assert_allclose(process.misses, abs(inverse @ data.y) / np.sqrt(np.diag(inverse)), atol=0.05)


def test_it_matches_a_stationary_gp_on_a_sine_and_beats_it_on_a_peak():
    def errors(curve, seed):
        X, y = sample(curve, seed)
        theirs = GaussianProcessRegressor(1.0 * RBF(0.3) + WhiteKernel(0.1)).fit(X, y).predict
        predictors = BKSRegressor().fit(X, y).predict, baselines.stationary_gp(X, y), theirs
        return [np.mean((predict(ALONG) - curve(ALONG[:, 0])) ** 2) for predict in predictors]

    smooth, peaked = (
        np.mean([errors(f, seed) for seed in range(100, 104)], 0) for f in (lambda x: np.sin(3 * x), peak)
    )
    assert (smooth[0] < 1.3 * smooth[2], peaked[0] < 0.8 * peaked[2]) == (True, True)
    assert (smooth[1], peaked[1]) == pytest.approx((smooth[2], peaked[2]), rel=0.15)


def test_the_band_follows_rising_noise():
    X = sample(peak, 100, 600)[0]
    y = np.sin(X[:, 0]) + np.random.default_rng(0).normal(0, 0.1 * np.exp(X[:, 0]))
    noise = BKSRegressor().fit(X, y).local_fits([[-1], [0], [1]]).noise_std
    np.testing.assert_allclose(noise, 0.1 * np.exp([-1, 0, 1]), rtol=0.3)


@pytest.mark.parametrize(("height", "pitch", "noise"), [(1, 60, 0.3), (0.3, 15, 0.5)])
def test_a_ripple_that_the_local_models_take_for_noise_is_found(height, pitch, noise):
    X = sample(peak, 100, 1000)[0]
    mean = (
        BKSRegressor()
        .fit(X, height * np.sin(pitch * X[:, 0]) + np.random.default_rng(0).normal(0, noise, 1000))
        .predict(ALONG)
    )
    assert np.corrcoef(mean, np.sin(pitch * ALONG[:, 0]))[0, 1] > 0.8


def test_copies_of_rows_change_nothing():
    (X, y), copies = sample(peak, 100, 80), np.r_[0:80, 0:60, 10:40]
    once, often = BKSRegressor().fit(X, y), BKSRegressor().fit(X[copies], y[copies])
    np.testing.assert_allclose(often.predict(ALONG, return_std=True), once.predict(ALONG, return_std=True), atol=1e-7)
    np.testing.assert_allclose(often.outlier_scores_, once.outlier_scores_[copies], atol=1e-6)


def test_many_rows_keep_helping_in_little_memory():
    X, y = sample(peak, 100, 100_000)
    tracemalloc.start()
    mean = BKSRegressor().fit(X, y).predict(ALONG)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (np.mean((mean - peak(ALONG[:, 0])) ** 2) < 4e-5, most < 150e6) == (True, True)


def test_the_fixed_bandwidth_smoother_is_exact_on_a_plane():
    X = sample(peak, 0, inputs=2)[0]
    np.testing.assert_allclose(baselines.fixed_bandwidth(X, X @ [2, -1])(X[:9] / 2), X[:9] @ [1, -0.5], atol=0.05)


def test_tuning_does_not_leap_to_a_poor_optimum_beside_a_peak_with_outliers():
    problem = problems.SPOILT["peak, outliers"]
    queries, truth = problem.queries()
    errors = bks.BKSRegressor().fit(*problem.draw(527)).predict(queries) - truth
    assert np.mean(errors**2) / truth.var() < 0.01
