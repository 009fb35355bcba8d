import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gamma
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from model.bks import BKSRegressor
from tests.model.bks.curves import ALONG, peak, sample, skewed


@pytest.fixture(params=["gp", "local"])
def regressor(request):
    return BKSRegressor(method=request.param)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_follows_scikit_learn_conventions(regressor):
    assert "failed" not in {check["status"] for check in check_estimator(regressor)}


@pytest.mark.parametrize("seed", range(3))
def test_narrows_at_a_peak_and_widens_on_a_line(regressor, seed):
    fits = regressor.fit(*sample(peak, seed)).local_fits(ALONG)
    assert np.mean((fits.mean - peak(ALONG[:, 0])) ** 2) < 0.008
    assert fits.width[50, 0] < fits.width[10, 0] / 2
    line = regressor.fit(*sample(lambda x: 3 * x, seed)).local_fits(ALONG)
    assert np.median(line.width) > 4
    assert np.median(line.slope) == pytest.approx(3, abs=0.05)


def test_intervals_cover_new_observations(regressor):
    covered = []
    for seed in range(5):
        X, y = sample(peak, seed + 50)
        mean, std = regressor.fit(*sample(peak, seed)).predict(X, return_std=True)
        covered.append(abs(y - mean) < 1.96 * std)
    assert 0.92 < np.mean(covered) < 0.98


def test_an_outlier_gets_no_weight(regressor):
    X, y = sample(peak, 0)
    row = abs(X[:, 0] - 1).argmin()
    clean = regressor.fit(X, y).predict([[1]])
    y[row] += 5
    spoilt = regressor.fit(X, y)
    assert spoilt.explain(1).weights[row] < 1e-6
    assert spoilt.predict([[1]]) == pytest.approx(clean, abs=0.03)


@pytest.mark.parametrize("stray", [1e2, 1e5, 1e12])
def test_a_far_off_input_does_not_flatten_the_fit(regressor, stray):
    X, y = sample(peak, 0)
    mean = regressor.fit(np.vstack([X, [stray]]), np.append(y, 0)).predict(ALONG)
    assert np.mean((mean - peak(ALONG[:, 0])) ** 2) < 0.008


def test_heavy_tailed_inputs_keep_their_detail(regressor):
    rng = np.random.default_rng(0)
    logs = rng.normal(0, 4, 500)
    regressor.fit(np.exp(logs)[:, None], logs + rng.normal(0, 0.1, 500))
    np.testing.assert_allclose(regressor.predict(np.exp([[-1], [0], [2], [4]])), [-1, 0, 2, 4], atol=0.2)


def test_units_and_row_order_do_not_matter(regressor):
    (X, y), queries = sample(peak, 1, inputs=2), sample(peak, 2, 30, inputs=2)[0]
    order, units = np.random.default_rng(0).permutation(250), np.array([1000, 0.01])
    plain = regressor.fit(X, y).local_fits(queries)
    other = regressor.fit(X[order] * units + 7, 50 * y[order] - 3).local_fits(queries * units + 7)
    np.testing.assert_allclose(other.mean, 50 * plain.mean - 3, atol=1e-6)
    np.testing.assert_allclose(other.width, plain.width * units, rtol=1e-6)
    np.testing.assert_allclose(other.slope, 50 * plain.slope / units, rtol=1e-5)


def test_a_prediction_does_not_depend_on_the_other_queries_or_on_threads():
    regressor = BKSRegressor(method="local").fit(*sample(peak, 5, 2000))
    assert regressor.predict(ALONG).tolist() == [regressor.predict([query])[0] for query in ALONG]


def test_irrelevant_inputs_do_not_hide_a_peak(regressor):
    queries = np.hstack([np.zeros((100, 2)), ALONG])
    mean = regressor.fit(*sample(peak, 3, 500, inputs=3)).predict(queries)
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
def test_degenerate_data_give_the_obvious_answer(regressor, x, y, expected):
    mean, std = regressor.fit(x[:, None], y).predict([[4], [1e6]], return_std=True)
    assert mean[0] == pytest.approx(expected, abs=0.05)
    assert np.isfinite([mean, std]).all()


@pytest.mark.parametrize(
    ("settings", "X", "message"),
    [
        ({}, ALONG[:4], "minimum of 5"),
        ({}, ALONG * np.nan, "NaN"),
        ({"a0": 0}, ALONG, "a0 must be a positive"),
        ({"noise": np.nan}, ALONG, "noise must be a positive"),
        ({"method": "GP"}, ALONG, "method must be one of 'gp'"),
        ({"outliers": True}, ALONG, "outliers must be one of 'auto'"),
        ({}, np.ones((9, 101)), "up to 100 columns"),
        ({"r": 1.5}, ALONG, "r must be a whole number"),
    ],
)
def test_bad_input_is_refused_by_cause(settings, X, message):
    with pytest.raises(ValueError, match=message):
        BKSRegressor(**settings).fit(X, np.arange(len(X)))


def test_works_in_a_pipeline_and_a_grid_search_on_a_data_frame():
    X, y = sample(peak, 0, 120, inputs=2)
    frame, pipeline = pd.DataFrame(X, columns=["idle", "dose"]), make_pipeline(StandardScaler(), BKSRegressor())
    search = GridSearchCV(pipeline, {"bksregressor__method": ["published", "gp"]}, cv=3).fit(frame, pd.Series(y))
    assert (search.best_params_, search.best_score_ > 0.85) == ({"bksregressor__method": "gp"}, True)
    with pytest.raises(ValueError, match="same order"):
        BKSRegressor().fit(frame, y).slopes(frame[["dose", "idle"]])
    for row in (frame.iloc[:1, ::-1], frame.iloc[0, ::-1]):
        with pytest.raises(ValueError, match="same order"):
            BKSRegressor(method="local").fit(frame, y).explain(row)


def test_set_params_needs_no_new_fit():
    data = sample(peak, 0)
    changed = BKSRegressor().fit(*data).set_params(a0=20, width=9)
    np.testing.assert_array_equal(changed.predict(ALONG), BKSRegressor(a0=20, width=9).fit(*data).predict(ALONG))


def test_other_priors_leave_the_original_alone_and_predicting_changes_nothing(regressor):
    data = skewed("lognormal", 0, 200)
    before = pickle.dumps(regressor.fit(*data))
    other = regressor.with_params(a0=20, width=9, method="gp")
    regressor.local_fits(ALONG)
    regressor.explain(0)
    with pytest.raises(ValueError, match="a0 must be a positive"):
        regressor.set_params(a0=-1)
    assert pickle.dumps(regressor) == before
    assert other.targets_[0].prepared is regressor.targets_[0].prepared
    np.testing.assert_array_equal(other.predict(ALONG), BKSRegressor(a0=20, width=9).fit(*data).predict(ALONG))


def test_each_of_several_targets_is_fitted_as_if_alone(regressor):
    X, y = skewed("rain", 0, 200)
    Y = np.c_[y, peak(X[:, 0])]
    both = regressor.fit(X, Y).with_params()
    assert list(both.outliers_) == ["keep", "set aside"]
    for column in range(2):
        alone = regressor.fit(X, Y[:, column])
        for call in ("predict", "predict_interval", "slopes"):
            np.testing.assert_array_equal(getattr(both, call)(ALONG)[:, column], getattr(alone, call)(ALONG))
        np.testing.assert_array_equal(both.local_fits(ALONG).width[:, column], alone.local_fits(ALONG).width)
        np.testing.assert_array_equal(both.outlier_scores_[:, column], alone.outlier_scores_)
        assert both.explain(0, target=column).level == alone.explain(0).level


def test_weights_set_each_rows_share_of_the_mean(regressor):
    X, y = sample(np.sin, 0, 600)
    is_raised = np.arange(600) % 2
    regressor.fit(X, y + 0.3 * is_raised, sample_weight=1 + 3 * is_raised)
    assert np.mean(regressor.predict(ALONG) - np.sin(ALONG[:, 0])) == pytest.approx(0.3 * 0.8, abs=0.03)


@pytest.mark.parametrize(("slight", "tolerance"), [(0, 1e-7), (1e-6, 0.05)])
def test_rows_of_little_or_no_weight_are_as_good_as_absent(regressor, slight, tolerance):
    X, y = sample(np.sin, 0, 400)
    without = regressor.fit(X[:200], y[:200]).predict(ALONG)
    y[200:] += 3
    regressor.fit(X, y, sample_weight=np.repeat([7, slight], 200))
    assert np.mean(abs(regressor.predict(ALONG) - without)) < tolerance
    assert regressor.outlier_scores_.shape == regressor.explain(0).weights.shape == (400,)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (np.ones(9), r"shape \(100,\)"),
        (-np.ones(100), "0 or more"),
        (np.eye(100)[0], "5 rows"),
        (ALONG[:, 0] * np.nan, "NaN"),
    ],
)
def test_bad_weights_are_refused_by_cause(weights, message):
    with pytest.raises(ValueError, match=message):
        BKSRegressor().fit(ALONG, ALONG[:, 0], weights)


@pytest.mark.parametrize(("inputs", "truth"), [(50, lambda a, b: np.sin(2 * a) + b**2 / 2), (20, np.multiply)])
def test_two_inputs_that_matter_are_found_among_many(inputs, truth):
    rng = np.random.default_rng(0)
    X, new = rng.uniform(-2, 2, (2, 400, inputs))
    y = truth(X[:, 3], X[:, 17]) + rng.normal(0, 0.2, 400)
    ours, trees = (
        np.std(model.fit(X, y).predict(new) - truth(new[:, 3], new[:, 17]))
        for model in (BKSRegressor(), ExtraTreesRegressor(30, random_state=0))
    )
    assert ours < min(0.15, trees / 2)


def test_scores_and_weights_pick_out_the_spoilt_rows():
    X, y = sample(peak, 6)
    y[[3, 50, 200]] += [2, -3, 40]
    regressor = BKSRegressor().fit(X, y)
    assert list(np.argsort(regressor.outlier_scores_)[-3:]) == [3, 50, 200]
    assert list(np.flatnonzero(regressor.sample_weights_ < 0.5)) == [3, 50, 200]


def test_slopes_are_the_derivatives(regressor):
    X, _ = sample(peak, 7, 600, inputs=2)
    regressor.fit(X * [1, 100], np.sin(X[:, 0]) + X[:, 1] ** 2 / 4 + np.random.default_rng(0).normal(0, 0.01, 600))
    slopes = regressor.slopes(X[:20] * [0.6, 60]) * [1, 100]
    np.testing.assert_allclose(slopes, np.c_[np.cos(0.6 * X[:20, 0]), 0.3 * X[:20, 1]], atol=0.08)


def awkward(kind, rng):
    x = rng.uniform(-2, 2, 400)
    x = x.round(0) if kind == "five tied x" else (x * 5).round() / 5 if kind == "tied x" else x
    y = 2 * np.sin(x) + rng.normal(0, 0.25 if "y" in kind.split() else 0.4, 400)
    y = {"integer y": y.round(), "coarse y": 2 * (y / 2).round()}.get(kind, y)
    return np.c_[x, np.full(400, 7.0)] if kind == "constant column" else x[:, None], y


@pytest.mark.parametrize("kind", ["tied x", "five tied x", "integer y", "coarse y", "constant column"])
def test_awkward_data_give_sound_fits_and_bands(kind):
    (X, y), (new, observed) = (awkward(kind, np.random.default_rng(seed)) for seed in (100, 101))
    regressor = BKSRegressor().fit(X, y)
    low, high = regressor.predict_interval(new).T
    assert np.sqrt(np.mean((regressor.predict(new) - observed) ** 2)) < 1.1 * np.std(observed - 2 * np.sin(new[:, 0]))
    assert 0.9 <= np.mean((low <= observed) & (observed <= high)) < 1
    assert np.median(high - low) < 3


@pytest.mark.parametrize("curve", [np.sin, np.abs, peak])
@pytest.mark.parametrize("seed", range(0, 24, 2))
def test_noise_free_data_are_followed_closely_by_a_narrow_band_that_holds(curve, seed):
    X = sample(peak, seed)[0]
    mean, std = BKSRegressor().fit(X, curve(X[:, 0])).predict(ALONG, return_std=True)
    misses = abs(mean - curve(ALONG[:, 0]))
    assert (misses.max() < 0.05, np.median(std) < 0.01, np.mean(misses < 2 * std) > 0.9) == (True, True, True)


@pytest.mark.parametrize("curve", [peak, np.positive, np.zeros_like])
def test_the_band_widens_outside_the_data(curve):
    std = BKSRegressor().fit(*sample(curve, 9)).predict([[1.5], [4], [40], [1e4]], return_std=True)[1]
    assert std[0] < std[1] <= std[2] <= std[3] * (1 + 1e-9)
    assert std[2] > 1.3 * std[0]


def test_gridded_rows_give_the_same_fit_in_any_units_and_order(regressor):
    X, rng = np.indices((12, 12)).reshape(2, -1).T, np.random.default_rng(0)
    y, order = (3 * np.sin(X[:, 0] / 2) + rng.normal(size=144)).round(), rng.permutation(144)
    plain = regressor.fit(X, y).predict(X + 0.3)
    other = regressor.fit(0.1 * X[order] - 3, y[order] / 7).predict(0.1 * (X + 0.3) - 3)
    np.testing.assert_allclose(7 * other, plain, atol=1e-7)
