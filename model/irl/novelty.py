"""How much a demonstration from each state would show that the others have not, judged by the features alone.

The states with the most to lose tend to be oddities, and what is learned there carries over to few others. This measure
favours states that are unlike any visited, yet like many that are not. It is the variance, summed over states, that
observing one state would remove from a plain Gaussian process on the features.
"""

import numpy as np

from model.arrays import Floats
from model.irl.mdp import Demos, Task
from model.irl.rewards import Scaler, spread_rows
from model.kernels import rbf, whitener

RADIUS = 1.5  # of the cloud of all states' features, in the kernel's lengths
NOISE = 0.1  # the variance of what a visit shows of a state's reward, whose prior variance is 1
MOST_ROWS = 512  # of visited states, and of the states to sum over, which keeps the cost linear


def novelty(task: Task, demos: Demos) -> Floats:
    """(S,) numbers that are not negative. Only their ratios mean anything."""
    rng = np.random.default_rng(0)
    points = Scaler(task)(task.features).reshape(task.mdp.n_states, -1)
    points *= RADIUS / (np.sqrt(points.var(0).sum()) or 1)
    visited = spread_rows(points[demos.counts(task.mdp).any(1)], MOST_ROWS, rng)
    explained = rbf(points, visited) @ whitener(rbf(visited, visited), NOISE).T
    others = rng.permutation(len(points))[:MOST_ROWS]
    covariance = rbf(points, points[others]) - explained @ explained[others].T
    variance = 1 - (explained**2).sum(1)
    return (covariance**2).sum(1) / (variance + NOISE)
