"""A fit's posterior: Laplace's approximation around its members, mixed with a rival as far as they are in doubt.

A member is *rigid* if it learns nothing but weights with a fixed prior, as MaxEnt does, and DGP-IRL on a map. Laplace's
approximation is then sound, unless the model is wrong. A member that also tunes its relevances or scales can shrink
them to nothing, and its uncertainty with them. It is widened, and has to beat the rival to be believed.

The constants were tuned on seeds 0-11 of the object and binary worlds. docs/uncertainty.md has the results on others.
"""

import numpy as np
from scipy.special import expit

from model.arrays import Floats
from model.irl.fitting.evidence import HEAD_STARTS, deviations, log_evidence
from model.irl.fitting.posterior import Mode, Posterior, less_mean
from model.irl.fitting.rival import Rival, first_choices
from model.irl.level import LEVEL_SD
from model.irl.likelihood import AnyLikelihood, Likelihood
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.misfit import unexplained_sd
from model.irl.trips.trips import Trips
lazy from model.irl.fitting.fit import Fit, Member

SLIGHT = 1e-4  # a mode with less weight is left out
PLANNING_TOLERANCE = 1e-9  # on the values, relative to the largest
EVEN_LEAD = 3.0  # tuning flatters the members' evidence, so they must lead the rival by this to be trusted by half
EVEN_SHARE = 0.1  # the share of the rival's cost that is added to EVEN_LEAD
TEMPERATURE = 4.0  # any further lead counts for this many times less
OUTSIZED = 8.0  # a scale of reward that no model's prior allows for
WIDENING = 1.6  # the rival's scale is too small by this: paths show that a state is avoided, but not how badly
SCATTER = 0.6  # every state shares in a mode's mean SD by this much, since the mode may misplace its errors


def calibrated_posterior(fit: Fit) -> Posterior:
    """The rewards that remain plausible after `fit`. Their mean is `fit.reward`."""
    members = [member for member in fit.members if member.weight > SLIGHT]
    is_rigid = all(set(member.start.free) <= set(member.start.weights) for member in fit.members)
    if isinstance(fit.demos, Trips):
        return _on_trips(fit, fit.demos, members)

    mdp = fit.task.mdp
    can_end = bool(mdp.terminal.any())
    likelihood = Likelihood(mdp, fit.demos)
    modes = [_laplace(member, likelihood) for member in members]
    if is_rigid and fit.task.spatial:
        return Posterior(modes, can_end)

    sample = Likelihood(mdp, first_choices(mdp, fit.demos), PLANNING_TOLERANCE * (1 - mdp.discount))
    if is_rigid:
        doubt = _misfit(fit.reward, sample)
        if doubt < SLIGHT:
            return Posterior(modes, can_end)
    rival = _rival(fit.reward, sample)
    spread = rival.spread(WIDENING * rival.scale)
    if not is_rigid:
        outgrown = rival.chance_of_scale(at_least=max(OUTSIZED, fit.reward.std()))
        doubt = max(_lack_of_lead(members, likelihood, rival, sample), outgrown)
        modes = [_widened(mode, likelihood, spread.prior.sd) for mode in modes]

    # The rival is no better a guess than the fit, so where they disagree the truth may lie on either side.
    disagreement = np.array([rival.reward - fit.reward])
    rival_mode = _scattered(Mode(weight=doubt, reward=fit.reward, deviations=disagreement, spread=spread))
    trusted = [mode._replace(weight=(1 - doubt) * mode.weight) for mode in modes]
    return Posterior([*trusted, rival_mode], can_end)


def _on_trips(fit: Fit, trips: Trips, members: list[Member]) -> Posterior:
    """In place of a rival, every entry of the reward scatters by as much as the trips say that the fit has missed."""
    likelihood = TripLikelihood(fit.task, trips)
    scatter = WIDENING * unexplained_sd(fit.task, trips, fit.reward, fit.turn_costs)
    modes = [_laplace(member, likelihood)._replace(scatter=scatter) for member in members]
    return Posterior(modes, level_matters=True)


def _laplace(member: Member, likelihood: AnyLikelihood) -> Mode:
    last = member.history[-1]
    each = [likelihood.unpack(deviation)[0] for deviation in deviations(member.start, last.parameters, likelihood)]
    return Mode(member.weight, last.reward, np.array(each))


def _rival(reward: Floats, sample: Likelihood) -> Rival:
    """It knows nothing of `reward` but its shape and, if episodes can end, its level."""
    if not sample.mdp.terminal.any():
        return Rival(sample, np.zeros_like(reward))
    level = np.average(sample.mdp.reward_table(reward), weights=sample.counts)
    return Rival(sample, np.full_like(reward, level), LEVEL_SD)


def _misfit(reward: Floats, sample: Likelihood) -> float:
    """0 unless the evidence favours adding a free amount to each state's reward, and towards 1 the more it does."""
    rival = Rival(sample, reward)
    log_likelihood, _ = sample(reward)
    log_bayes_factor = rival.log_evidence - log_likelihood
    return float(-np.expm1(-max(log_bayes_factor, 0)))


def _lack_of_lead(members: list[Member], likelihood: Likelihood, rival: Rival, sample: Likelihood) -> float:
    """From 0 to 1. The rival saw only a `sample` of the steps, so each member pays that share of its own cost."""
    share = sample.counts.sum() / likelihood.counts.sum()
    evidences = []
    for member in members:
        last = member.history[-1]
        evidence = log_evidence(member.start, last.parameters, likelihood) - HEAD_STARTS.get(member.kind, 0)
        cost = last.terms["likelihood"] - evidence
        log_likelihood, _ = sample(last.reward)
        evidences.append(log_likelihood - share * cost)
    lead = np.average(evidences, weights=[member.weight for member in members]) - rival.log_evidence
    return float(expit((EVEN_LEAD + EVEN_SHARE * rival.cost - lead) / TEMPERATURE))


def _widened(mode: Mode, likelihood: Likelihood, largest_sd: float) -> Mode:
    """With one more deviation, for how far the prior held the reward back from the data, and with scatter.

    A learned step that no path has placed is linearised into a spike, which is cut down to `largest_sd`.
    """
    ndim = mode.reward.ndim
    _, slope = likelihood(mode.reward)
    pulls = np.tensordot(mode.deviations, slope, ndim)  # the likelihood's gradient along each deviation
    held_back = np.tensordot(pulls, mode.deviations, 1)
    each = np.array([*mode.deviations, held_back])
    if not likelihood.mdp.terminal.any():
        each = less_mean(each, ndim)
    each *= largest_sd / np.maximum(np.linalg.norm(each, axis=0), largest_sd)
    return _scattered(mode._replace(deviations=each))


def _scattered(mode: Mode) -> Mode:
    return mode._replace(scatter=SCATTER * float(np.sqrt(mode.variance(centred=True).mean())))
