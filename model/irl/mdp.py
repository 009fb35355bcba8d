"""What an inverse RL problem is made of: an MDP, features of its states, and demonstrations."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from model.arrays import Bools, Floats, Ints, finite
from model.irl.solvers import Solver

EXPECTED_AXES = (
    "transitions must be dense with axes (state, action, next state), or sparse with shape (S * A, S) and row s * A + a"
)


class MDP:
    """A tabular Markov decision process with S states and A actions, and without a reward. It is stored sparsely.

    Parameters
    ----------
    transitions : The chance of each next state: dense (S, A, S), or SciPy sparse (S * A, S) with row s * A + a.
        The rows of unavailable actions and of terminal states are ignored.
    discount : At least 0, and below 1.
    available : (S, A) booleans: the actions that can be taken. By default, all of them.
    terminal : (S,) booleans: the states that pay their reward once and end the episode. By default, none.
    """

    def __init__(
        self,
        transitions: ArrayLike | sparse.sparray,
        discount: float = 0.9,
        available: ArrayLike | None = None,
        terminal: ArrayLike | None = None,
    ) -> None:
        self.discount = checked_discount(discount)
        matrix = _as_rows(transitions)
        self.n_states: int = matrix.shape[1]
        self.n_actions: int = matrix.shape[0] // self.n_states
        self.terminal = _mask(terminal, (self.n_states,), "terminal", default=False)
        self.available = _mask(available, (self.n_states, self.n_actions), "available", default=True)
        stuck = ~self.available.any(1)
        if (stuck & ~self.terminal).any():
            state = np.argmax(stuck & ~self.terminal)
            raise ValueError(f"State {state} has no available action: give it one, or mark it terminal.")
        self.available[stuck] = True
        self.transitions = _normalised(matrix, self.available & ~self.terminal[:, None])

    @classmethod
    def from_gymnasium(cls, env: Any, discount: float = 0.9) -> Self:
        """The MDP of a toy-text `env`, with its state numbers. A state that ends an episode is terminal."""
        table = getattr(getattr(env, "unwrapped", env), "P", None)
        if table is None:
            raise ValueError(f"{env} has no table of transitions, P. FrozenLake, CliffWalking and Taxi do.")
        n_states = len(table)
        n_actions = len(table[0])
        outcomes = [
            (state * n_actions + action, chance, next_state, ends)
            for state in table
            for action in table[state]
            for chance, next_state, _reward, ends in table[state][action]
        ]
        rows, chances, nexts, ends = zip(*outcomes, strict=True)
        transitions = sparse.csr_array((chances, (rows, nexts)), (n_states * n_actions, n_states))
        terminal = np.isin(np.arange(n_states), np.compress(ends, nexts))
        return cls(transitions, discount, terminal=terminal)

    def __repr__(self) -> str:
        return f"MDP({self.n_states} states, {self.n_actions} actions, discount={self.discount})"

    @cached_property
    def solver(self) -> Solver:
        """Solves the linear systems that evaluate a policy. It keeps what all policies share."""
        return Solver(self.transitions, self.discount)

    def state_mask(self, values: ArrayLike | None, name: str) -> Bools:
        """(S,) booleans, checked. None stands for all states."""
        return _mask(values, (self.n_states,), name, default=True)

    def reward_table(self, reward: ArrayLike) -> Floats:
        """A reward of shape (S,) or (S, A), checked, as (S, A)."""
        reward = finite(reward, "reward")
        if reward.shape not in ((self.n_states,), self.available.shape):
            raise ValueError(
                f"reward must have shape ({self.n_states},) or {self.available.shape}, not {reward.shape}."
            )
        return reward if reward.ndim == 2 else np.repeat(reward[:, None], self.n_actions, axis=1)


class Task:
    """What a reward is learned in: an MDP, and the features that the reward may depend on.

    Parameters
    ----------
    mdp : It has S states and A actions.
    features : (S, F) for a reward of states, or (S, A, F) for a reward of actions.
    spatial : Whether the first two features are a position on a map, in the same unit. DGP-IRL then warps the map
        itself, and each further feature adds to the reward in the same way wherever it occurs.
    """

    def __init__(self, mdp: MDP, features: ArrayLike, spatial: bool = False) -> None:
        self.mdp = mdp
        self.features = finite(features, "features")
        self.spatial = spatial
        shape = self.features.shape
        fewest = 2 if spatial else 1
        if shape[:-1] not in ((mdp.n_states,), mdp.available.shape) or shape[-1] < fewest:
            raise ValueError(
                f"features must have one row per state ({mdp.n_states}) and {fewest} or more columns, "
                f"not shape {shape}."
            )

    @property
    def typical_features(self) -> Floats:
        """What a reward model takes each feature's scale from."""
        return self.features

    def __repr__(self) -> str:
        return f"Task({self.mdp}, {self.features.shape[-1]} features)"


class Demos:
    """Demonstrations by an agent that follows one policy. For paths that each have a destination, see `Trips`.

    Parameters
    ----------
    paths : Each is a (T, 2) integer array of (state, action). T may vary.
    """

    def __init__(self, paths: Iterable[ArrayLike]) -> None:
        self.paths = tuple(_as_path(path, number) for number, path in enumerate(paths))
        if not self.paths:
            raise ValueError("There are no demonstrations: give at least one path.")

    @classmethod
    def from_sequences(cls, states: Iterable[ArrayLike], actions: Iterable[ArrayLike]) -> Self:
        """From separate sequences: for each demonstration, (T,) `actions`, and (T,) or (T + 1,) `states`."""
        visited = [np.asarray(each) for each in states]
        taken = [np.asarray(each) for each in actions]
        if len(visited) != len(taken):
            raise ValueError(f"There are {len(visited)} sequences of states but {len(taken)} of actions.")
        for number, (s, a) in enumerate(zip(visited, taken, strict=True)):
            if s.ndim != 1 or a.ndim != 1 or len(s) - len(a) not in (0, 1):
                raise ValueError(
                    f"Demonstration {number} needs T actions and T or T + 1 states, not shapes {a.shape} and {s.shape}."
                )
        return cls(np.column_stack([s[: len(a)], a]) for s, a in zip(visited, taken, strict=True))

    def __len__(self) -> int:
        return len(self.paths)

    def __repr__(self) -> str:
        return f"Demos({len(self)} paths, {sum(map(len, self.paths))} steps)"

    def counts(self, mdp: MDP) -> Floats:
        """How often each action was taken in each state, as an (S, A) array."""
        states, actions = self._steps_in(mdp)
        counts = np.bincount(states * mdp.n_actions + actions, minlength=mdp.available.size)
        return counts.reshape(mdp.available.shape).astype(float)

    def check(self, mdp: MDP) -> None:
        """Raise a ValueError that names the path and the step, at the first step that `mdp` rules out."""
        states, _ = self._steps_in(mdp)
        gaps = self._gaps(mdp)
        if not gaps.any():
            return
        row = gaps.argmax()
        if mdp.terminal[states[row]]:
            problem = f"that state is terminal, yet the path goes on to state {states[row + 1]}"
        else:
            problem = f"that action never leads to the path's next state, {states[row + 1]}"
        advice = "Check how states and actions are numbered. If steps are only missing, use demos.split_at_gaps(mdp)"
        self._refuse(gaps, f"{problem}. {advice}")

    def split_at_gaps(self, mdp: MDP) -> Demos:
        """The same steps, with a new path begun wherever `mdp` rules out the move from one step to the next."""
        is_last = self._gaps(mdp)
        is_last[self._ends - 1] = True
        return Demos(np.split(np.concatenate(self.paths), np.flatnonzero(is_last)[:-1] + 1))

    @property
    def _ends(self) -> Ints:
        """Where each path ends, when they are laid end to end."""
        return np.cumsum([len(path) for path in self.paths])

    def _steps_in(self, mdp: MDP) -> tuple[Ints, Ints]:
        """The states and the actions of all the steps, which must exist in `mdp`."""
        states, actions = np.concatenate(self.paths).T
        self._refuse((states < 0) | (states >= mdp.n_states), f"states run from 0 to {mdp.n_states - 1}")
        self._refuse((actions < 0) | (actions >= mdp.n_actions), f"actions run from 0 to {mdp.n_actions - 1}")
        self._refuse(~mdp.available[states, actions], "that action is unavailable in that state")
        return states, actions

    def _gaps(self, mdp: MDP) -> Bools:
        """Which steps cannot lead to the next one. A path may rest in a terminal state, which changes no fit."""
        states, actions = self._steps_in(mdp)
        nexts = np.roll(states, -1)
        is_possible = mdp.transitions[states * mdp.n_actions + actions, nexts] > 0
        is_possible |= mdp.terminal[states] & (nexts == states)
        is_possible[self._ends - 1] = True
        return ~is_possible

    def _refuse(self, faulty: Bools, problem: str) -> None:
        if faulty.any():
            row = faulty.argmax()
            number = np.searchsorted(self._ends, row, side="right")
            step = row - self._ends[number] + len(self.paths[number])
            state, action = self.paths[number][step]
            raise ValueError(f"Demonstration {number}, step {step} (state {state}, action {action}): {problem}.")


def checked_demos(demos: object) -> Demos:
    """`demos` itself, or a TypeError that says how to make Demos."""
    if not isinstance(demos, Demos):
        raise TypeError(f"demos must be Demos, not {type(demos).__name__}: use Demos(paths) or grid.demos(paths).")
    return demos


def checked_discount(discount: float) -> float:
    """The discount as a float, or a ValueError unless 0 <= discount < 1."""
    if not 0 <= discount < 1:
        raise ValueError(f"discount must be at least 0 and below 1, not {discount}.")
    return float(discount)


def _as_rows(transitions: ArrayLike | sparse.sparray) -> sparse.csr_array:
    if sparse.issparse(transitions):
        matrix = sparse.csr_array(transitions, dtype=float, copy=True)
        if matrix.ndim != 2 or 0 in matrix.shape or matrix.shape[0] % matrix.shape[1]:
            raise ValueError(f"{EXPECTED_AXES}; got shape {matrix.shape}.")
        matrix.sum_duplicates()
        return matrix
    dense = np.asarray(transitions, dtype=float)
    if dense.ndim != 3 or not dense.size or dense.shape[0] != dense.shape[2]:
        raise ValueError(f"{EXPECTED_AXES}; got shape {dense.shape}.")
    return sparse.csr_array(dense.reshape(-1, len(dense)))


def _mask(values: ArrayLike | None, shape: tuple[int, ...], name: str, default: bool) -> Bools:
    mask = np.full(shape, default) if values is None else np.asarray(values)
    if mask.shape != shape or not np.isin(mask, (0, 1)).all():
        raise ValueError(f"{name} must be booleans of shape {shape}, not {mask.dtype} of shape {mask.shape}.")
    return mask.astype(bool)


def _normalised(matrix: sparse.csr_array, used: Bools) -> sparse.csr_array:
    """Empty the unused rows, and check that the rest are distributions."""
    lengths = np.diff(matrix.indptr)
    matrix.data[np.repeat(~used.ravel(), lengths)] = 0
    invalid = ~(matrix.data >= 0)
    if invalid.any():
        row = np.searchsorted(matrix.indptr, invalid.argmax(), side="right") - 1
        state, action = divmod(row, used.shape[1])
        raise ValueError(f"State {state}, action {action} has a negative or NaN transition probability.")
    totals = matrix.sum(1)
    wrong = used.ravel() & (abs(totals - 1) > 1e-5)
    if wrong.any():
        state, action = divmod(wrong.argmax(), used.shape[1])
        raise ValueError(
            f"The probabilities of state {state}, action {action} sum to {totals[wrong][0]:.6g}, not 1 "
            f"({EXPECTED_AXES})."
        )
    matrix.data /= np.repeat(np.where(totals > 0, totals, 1), lengths)  # near discount 1, even rounding adds up
    matrix.eliminate_zeros()
    return matrix


def _as_path(path: ArrayLike, number: int) -> Ints:
    pairs = np.asarray(path)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise ValueError(
            f"Demonstration {number} must be a (T, 2) array of (state, action) with T >= 1, not shape {pairs.shape}."
        )
    if pairs.dtype.kind not in "iu" and (finite(pairs, f"Demonstration {number}") % 1).any():
        raise ValueError(f"Demonstration {number} must hold whole numbers: states and actions are indices.")
    return pairs.astype(np.int64)
