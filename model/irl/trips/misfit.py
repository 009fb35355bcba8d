"""How much reward a fit to trips has left unexplained, place by place.

If each entry of the true reward differs from the fitted one by a random amount of SD τ, two halves of the trips pull it
the same way: the product of their gradients averages τ² tr(H₁ H₂), where H is a half's Hessian. Chance alone gives 0.
"""

import numpy as np

from model.arrays import Floats
from model.irl.mdp import Task
from model.irl.trips.likelihood import TripLikelihood
from model.irl.trips.trips import Trips

PROBES = 4  # random directions, which estimate the trace
NUDGE = 1e-5


def unexplained_sd(task: Task, trips: Trips, reward: Floats, turn_costs: dict[str, float]) -> float:
    """The estimate of τ."""
    if len(trips) < 2:
        return 0.0
    probes = np.random.default_rng(0).choice([-1.0, 1.0], (PROBES, *reward.shape))

    def pulls(half: Trips) -> tuple[Floats, Floats]:
        """The gradient, and the Hessian times each probe."""
        likelihood = TripLikelihood(task, half)
        rewards = [reward, *(reward + NUDGE * probes)]
        slopes = [likelihood(likelihood.pricing.pack(each, turn_costs))[1][: reward.size] for each in rewards]
        return slopes[0], (np.array(slopes[1:]) - slopes[0]) / NUDGE

    first_slope, first_bends = pulls(trips[::2])
    second_slope, second_bends = pulls(trips[1::2])
    trace = np.vdot(first_bends, second_bends) / PROBES
    return float(np.sqrt(max(first_slope @ second_slope, 0) / trace)) if trace > 0 else 0.0
