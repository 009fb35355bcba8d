import numpy as np
import pytest
from scipy.stats import gamma
from sklearn.utils.estimator_checks import check_estimator

from model.bks import BKSRegressor

ALONG = np.linspace(-1.95, 1.95, 100)[:, None]


def peak(x):
    return np.sin(x) + 2 * np.exp(-30 * x**2)


def sample(curve, seed, count=250, inputs=1):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (count, inputs))
    return X, curve(X[:, -1]) + rng.normal(0, 0.2, count)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learn_conventions():
    assert "failed" not in {check["status"] for check in check_estimator(BKSRegressor())}


@pytest.mark.parametrize("seed", range(3))
def test_narrows_at_a_peak_and_widens_on_a_line(seed):
    fits = BKSRegressor().fit(*sample(peak, seed)).local_fits(ALONG)
    assert np.mean((fits.mean - peak(ALONG[:, 0])) ** 2) < 0.008
    assert fits.width[50, 0] < fits.width[10, 0] / 2
    line = BKSRegressor().fit(*sample(lambda x: 3 * x, seed)).local_fits(ALONG)
    assert np.median(line.width) > 4
    assert np.median(line.slope) == pytest.approx(3, abs=0.05)


def test_intervals_cover_new_observations():
    covered = []
    for seed in range(5):
        X, y = sample(peak, seed + 50)
        mean, std = BKSRegressor().fit(*sample(peak, seed)).predict(X, return_std=True)
        covered.append(abs(y - mean) < 1.96 * std)
    assert 0.92 < np.mean(covered) < 0.98


def test_an_outlier_gets_no_weight():
    X, y = sample(peak, 0)
    row = abs(X[:, 0] - 1).argmin()
    clean = BKSRegressor().fit(X, y).predict([[1]])
    y[row] += 5
    spoilt = BKSRegressor().fit(X, y)
    assert spoilt.explain(1).weights[row] < 1e-6
    assert spoilt.predict([[1]]) == pytest.approx(clean, abs=0.03)


@pytest.mark.parametrize("stray", [1e2, 1e5, 1e12])
def test_a_far_off_input_does_not_flatten_the_fit(stray):
    X, y = sample(peak, 0)
    mean = BKSRegressor().fit(np.vstack([X, [stray]]), np.append(y, 0)).predict(ALONG)
    assert np.mean((mean - peak(ALONG[:, 0])) ** 2) < 0.008


def test_heavy_tailed_inputs_keep_their_detail():
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 4, 500)
    regressor = BKSRegressor().fit(np.exp(logs)[:, None], logs + rng.normal(0, 0.1, 500))
    np.testing.assert_allclose(regressor.predict(np.exp([[-1], [0], [2], [4]])), [-1, 0, 2, 4], atol=0.2)


def test_units_and_row_order_do_not_matter():
    (X, y), queries = sample(peak, 1, inputs=2), sample(peak, 2, 30, inputs=2)[0]
    order, units = np.random.default_rng(0).permutation(250), np.array([1000, 0.01])
    plain = BKSRegressor().fit(X, y).local_fits(queries)
    other = BKSRegressor().fit(X[order] * units + 7, 50 * y[order] - 3).local_fits(queries * units + 7)
    np.testing.assert_allclose(other.mean, 50 * plain.mean - 3, atol=1e-6)
    np.testing.assert_allclose(other.width, plain.width * units, rtol=1e-6)
    np.testing.assert_allclose(other.slope, 50 * plain.slope / units, rtol=1e-5)


def test_a_prediction_does_not_depend_on_the_other_queries_or_on_threads():
    regressor = BKSRegressor().fit(*sample(peak, 5, 2000))
    assert regressor.predict(ALONG).tolist() == [regressor.predict([query])[0] for query in ALONG]


def test_irrelevant_inputs_do_not_hide_a_peak():
    queries = np.hstack([np.zeros((100, 2)), ALONG])
    mean = BKSRegressor().fit(*sample(peak, 3, 500, inputs=3)).predict(queries)
    assert np.mean((mean - peak(ALONG[:, 0])) ** 2) < 0.01


@pytest.mark.parametrize(
    ("name", "values", "others"),
    [("a0", [30, 6, 4, 1], {"width": 3}), ("width", [0.7, 3, 10, 50], {"a0": 4}), ("noise", [0.25, 0.7, 1.5, 4], {})],
)
def test_each_prior_moves_the_width_its_way(name, values, others):
    regressor = BKSRegressor(**others).fit(*sample(peak, 0))
    widths = [np.log(regressor.set_params(**{name: value}).local_fits(ALONG).width).mean() for value in values]
    assert (np.diff(widths) > 0.05).all()


@pytest.mark.parametrize("r", [1, 2, 4])
def test_an_overwhelming_prior_sets_the_width(r):
    regressor = BKSRegressor(a0=1e6, width=8, r=r).fit(*sample(peak, 0))
    np.testing.assert_allclose(regressor.local_fits(ALONG).width, regressor.prior_width_[0], rtol=0.01)


@pytest.mark.parametrize("query", [-1.2, 0.0, 0.5])
def test_the_explanation_is_the_ems_fixed_point(query):
    X, y = sample(peak, 4)
    regressor = BKSRegressor(a0=4, width=3).fit(X, y)
    local, offset = regressor.explain(query), X[:, 0] - query
    slope, level = np.polyfit(offset, y, 1, w=np.sqrt(local.weights))
    assert (local.level, local.slope[0] * local.width[0]) == pytest.approx((level, slope * local.width[0]), abs=0.01)

    h, q = local.width[0] ** -4, local.kernel(X)
    equation_10 = (4 - 3 + len(y) - local.weights.sum()) / (regressor.b0_[0] + q @ offset**4)
    assert equation_10 == pytest.approx(h, rel=0.005)

    widths = local.width[0] * np.geomspace(0.7, 1.4, 141)
    assert widths[local.log_posterior(widths).argmax()] == pytest.approx(local.width[0], rel=0.02)
    textbook = gamma(4, scale=1 / regressor.b0_[0]).logpdf(widths**-4) + np.log(widths**-4)
    np.testing.assert_allclose(np.diff(local.log_prior(widths)), np.diff(textbook), atol=1e-9)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [(np.arange(9.0), np.full(9, 0.1), 0.1), (np.full(9, 4.0), np.arange(9) % 3, 1), (np.arange(9.0), np.arange(9), 4)],
)
def test_degenerate_data_give_the_obvious_answer(x, y, expected):
    mean, std = BKSRegressor().fit(x[:, None], y).predict([[4], [1e6]], return_std=True)
    assert mean[0] == pytest.approx(expected, abs=0.05)
    assert np.isfinite([mean, std]).all()


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({}, ALONG[:4], "minimum of 5"),
        ({}, ALONG * np.nan, "NaN"),
        ({"a0": 0}, ALONG, "a0 must be a positive"),
        ({"noise": np.nan}, ALONG, "noise must be a positive"),
        ({"r": 1.5}, ALONG, "r must be a whole number"),
    ],
)
def test_bad_input_is_refused_by_cause(settings, X, message):
    with pytest.raises(ValueError, match=message):
        BKSRegressor(**settings).fit(X, np.arange(len(X)))
