"""The race between a fit's starts: most are dropped after a few steps, and only the leader climbs to the top."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

import numpy as np
from scipy.special import softmax

from model.irl.ascent import Ascent, Cancelled
from model.irl.climbing import Climbers
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Start
from model.irl.steps import OnStep

HALVING_STEPS = (12, 25)  # at each, the lower half of each kind drops out
HEAT_STEPS = 50  # the rest are then weighed by their evidence
FINAL_STEPS = 200  # for the leader
HEAT_TOLERANCE = 1e-4  # on a step's gain, relative to the loss
TEMPERATURE = 2.0  # the evidence is approximate, so a lead in it counts for this many times less


def race(
    starts: Sequence[Start], likelihood: AnyLikelihood, on_step: OnStep | None, threads: int
) -> dict[Ascent, float]:
    """The members of the result, with their weights."""
    with Climbers(starts, likelihood, on_step, threads) as climbers:
        try:
            return _run(climbers)
        except Cancelled:
            alike = [ascent for ascent in climbers.ascents if ascent.start.kind == starts[0].kind]
            best = max(alike, key=Ascent.height)
            best.stop_reason = "cancelled"
            return {best: 1.0}


def _run(climbers: Climbers) -> dict[Ascent, float]:
    runners = climbers.ascents
    if len({ascent.start.kind for ascent in runners}) == 1:  # they share an objective: the highest takes all
        climbers.climb(runners, FINAL_STEPS)
        return {max(runners, key=Ascent.height): 1.0}

    for last_step in HALVING_STEPS:
        climbers.climb(runners, last_step, HEAT_TOLERANCE)
        runners = _higher_halves(runners)
    climbers.climb(runners, HEAT_STEPS, HEAT_TOLERANCE)
    evidence = _weighed(runners)
    for ascent in evidence:
        if ascent.stop_reason == "step limit":
            ascent.stop_reason = "overtaken"

    leader = max(evidence, key=evidence.__getitem__)
    climbers.climb([leader], FINAL_STEPS)
    evidence[leader] = leader.evidence()
    weights = softmax(np.array(list(evidence.values())) / TEMPERATURE)
    return dict(zip(evidence, weights, strict=True))


def _higher_halves(ascents: Sequence[Ascent]) -> list[Ascent]:
    """Each kind is halved by itself, since only starts of one kind share an objective."""
    kept = []
    for _, group in groupby(ascents, key=lambda ascent: ascent.start.kind):
        alike = sorted(group, key=Ascent.height, reverse=True)
        kept += alike[: ceil(len(alike) / 2)]
    return kept


def _weighed(ascents: Sequence[Ascent]) -> dict[Ascent, float]:
    """The log evidence, which is costly, of those that could be in the lead, and of one with a latent layer."""
    hopefuls = sorted(ascents, key=Ascent.best_case, reverse=True)
    first_latent = next((ascent for ascent in hopefuls if ascent.has_latent), None)
    evidence: dict[Ascent, float] = {}
    for ascent in hopefuls:
        if ascent is first_latent or ascent.best_case() > max(evidence.values(), default=-np.inf):
            evidence[ascent] = ascent.evidence()
    return evidence
