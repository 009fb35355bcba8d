"""DGP-IRL's terms against the appendix."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from model import irl
from model.kernels import JITTER
from tests.model.irl import appendix
from tests.model.irl.references import first_start

STATES, INDUCING = 30, 6


@pytest.fixture(params=[(0, 1), (1, 2), (2, 3)], ids=lambda each: f"{each[1]} dimensions")
def case(request):
    """The published model at a random point, and the same point in the paper's unwhitened letters."""
    seed, dimensions = request.param
    features = np.random.default_rng(seed).normal(size=(STATES, 4))
    task = irl.Task(irl.Grid(5, 6).task.mdp, features)

    def start(bound):
        model = irl.DGPIRL.published(bound, inducing=INDUCING, latent_dimensions=dimensions)
        return first_start(model, task, np.random.default_rng(seed))

    (explicit, at), (collapsed, _) = start(18), start(26)
    X, W = (features - features.mean(0)) / features.std(0), explicit.encoder.inducing
    lam, sd, top_sd = np.exp([at["lambda"], at["warp_sd"], at["reward_sd"]])
    K_XX, K_XW, K_WW = (appendix.ard_rbf(*pair, sd, 1 / at["relevance"]) for pair in ((X, X), (X, W), (W, W)))
    K_WW += JITTER * sd**2 * np.eye(INDUCING)
    L = np.linalg.cholesky(K_WW)
    E, Gs = L @ at["E"], [L @ np.tril(F).T @ np.tril(F) @ L.T for F in at["G"]]
    D = K_XW @ np.linalg.solve(K_WW, E)
    K_DZ, K_ZZ = (appendix.ard_rbf(each, at["Z"], top_sd, np.exp(at["reward_length"])) for each in (D, at["Z"]))
    K_ZZ += JITTER * top_sd**2 * np.eye(INDUCING)
    without_G = {name: block for name, block in at.items() if name != "G"}
    return SimpleNamespace(
        D=D, E=E, Gs=Gs, lam=lam, kernels=(K_XX, K_XW, K_WW), K_DZ=K_DZ, K_ZZ=K_ZZ,
        f=np.linalg.cholesky(K_ZZ) @ at["f"], bound_18=explicit.evaluate(at), best_18=explicit.evaluate(without_G),
        bound_26=collapsed.evaluate(without_G),
    )  # fmt: skip


def latent_terms(evaluation):
    return evaluation.terms["latent KL"] + evaluation.terms["latent noise"]


def test_bound_18_term_by_term(case):
    np.testing.assert_allclose(case.bound_18.latent, case.D, atol=1e-9)
    np.testing.assert_allclose(case.bound_18.reward, appendix.reward_9(case.K_DZ, case.K_ZZ, case.f), atol=1e-8)
    np.testing.assert_allclose(case.bound_18.surface(case.D), case.bound_18.reward, atol=1e-8)
    best = [appendix.best_covariance(*case.kernels[1:], case.lam)] * len(case.Gs)
    for evaluation, Gs in ((case.bound_18, case.Gs), (case.best_18, best)):
        assert evaluation.terms == pytest.approx(
            {
                "reward prior": appendix.prior_21(case.K_ZZ, case.f),
                "latent KL": -appendix.divergence_23(case.kernels[2], case.E, Gs),
                "latent noise": appendix.noise_24(*case.kernels, Gs, case.lam),
            }
        )


def test_bound_26_is_equation_30_repaired_and_titsias_bound(case):
    printed = appendix.collapsed_30(*case.kernels, case.E, case.lam)
    assert latent_terms(case.bound_26) == pytest.approx(printed + case.E.size / 2)

    _, K_XW, K_WW = case.kernels
    marginal = multivariate_normal(cov=K_XW @ np.linalg.solve(K_WW, K_XW.T) + np.eye(STATES) / case.lam)
    leftover = case.lam / 2 * np.trace(appendix.sigma_b(*case.kernels))
    assert latent_terms(case.bound_26) == pytest.approx(sum(marginal.logpdf(d) - leftover for d in case.D.T))


def test_bound_26_is_at_least_bound_18(case):
    assert case.bound_26.terms["reward prior"] == case.bound_18.terms["reward prior"]
    assert latent_terms(case.bound_26) > latent_terms(case.best_18) > latent_terms(case.bound_18)


def test_the_published_objective_escapes_while_its_reward_stays_poor():
    world = irl.object_world(12, seed=100)
    demos = world.demos(16)
    published, ours = (irl.fit(model, world.task, demos) for model in (irl.DGPIRL.published(), irl.DGPIRL()))
    first, last = published.history[0], published.history[-1]
    assert last.objective - first.objective > -first.terms["likelihood"]  # more than a perfect fit could gain
    assert last.parameters["lambda"] - first.parameters["lambda"] > np.log(1e5)
    assert world.scores(published.reward)["regret"] > 2 * world.scores(ours.reward)["regret"]
