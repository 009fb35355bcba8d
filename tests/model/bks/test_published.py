"""The published EM against its equations, with a matrix for every matrix."""

import numpy as np
import pytest
from numpy.linalg import inv
from scipy.stats import gamma, norm

from model.bks import BKSRegressor
from model.bks.local import published
from model.bks.local.em import Prior, Trace
from tests.model.bks.curves import ALONG, peak, sample

PRIOR, NOISE = Prior(a0=1.5, b0=0.2, n0=7.0, r=2), 0.3


def dense_iteration(offsets, y, old):
    (d, N), psi, sigma2, w = offsets.shape, old.psi, old.sigma2[0], old.memberships.prod(0)
    x, one, Psi = np.stack([offsets, np.ones((d, N))], -1), np.ones((d, 1)), np.diag(old.psi)
    Sigma_b = [inv(1e-6 * np.eye(2) + x[m].T @ np.diag(w) @ x[m]) for m in range(d)]  # (4)
    b = np.array([Sigma_b[m] @ x[m].T @ (w * old.z[m]) for m in range(d)])  # (5)
    z, memberships, psi_sums, y_sum = np.empty((d, N)), old.memberships.copy(), np.zeros(d), 0
    lam = 1 / (1 + offsets ** (2 * PRIOR.r) * old.h[:, None])  # (12), which is also q
    for i in range(N):
        P, bx = Psi / w[i], (b * x[:, i]).sum(1)
        s = sigma2 + (one.T @ P @ one).item()
        Sigma_z = P - P @ one @ one.T @ P / s  # (6)
        z[:, i] = (P @ one)[:, 0] * y[i] / s + (np.eye(d) - P @ one @ one.T / s) @ bx  # (7)
        psi_sums += w[i] * ((z[:, i] - bx) ** 2 + np.diag(Sigma_z))
        y_sum += w[i] * ((y[i] - z[:, i].sum()) ** 2 + Sigma_z.sum())
        A = norm.pdf(y[i], z[:, i].sum(), sigma2**0.5) * norm.pdf(z[:, i], bx, psi**0.5).prod()
        for m in range(d):
            belongs = lam[m, i] * A ** np.delete(memberships[:, i], m).prod()
            memberships[m, i] = belongs / (belongs + 1 - lam[m, i])  # (9)
    return published.State(
        h=(PRIOR.a0 + N - memberships.sum(1)) / (PRIOR.b0 + (lam * offsets ** (2 * PRIOR.r)).sum(1)),  # (10)
        psi=(psi_sums + PRIOR.n0 * NOISE / d) / (PRIOR.n0 + w.sum()),  # (8)
        sigma2=[y_sum / w.sum()],  # (11)
        lines=b,
        intercept_variances=[each[1, 1] for each in Sigma_b],
        z=z,
        memberships=memberships,
        weights=memberships.prod(0),
        counts=np.ones(N),
    )


@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_every_update_of_several_iterations(inputs):
    rng = np.random.default_rng(inputs)
    offsets = rng.uniform(-1, 1, (inputs, 25))
    y, trace = np.sin(2 * offsets).sum(0) / 2 + rng.normal(0, 0.2, 25), Trace.empty()
    state = published.first_state(offsets, y, NOISE, PRIOR.r)
    for _ in range(5):
        expected = dense_iteration(offsets, y, state)
        published.iterate(offsets, y, NOISE, PRIOR, state, 1, trace)
        for name in state._fields:
            np.testing.assert_allclose(
                getattr(state, name), getattr(expected, name), rtol=1e-7, atol=1e-10, err_msg=name
            )


def test_a_row_that_counts_twice_is_like_two_rows():
    rng = np.random.default_rng(0)
    offsets, y, counts = rng.uniform(-1, 1, (2, 25)), rng.normal(0, 0.3, 25), rng.integers(1, 4, 25)
    cases = (offsets, y, counts * 1.0), (offsets.repeat(counts, 1), y.repeat(counts), None)
    learned = []
    for inputs, targets, each in cases:
        state = published.first_state(inputs, targets, NOISE, PRIOR.r, each)
        published.iterate(inputs, targets, NOISE, PRIOR, state, 5, Trace.empty())
        learned.append(np.hstack([state.h, state.psi, state.sigma2, state.lines.ravel()]))
    np.testing.assert_allclose(*learned, rtol=1e-7)


def test_it_fits_a_line_but_not_a_peak_and_survives_weights_of_zero():
    regressor, (X, y) = BKSRegressor(method="published"), sample(peak, 0)
    np.testing.assert_allclose(regressor.fit(*sample(np.positive, 0)).predict(ALONG), ALONG[:, 0], atol=0.1)
    theirs, ours = (
        np.mean((each.fit(X, y).predict(ALONG) - peak(ALONG[:, 0])) ** 2) for each in (regressor, BKSRegressor())
    )
    assert theirs > 3 * ours
    y[0] = 1e6
    assert np.isfinite(regressor.fit(X, y).predict([*ALONG[::9], X[0], [1e9]], return_std=True)).all()


@pytest.mark.parametrize("method", ["local", "published"])
def test_an_explanation_has_every_iteration_and_ends_at_the_fit(method):
    regressor = BKSRegressor(method=method).fit(*sample(peak, 1, inputs=2))
    local, fits = regressor.explain([0.3, 0.1]), regressor.local_fits([[0.3, 0.1]])
    assert (local.level, local.weights.sum()) == pytest.approx((fits.level[0], fits.support[0]))
    np.testing.assert_allclose(local.width, fits.width[0], rtol=0.01)
    assert (len(local.steps) == 200) == (method == "published")
    assert abs(np.log(local.steps[0].width / local.width)).max() > 0.1


def test_its_posterior_is_the_gamma_of_equation_10():
    X, y = sample(peak, 2)
    regressor = BKSRegressor(a0=2, method="published").fit(X, y)
    local = regressor.explain(0.4)
    rate, widths = regressor.b0_[0] + local.kernel(X) @ (X[:, 0] - 0.4) ** 4, local.width * np.array([0.8, 1, 1.3])
    textbook = gamma(2 + len(y) - local.weights.sum(), scale=1 / rate).logpdf(widths**-4) + np.log(widths**-4)
    np.testing.assert_allclose(np.diff(local.log_posterior(widths)), np.diff(textbook), rtol=0.02)


@pytest.mark.parametrize(("n0", "widest"), [(None, 0.8), (30, 3)])
def test_its_band_stays_within_reason_with_two_inputs(n0, widest):
    X, y = sample(np.sin, 0, 150, inputs=2)
    assert BKSRegressor(n0=n0, method="published").fit(X, y).predict(X[:20], return_std=True)[1].max() < widest
