"""A rival to every reward model, in which each state's reward is free, on a scale that the demonstrations choose.

Few demonstrations shrink a model's relevances and variances, and Laplace's approximation with them, so that it is
surest where least is known. The rival has nothing to shrink and no form to get wrong. It is never the result: it only
shows how much better than no model a fit is, and what is left open if the fit is no better.

All its matrices have a row for each demonstrated choice, and those are capped, so its cost is linear in the states.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax

from model.arrays import Floats
from model.irl.likelihood import Likelihood
from model.irl.mdp import MDP, Demos
from model.kernels import whitener

SCALES = 2.0 ** np.arange(-3, 8)  # the prior SDs of a state's reward that are tried
# Student's t on the scales' logarithms. It expects the reward models' own 2.5, but soon gives way to evidence.
LOG_PRIORS = log_softmax(-2 * np.log1p((np.log(SCALES / 2.5) / 0.4) ** 2 / 3))
HOPELESS = 5.0  # no larger scale is tried once the log posterior is this far below its best
MOST_CHOICES = 640  # (state, action) pairs
CLIMB = {"maxiter": 100, "ftol": 1e-5}


@dataclass(frozen=True)
class Prior:
    """Independent rewards of SD `scale`, plus a level of SD `level_sd` that they all share."""

    scale: float
    level_sd: float

    @property
    def sd(self) -> float:
        """The SD of any one entry of the reward, from both parts."""
        return float(np.hypot(self.scale, self.level_sd))

    def reward(self, normals: Floats) -> Floats:
        """(n,): a flattened reward, from (n + 1,) standard normals: one for each entry, and the last for the level."""
        return self.scale * normals[:-1] + self.level_sd * normals[-1]

    def pullback(self, slopes: Floats) -> Floats:
        """From gradients for the flattened reward, along the last axis, to those for the normals."""
        return np.concatenate([self.scale * slopes, self.level_sd * slopes.sum(-1, keepdims=True)], axis=-1)


class Spread:
    """The zero-mean Gaussian that is left of a prior, given `root`, the square root of Fisher's information."""

    def __init__(self, prior: Prior, root: Floats) -> None:
        self.prior = prior
        self._design = prior.pullback(root)
        self._whitener = whitener(self._design @ self._design.T, 1.0)

    def occam(self) -> float:
        """The log of the prior's volume over the posterior's."""
        return -float(np.log(np.diag(self._whitener)).sum())

    def variance(self, centred: bool) -> Floats:
        """(n,): the variance of each entry of the flattened reward or, if `centred`, of the entry less their mean."""
        before = self.prior.sd**2
        explained = self.prior.reward((self._whitener @ self._design).T)
        if centred:
            before = self.prior.scale**2 * (1 - 1 / len(explained))
            explained -= explained.mean(0)
        return np.maximum(before - (explained**2).sum(1), 0)

    def draw(self, rng: np.random.Generator) -> Floats:
        """(n,): by Matheron's rule, a draw from the prior, less what noisy observations of it would reveal."""
        normals = rng.normal(size=self._design.shape[1])
        observed = self._design @ normals + rng.normal(size=len(self._design))
        return self.prior.reward(normals - self._whitener @ observed @ self._whitener @ self._design)


class Trial(NamedTuple):
    """The rival at one scale."""

    reward: Floats
    log_likelihood: float
    log_joint: float  # of the scale and the demonstrations


class Rival:
    """The reward `base`, plus a free amount for each of its entries and a shared one of prior SD `level_sd`."""

    def __init__(self, likelihood: Likelihood, base: Floats, level_sd: float = 0.0) -> None:
        self._likelihood = likelihood
        self._base = base
        self._level_sd = level_sd
        trials = self._trials()
        log_joints = [trial.log_joint for trial in trials]
        self._scales = SCALES[: len(trials)]
        self._chances = softmax(log_joints)
        self.reward = trials[self._chances.argmax()].reward
        self.scale = float(np.exp(self._chances @ np.log(self._scales)))
        self.log_evidence = float(logsumexp(log_joints))
        # What its freedom costs it: how far its evidence falls short of its fit.
        self.cost = float(self._chances @ [trial.log_likelihood for trial in trials]) - self.log_evidence

    def chance_of_scale(self, at_least: float) -> float:
        """The posterior probability that the free amounts' SD is at least so large."""
        return float(self._chances[self._scales >= at_least].sum())

    def spread(self, scale: float) -> Spread:
        """What the demonstrations leave open about free rewards of that SD."""
        return Spread(Prior(scale, self._level_sd), self._likelihood.information_root(self.reward))

    def _trials(self) -> list[Trial]:
        """From the smallest scale upwards, each climbing on from the last."""
        normals = np.zeros(self._base.size + 1)
        trials: list[Trial] = []
        for scale, log_prior in zip(SCALES, LOG_PRIORS, strict=True):
            prior = Prior(scale, self._level_sd)
            normals = minimize(self._loss, normals, (prior,), jac=True, method="L-BFGS-B", options=CLIMB).x
            reward = self._reward(normals, prior)
            log_likelihood, _ = self._likelihood(reward)
            spread = Spread(prior, self._likelihood.information_root(reward))
            cost = 0.5 * normals @ normals + spread.occam()
            trials.append(Trial(reward, log_likelihood, log_joint=log_prior + log_likelihood - cost))
            if trials[-1].log_joint < max(trial.log_joint for trial in trials) - HOPELESS:
                break
            normals[:-1] /= 2  # the same reward, at the next scale
        return trials

    def _reward(self, normals: Floats, prior: Prior) -> Floats:
        return self._base + prior.reward(normals).reshape(self._base.shape)

    def _loss(self, normals: Floats, prior: Prior) -> tuple[float, Floats]:
        log_probability, slope = self._likelihood(self._reward(normals, prior))
        return 0.5 * float(normals @ normals) - log_probability, normals - prior.pullback(slope.ravel())


def first_choices(mdp: MDP, demos: Demos) -> Demos:
    """Every step taken in the states that were reached first, up to MOST_CHOICES pairs of state and action."""
    steps = np.concatenate(demos.paths)
    states, arrivals = np.unique(steps[:, 0], return_index=True)
    most_states = max(MOST_CHOICES // mdp.n_actions, 1)
    kept = states[arrivals.argsort()][:most_states]
    return Demos([steps[np.isin(steps[:, 0], kept)]])
