"""The race between a fit's starts: half are dropped early, and only those near the lead climb to the top."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

import numpy as np
from scipy.special import softmax

from model.irl.fitting.ascent import Ascent, Cancelled
from model.irl.fitting.climbing import Climbers
from model.irl.fitting.steps import OnStep
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Start

CUT_STEP = 25  # the lower half of each kind drops out here. An earlier or deeper cut doubles some worlds' regret.
HEAT_STEPS = 50  # the rest are then weighed by their evidence
FINAL_STEPS = 200  # for those in reach of the lead
REACH = 15.0  # in log evidence
TEMPERATURE = 2.0  # the evidence is approximate, so a lead in it counts for this many times less


def race(
    starts: Sequence[Start], likelihood: AnyLikelihood, on_step: OnStep | None, threads: int
) -> dict[Ascent, float]:
    """Climb the starts, and return those that have a share in the result, with weights that sum to 1."""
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

    climbers.climb(runners, CUT_STEP)
    runners = _upper_half(runners)
    climbers.climb(runners, HEAT_STEPS)
    evidence = _weighed(runners)

    lead = max(evidence.values())
    unfinished = [ascent for ascent in evidence if ascent.can_go_on]
    finalists = [ascent for ascent in unfinished if evidence[ascent] >= lead - REACH]
    climbers.climb(finalists, FINAL_STEPS)
    for ascent in unfinished:
        if ascent in finalists:
            evidence[ascent] = ascent.evidence()
        else:
            ascent.stop_reason = "overtaken"
    weights = softmax(np.array(list(evidence.values())) / TEMPERATURE)
    return dict(zip(evidence, weights, strict=True))


def _upper_half(ascents: Sequence[Ascent]) -> list[Ascent]:
    """Each kind is cut by itself, since only starts of one kind share an objective."""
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
