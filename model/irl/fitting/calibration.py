"""A fit's posterior: Laplace's approximation around its members, mixed with a rival as far as they are in doubt.

A member is *rigid* if it learns nothing but weights with a fixed prior, as MaxEnt does, and DGP-IRL on a map. Laplace's
approximation is then sound, unless the model is wrong. A member that also tunes its relevances or scales can shrink
them to nothing, and its uncertainty with them. It is widened, and has to beat the rival to be believed.

The constants were tuned on seeds 0-23 of the simulated worlds. docs/uncertainty.md has the results on others.
"""

import numpy as np
from scipy.special import expit

from model.arrays import Floats
from model.irl.fitting.bending import bent
from model.irl.fitting.evidence import HEAD_STARTS, deviations, log_evidence
from model.irl.fitting.posterior import Mode, Posterior, less_mean
from model.irl.fitting.rival import Rival, first_choices
from model.irl.level import LEVEL_SD
from model.irl.likelihood import AnyLikelihood, Likelihood
from model.irl.maxent import LinearReward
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
ODDS_OF_MISFIT = 10.0  # beforehand, that a rigid model cannot express the true reward


def calibrated_posterior(fit: Fit) -> Posterior:
    """The rewards that remain plausible after `fit`. Their mean is `fit.reward`."""
    members = [member for member in fit.members if member.weight > SLIGHT]
    is_rigid = all(set(member.start.free) <= set(member.start.weights) for member in fit.members)
    if isinstance(fit.demos, Trips):
        return _on_trips(fit, fit.demos, members)

    mdp = fit.task.mdp
    can_end = bool(mdp.terminal.any())
    likelihood = Likelihood(mdp, fit.demos)
    modes = [mode for member in members for mode in _modes(fit, member, likelihood)]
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
    modes = [mode for member in members for mode in _modes(fit, member, likelihood)]
    scattered = [mode._replace(scatter=max(mode.scatter, scatter)) for mode in modes]
    return Posterior(scattered, level_matters=True)


def _modes(fit: Fit, member: Member, likelihood: AnyLikelihood) -> list[Mode]:
    """Laplace's approximation. A fit that is only linear shares its weight with a curved one, if that is likelier."""
    last = member.history[-1]

    def mode(share: float, each: Floats) -> Mode:
        without_turns = [likelihood.unpack(deviation)[0] for deviation in each]
        return Mode(share * member.weight, last.reward, np.array(without_turns))

    laplace = deviations(member.start, last.parameters, likelihood)
    if member.kind != LinearReward.kind or len(fit.members) > 1:
        return [mode(1, laplace)]
    curved = bent(fit.task, likelihood, member.start.evaluate(last.parameters).reward, laplace)
    doubt = _doubt(curved.log_bayes_factor)
    widened = np.concatenate([laplace, WIDENING * curved.deviations])
    return [mode(1 - doubt, laplace), _scattered(mode(doubt, widened))]


def _doubt(log_bayes_factor: float) -> float:
    """The share that a rigid model gives up to an alternative: 0 until that is the likelier, and then towards 1."""
    log_odds = log_bayes_factor + np.log(ODDS_OF_MISFIT)
    return float(-np.expm1(-max(log_odds, 0)))


def _rival(reward: Floats, sample: Likelihood) -> Rival:
    """It knows nothing of `reward` but its shape and, if episodes can end, its level."""
    if not sample.mdp.terminal.any():
        return Rival(sample, np.zeros_like(reward))
    level = np.average(sample.mdp.reward_table(reward), weights=sample.counts)
    return Rival(sample, np.full_like(reward, level), LEVEL_SD)


def _misfit(reward: Floats, sample: Likelihood) -> float:
    """The doubt that comes of the alternative in which each state's reward gains a free amount."""
    rival = Rival(sample, reward)
    log_likelihood, _ = sample(reward)
    return _doubt(rival.log_evidence - log_likelihood)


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
