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
NUDGE = 1e-5  # the step of a finite difference


def unexplained_sd(task: Task, trips: Trips, reward: Floats, turn_costs: dict[str, float]) -> float:
    """The estimate of τ, for a fitted `reward` in the task's shape. It is 0 if the halves do not agree."""
    if len(trips) < 2:
        return 0.0
    probes = np.random.default_rng(0).choice([-1.0, 1.0], (PROBES, *reward.shape))

    def pulls(half: Trips) -> tuple[Floats, Floats]:
        """The gradient, and the Hessian times each probe."""
        likelihood = TripLikelihood(task, half)

        def slope_at(nudged: Floats) -> Floats:
            _, gradient = likelihood(likelihood.pricing.pack(nudged, turn_costs))
            return gradient[: reward.size]

        slope = slope_at(reward)
        nudged_slopes = np.array([slope_at(reward + NUDGE * probe) for probe in probes])
        return slope, (nudged_slopes - slope) / NUDGE

    first_slope, first_bends = pulls(trips[::2])
    second_slope, second_bends = pulls(trips[1::2])
    trace = np.vdot(first_bends, second_bends) / PROBES
    return float(np.sqrt(max(first_slope @ second_slope, 0) / trace)) if trace > 0 else 0.0
