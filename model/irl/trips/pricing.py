"""From the reward that a model gives to the reward of each link."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from model.arrays import Floats, Ints
from model.irl.mdp import Task
from model.irl.trips.graph import Graph
from model.irl.trips.network import NetworkTask
from model.irl.trips.positions import Positions

MISMATCH = "These trips were made on another grid or network than the task's. Make both from the same one."


class Pricing:
    """A *price list* is the task's reward, flattened, followed by the reward of each kind of turn.

    On a grid, a move earns the reward of the cell that it enters, or that of its action if the reward is (S, A). On a
    network it earns its edge's. Parallel edges are alternatives, so their weights add up.
    """

    def __init__(self, task: Task, positions: Positions) -> None:
        self.positions = positions
        self.shape = task.features.shape[:-1]
        self.n_entries = int(np.prod(self.shape))
        self.size = self.n_entries + len(positions.turn_names)
        graph = positions.graph
        self._entry_of_edge = _entries(task, graph)
        self._is_parallel = len(graph.edges) > len(graph.tails)
        n_parallel = np.bincount(graph.move_of_edge)[graph.move_of_edge]
        self._even = self._derivative(1 / n_parallel)  # as if parallel edges shared their move evenly

    def pack(self, reward: Floats, turn_costs: Mapping[str, float]) -> Floats:
        """The price list of a reward in the task's shape. A kind of turn that is not named costs nothing."""
        names = self.positions.turn_names
        if reward.shape != self.shape:
            raise ValueError(f"reward must have shape {self.shape}, not {reward.shape}.")
        if unknown := set(turn_costs) - set(names):
            raise ValueError(f"These trips have no turn called {unknown.pop()!r}. They have {list(names)}.")
        return np.append(reward, [-turn_costs.get(name, 0.0) for name in names])

    def unpack(self, prices: Floats) -> tuple[Floats, dict[str, float]]:
        """The reward in the task's shape, and the turns' costs by name."""
        costs = (-prices[self.n_entries :]).tolist()
        reward = prices[: self.n_entries].reshape(self.shape)
        return reward, dict(zip(self.positions.turn_names, costs, strict=True))

    def __call__(self, prices: Floats) -> tuple[Floats, sparse.csr_array]:
        """The links' rewards, and their (links, prices) derivative."""
        if not self._is_parallel:
            return self._even @ prices, self._even
        graph = self.positions.graph
        by_edge = prices[self._entry_of_edge]
        by_move = np.full(len(graph.tails), -np.inf)
        np.logaddexp.at(by_move, graph.move_of_edge, by_edge)
        by_turn = np.append(prices[self.n_entries :], 0)  # kind -1 costs nothing
        shares = np.exp(by_edge - by_move[graph.move_of_edge])
        return by_move[self.positions.move] + by_turn[self.positions.turn], self._derivative(shares)

    def uses(self, link_counts: Floats) -> Floats:
        """How often each entry of the reward is earned, in the task's shape."""
        counts, _ = self.unpack(link_counts @ self._even)
        return counts

    def _derivative(self, shares: Floats) -> sparse.csr_array:
        """(links, prices): the derivative of the links' rewards, given each edge's share in its move."""
        positions = self.positions
        graph = positions.graph
        by_move = sparse.csr_array((shares, (graph.move_of_edge, self._entry_of_edge)), (len(graph.tails), self.size))
        turning = np.flatnonzero(positions.turn >= 0)
        places = (turning, self.n_entries + positions.turn[turning])
        by_turn = sparse.csr_array((np.ones(len(turning)), places), (len(positions.move), self.size))
        return by_move[positions.move] + by_turn


def _entries(task: Task, graph: Graph) -> Ints:
    """Which entry of the flattened reward each edge earns."""
    tails, heads = graph.edges.T
    if isinstance(task, NetworkTask):
        if not np.array_equal(task.graph.edges, graph.edges):
            raise ValueError(MISMATCH)
        return np.arange(len(heads))
    mdp = task.mdp
    if graph.actions is None or graph.n_states != mdp.n_states:
        raise ValueError(MISMATCH)
    possible = mdp.transitions.tocoo()
    sources = possible.row // mdp.n_actions
    moves = graph.moves(sources.astype(int), possible.col)[sources != possible.col]
    if (moves < 0).any() or not np.bincount(moves, minlength=len(heads)).all():
        raise ValueError(MISMATCH)
    return heads if task.features.ndim == 2 else tails * mdp.n_actions + graph.actions
