"""Following a policy through an MDP."""

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats, finite, whole
from model.irl.mdp import MDP, Demos


def sample_demos(
    mdp: MDP, policy: ArrayLike, count: int, length: int, seed: int = 0, start: int | None = None
) -> Demos:
    """Simulate an agent that follows `policy`.

    Parameters
    ----------
    mdp : Where it acts.
    policy : (S, A): the chance of each action in each state.
    count : How many paths.
    length : The steps in each. A terminal state ends one early.
    seed : With one seed, a larger count only adds paths.
    start : The state in which each begins. By default, any that is not terminal is as likely as another.
    """
    policy = _checked(mdp, policy)
    rng = np.random.default_rng(seed)
    matrix = mdp.transitions
    count = whole(count, "count")
    length = whole(length, "length")
    if mdp.terminal.all():
        raise ValueError("Every state is terminal, so no demonstration can start.")
    if start is not None and mdp.terminal[_checked_start(mdp, start)]:
        raise ValueError(f"State {start} is terminal, so no demonstration can start there.")
    paths = []
    starts = np.flatnonzero(~mdp.terminal)
    for _ in range(count):
        state = int(rng.choice(starts)) if start is None else start
        path: list[tuple[int, int]] = []
        while len(path) < length and not mdp.terminal[state]:
            action = rng.choice(mdp.n_actions, p=policy[state])
            path.append((state, action))
            outcomes = _outcomes(mdp, state, action)
            state = rng.choice(matrix.indices[outcomes], p=matrix.data[outcomes])
        paths.append(path)
    return Demos(paths)


def likeliest_path(mdp: MDP, policy: ArrayLike, start: int) -> list[int]:
    """The states from `start` on, by the (S, A) policy's likeliest action and that action's likeliest outcome.

    The path ends in a terminal state, or just before it would repeat a state.
    """
    actions = _checked(mdp, policy).argmax(1)
    matrix = mdp.transitions
    path = dict.fromkeys([start])  # a set that keeps its order
    state = _checked_start(mdp, start)
    while not mdp.terminal[state]:
        outcomes = _outcomes(mdp, state, actions[state])
        state = int(matrix.indices[outcomes][matrix.data[outcomes].argmax()])
        if state in path:
            break
        path[state] = None
    return list(path)


def _checked_start(mdp: MDP, start: int) -> int:
    if not 0 <= start < mdp.n_states:
        raise ValueError(f"start must be a state from 0 to {mdp.n_states - 1}, not {start}.")
    return start


def _outcomes(mdp: MDP, state: int, action: int) -> slice:
    """Where the action's next states and their chances lie in the sparse matrix's arrays."""
    row = state * mdp.n_actions + action
    starts = mdp.transitions.indptr
    return slice(starts[row], starts[row + 1])


def _checked(mdp: MDP, policy: ArrayLike) -> Floats:
    policy = finite(policy, "policy")
    if policy.shape != mdp.available.shape:
        raise ValueError(f"policy must have shape {mdp.available.shape}, not {policy.shape}.")
    if (policy < 0).any() or policy[~mdp.available].any() or abs(policy.sum(1) - 1).max() > 1e-6:
        raise ValueError("Each row of policy must be a distribution over the available actions.")
    return policy / policy.sum(1, keepdims=True)
