"""Slow, dense answers to check the planner against, and MDPs of several shapes."""

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from model import irl
from model.irl.rewards import Problem


def random_transitions(rng, states=7, actions=3):
    dense = rng.random((states, actions, states)) * (rng.random((states, actions, states)) < 0.4)
    dense[np.arange(states), :, rng.integers(states, size=states)] += 0.1
    return dense / dense.sum(2, keepdims=True)


def random_mdp(rng, discount):
    """With some unavailable actions, and a terminal state."""
    available = rng.random((7, 3)) < 0.7
    available[:, 0] = True
    return irl.MDP(random_transitions(rng), discount, available, np.arange(7) == 6)


def from_successors(successors):
    """(S, A, K) equally likely successors as sparse transitions."""
    states, actions, count = successors.shape
    starts = np.arange(0, successors.size + 1, count)
    return sparse.csr_array(
        (np.full(successors.size, 1 / count), successors.ravel(), starts), (states * actions, states)
    )


def graph(kind, size, rng):
    state = np.arange(size)
    if kind == "random":
        return from_successors(rng.integers(size, size=(size, 3, 2)))
    moves = {"ring": [(state + 1) % size, (state - 1) % size], "tree": [(state - 1) // 2, 2 * state + 1, 2 * state + 2]}
    return from_successors(np.stack(moves[kind], 1).clip(0, size - 1)[..., None])


def backup(mdp, reward, value):
    """The soft Bellman operator, for an MDP with no terminal state."""
    q = reward.reshape(mdp.n_states, -1) + mdp.discount * (mdp.transitions @ value).reshape(mdp.available.shape)
    return logsumexp(np.where(mdp.available, q, -np.inf), axis=1)


def directional_derivative(function, point, direction, step=1e-5):
    return (function(point + step * direction) - function(point - step * direction)) / (2 * step)


def first_start(model, task, rng, nudge=0.3):
    """A model's first start, and parameters at a random point near it."""
    problem = Problem(task, rng.integers(3, size=task.mdp.n_states), lambda basis: basis[:, 0], rng)
    start = model.entrants(problem)[0]
    moved = {name: start.origin[name] + nudge * rng.normal(size=np.shape(start.origin[name])) for name in start.free}
    return start, {**start.origin, **moved}
