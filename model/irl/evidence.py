"""Laplace's approximation to a fitted start's evidence, which compares models that share no objective."""

from itertools import chain

import numpy as np

from model.arrays import Floats
from model.irl.likelihood import Likelihood
from model.irl.rewards import Blocks, Start

HYPERPARAMETER_SD = 2.0  # how uncertain each was beforehand. Most are logarithms.
# Log prior odds by kind, tuned on seeds 0-39. The approximation flatters the others beside the deep model.
HEAD_STARTS = {"deep": 6.0, "ridge": -5.0}
NUDGE = 1e-5


def log_evidence(start: Start, parameters: Blocks, likelihood: Likelihood) -> float:
    """The fit, less the cost of the weights, less Occam's factor for all that the demonstrations had to pin down."""
    model = start.evaluate(parameters)

    def sensitivity(name: str, index: tuple[int, ...]) -> Floats:
        nudged = np.array(parameters[name])
        nudged[index] += NUDGE
        return HYPERPARAMETER_SD * (start.evaluate({**parameters, name: nudged}).reward - model.reward) / NUDGE

    nudges = (sensitivity(name, at) for name in start.hyperparameters for at in np.ndindex(np.shape(parameters[name])))
    information = likelihood.information(model.reward, chain(model.jacobian().T, nudges))
    occam = np.linalg.slogdet(np.eye(len(information)) + information)[1]
    size = sum(np.vdot(parameters[name], parameters[name]) for name in start.weights)
    return likelihood(model.reward)[0] - 0.5 * float(size + occam) + HEAD_STARTS.get(start.kind, 0)
