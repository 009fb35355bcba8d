"""Laplace's approximation around a fitted start: its evidence, which compares models, and its uncertainty.

The reward is taken to be linear in K parameters, each scaled to a standard normal prior. With weights w, and H the
(K, K) Fisher information in the demonstrations, the posterior covariance is (I + H)⁻¹, and

    log evidence = log likelihood - |w|² / 2 - log det(I + H) / 2.

The last term is Occam's factor.
"""

import numpy as np

from model.arrays import Floats
from model.irl.likelihood import AnyLikelihood
from model.irl.rewards import Blocks, Start
from model.kernels import whitener

HYPERPARAMETER_SD = 2.0  # how uncertain each was beforehand. Most are logarithms.
# Log prior odds by kind, tuned on seeds 0-39. The approximation flatters the others beside the deep model.
HEAD_STARTS = {"deep": 6.0, "ridge": -5.0}
NUDGE = 1e-5  # the step of a finite difference
VAGUE = 1e-8  # the precision that stands for no prior


def log_evidence(start: Start, parameters: Blocks, likelihood: AnyLikelihood) -> float:
    """The fit, less the cost of the weights, less Occam's factor for all that the demonstrations had to pin down."""
    reward, directions = _linearised(start, parameters)
    information = likelihood.information(reward, directions)
    occam = np.linalg.slogdet(np.eye(len(information)) + information).logabsdet
    size = sum(np.vdot(parameters[name], parameters[name]) for name in start.weights)
    log_probability, _ = likelihood(reward)
    return log_probability - 0.5 * float(size + occam) + HEAD_STARTS.get(start.kind, 0)


def deviations(start: Start, parameters: Blocks, likelihood: AnyLikelihood) -> Floats:
    """(K, *reward.shape): the posterior is the fitted reward, plus each of these times its own standard normal."""
    reward, directions = _linearised(start, parameters)
    root = whitener(likelihood.information(reward, directions), 1.0 if start.has_prior else VAGUE)
    return np.tensordot(root, np.array(directions), 1)


def _linearised(start: Start, parameters: Blocks) -> tuple[Floats, list[Floats]]:
    """The reward, and how it moves with one prior SD of each parameter. Those are views, since they can be large."""
    model = start.evaluate(parameters)

    def sensitivity(name: str, index: tuple[int, ...]) -> Floats:
        nudged = np.array(parameters[name])
        nudged[index] += NUDGE
        change = start.evaluate({**parameters, name: nudged}).reward - model.reward
        return HYPERPARAMETER_SD * change / NUDGE

    nudges = [sensitivity(name, at) for name in start.hyperparameters for at in np.ndindex(np.shape(parameters[name]))]
    return model.reward, [*np.moveaxis(model.jacobian(), -1, 0), *nudges]
