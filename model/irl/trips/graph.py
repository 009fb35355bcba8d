"""The states that a traveller can be in, and the moves between them."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from model.arrays import Floats, Ints


class Graph:
    """`edges` is (E, 2): the states that each leads from and to. `coordinates` is (S, 2), as x and y.

    People name the states by their `labels`, or without any by number. On a grid, `actions` has each edge's action.
    """

    def __init__(
        self,
        n_states: int,
        edges: Ints,
        coordinates: Floats | None = None,
        labels: Sequence[Hashable] | None = None,
        actions: Ints | None = None,
    ) -> None:
        self.n_states = n_states
        self.edges = edges
        self.coordinates = coordinates
        self.labels = labels
        self.actions = actions
        # A move's key is tail * S + head. The moves are sorted by key, and so by tail.
        self._keys, self.move_of_edge = np.unique(edges @ (n_states, 1), return_inverse=True)
        self.tails, self.heads = np.divmod(self._keys, n_states)
        # State s has the moves from first_move[s] up to first_move[s + 1].
        self.first_move: Ints = np.searchsorted(self.tails, np.arange(n_states + 1))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """(S, S), with 1 for each move."""
        shape = (self.n_states, self.n_states)
        return sparse.csr_array((np.ones(len(self.heads)), self.heads, self.first_move), shape)

    def moves(self, tails: Ints, heads: Ints) -> Ints:
        """The move between each pair of states, or -1 if there is none."""
        keys = tails * self.n_states + heads
        found = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[found] == keys, found, -1)

    def states(self, names: Iterable[Hashable], where: str) -> Ints:
        """The states that have these labels or numbers. `where` names the sequence in an error."""
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise TypeError(f"{where} must be a sequence of states, not {names!r:.40}.")
        listed = names.tolist() if isinstance(names, np.ndarray) else list(names)
        states = np.array([self._state(name) for name in listed], int)
        if (states < 0).any():
            step = (states < 0).argmax()
            raise ValueError(f"{where}, step {step}: {self._unknown(listed[step])}")
        return states

    def state(self, name: Hashable, where: str) -> int:
        """The state that has this label or number."""
        if (state := self._state(name)) < 0:
            raise ValueError(f"{where}: {self._unknown(name)}")
        return state

    def name(self, state: int) -> Hashable:
        """What people call a state."""
        return int(state) if self.labels is None else self.labels[state]

    def names(self, states: Ints) -> np.ndarray:
        """The same, for an array of states."""
        return states if self.labels is None else np.fromiter(map(self.name, states), object)

    def path(self, states: Ints, where: str) -> tuple[Ints, Ints]:
        """A path's states and its moves. A repeated state is a wait, and is dropped, unless an edge loops there."""
        moves = self.moves(states[:-1], states[1:])
        is_wait = (moves < 0) & (states[:-1] == states[1:])
        is_missing = (moves < 0) & ~is_wait
        if is_missing.any():
            step = int(is_missing.argmax())
            raise ValueError(f"{where}, step {step}: {self.no_link(states[step], states[step + 1])}.")
        return states[np.append(True, ~is_wait)], moves[~is_wait]

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        labels = range(self.n_states) if self.labels is None else self.labels
        return {label: number for number, label in enumerate(labels)}

    def _state(self, name: object) -> int:
        try:
            return self._numbers.get(name, -1)
        except TypeError:  # such as a list
            return -1

    def _unknown(self, name: object) -> str:
        if self.labels is not None:
            return f"no state is called {name!r:.60}. The first is called {self.labels[0]!r:.60}."
        advice = " For a cell, use grid.state(cell)." if self.actions is not None else ""
        return f"there is no state {name!r:.60}: they run from 0 to {self.n_states - 1}.{advice}"

    def no_link(self, tail: int, head: int) -> str:
        """Why a move cannot be made."""
        problem = f"no link leads from {self.name(tail)!r} to {self.name(head)!r}"
        if self.adjacency[head, tail]:
            return f"{problem}, though one leads the other way"
        if head not in breadth_first_order(self.adjacency, tail, return_predecessors=False):
            return f"{problem}, which cannot be reached from there at all"
        return problem
