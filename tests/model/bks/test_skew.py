"""Tails, outliers, and bands that follow the skew."""

import numpy as np
import pytest
from scipy.stats import lognorm

from model.bks import BKSRegressor
from model.bks.band import Band, Forecasts
from tests.model.bks.curves import ALONG, NOISES, peak, sample, skewed, wave


@pytest.fixture(params=["gp", "local"])
def regressor(request):
    return BKSRegressor(method=request.param)


@pytest.mark.parametrize("kind", NOISES)
def test_a_tail_counts_towards_the_mean_and_shapes_the_band(regressor, kind):
    X, y = skewed(kind, 100)
    regressor.fit(X, y)
    assert regressor.outliers_ == "keep"
    assert not regressor.set_aside_.any()
    assert regressor.predict(X).mean() == pytest.approx(y.mean(), rel=0.03)
    assert np.mean((regressor.predict(ALONG) - wave(ALONG[:, 0])) ** 2) < 0.25 * wave(ALONG).var()

    new, observed = skewed(kind, 101, 2000)
    low, high = regressor.predict_interval(new).T
    has_zeros = kind in ("rain", "counts")
    assert 0.01 < np.mean(observed > high) < 0.045
    assert (0 if has_zeros else 0.01) <= np.mean(observed < low) < 0.045
    assert regressor.nonnegative_ == (y.min() >= 0)
    if regressor.nonnegative_:
        assert regressor.predict_interval(5 * ALONG, 0.999).min() >= 0


@pytest.mark.parametrize("sides", [[1], [-1], [-1, 1]])
@pytest.mark.parametrize("count", [15, 45])
def test_contamination_of_a_symmetric_bulk_is_set_aside(regressor, sides, count):
    X, y = sample(np.sin, 100, 300)
    rng = np.random.default_rng(0)
    y[:count] += rng.choice(sides, count) * rng.uniform(2, 5, count)
    regressor.fit(X, y)
    assert regressor.outliers_ == "set aside"
    assert regressor.set_aside_[:count].mean() >= 0.8  # a few side by side look like a dip or a peak
    assert regressor.set_aside_[count:].mean() < 0.02
    assert np.median(abs(regressor.predict(ALONG) - np.sin(ALONG[:, 0]))) < 0.05


@pytest.mark.parametrize("curve", [np.exp, peak, lambda x: np.maximum(x, 0), lambda x: 1.0 * (x > 0)])
def test_data_without_noise_have_no_tail(curve):
    X = sample(peak, 100)[0]
    assert BKSRegressor(method="local").fit(X, curve(X[:, 0])).outliers_ == "set aside"


def test_rare_events_are_averaged_in(regressor):
    X = sample(peak, 100, 1000)[0]
    assert regressor.fit(X, np.arange(1000) < 10).predict(X).mean() == pytest.approx(0.01, rel=0.1)


def test_codes_far_beyond_a_tail_are_set_aside(regressor):
    X, y = skewed("lognormal", 100, 400)
    clean = regressor.fit(X[3:], y[3:]).predict(ALONG)
    y[:3] = 99_999, 99_999, -999
    regressor.fit(X, y)
    assert list(np.flatnonzero(regressor.set_aside_)) == [0, 1, 2]
    assert regressor.outlier_scores_[:3].min() > 100
    assert regressor.explain(X[0]).weights[0] == 0
    assert regressor.nonnegative_
    np.testing.assert_allclose(regressor.predict(ALONG), clean)


def test_the_user_can_overrule_the_decision_before_or_after_fitting(regressor):
    X, y = skewed("rain", 100, 400)
    y[0] = 1e4
    regressor.fit(X, y)
    for outliers, least, most in (("set aside", 0, 1), ("keep", 15, 40)):
        overruled = regressor.with_params(outliers=outliers)
        fresh = BKSRegressor(method=regressor.method, outliers=outliers).fit(X, y)
        assert overruled.outliers_ == outliers
        assert least <= fresh.predict(X).mean() < most
        assert overruled.predict(X).mean() == pytest.approx(fresh.predict(X).mean(), rel=1e-3)


def test_a_symmetric_band_stops_at_0_only_if_the_data_plainly_do():
    X, y = sample(np.abs, 100)
    assert BKSRegressor().fit(X, abs(y)).predict_interval(ALONG).min() == 0
    assert BKSRegressor().fit(X, y).predict_interval(ALONG).min() < 0
    assert BKSRegressor().fit(*sample(lambda x: x + 5, 100)).predict([[-8]]) < 0


def test_a_skewed_fit_is_the_same_in_any_scale_and_order(regressor):
    X, y = skewed("rain", 100, 300)
    plain = regressor.fit(X, y).local_fits(ALONG)
    other = regressor.fit(X[::-1] * 50 + 3, y[::-1] / 70).local_fits(ALONG * 50 + 3)
    np.testing.assert_allclose(70 * np.array([other.mean, other.high]), [plain.mean, plain.high], rtol=1e-5)


def test_one_pass_gives_the_same_band_and_the_means_own_slopes():
    regressor = BKSRegressor().fit(*skewed("lognormal", 100, 300))
    fits = regressor.local_fits(ALONG, coverage=0.8)
    np.testing.assert_array_equal(np.c_[fits.low, fits.high], regressor.predict_interval(ALONG, 0.8))
    differences = (regressor.predict(ALONG + 1e-4) - regressor.predict(ALONG - 1e-4)) / 2e-4
    np.testing.assert_allclose(fits.slope[:, 0], differences, atol=1e-3)


@pytest.mark.parametrize("coverage", [0.5, 0.95, 0.99])
def test_a_band_finds_the_lognormals_quantiles(coverage):
    rng = np.random.default_rng(0)
    scale = rng.uniform(1, 9, 100_000)
    truth = lognorm(0.8, scale=scale)
    band = Band.of(Forecasts(truth.rvs(random_state=rng), truth.mean(), truth.std(), np.ones(100_000)), True)
    ratios = np.divide(band.limits(truth.mean(), truth.std(), coverage), truth.interval(coverage))
    np.testing.assert_allclose(ratios.mean(1), 1, atol=0.05)
