"""What it costs to choose routes by a learned reward, where the true one is known."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from model.arrays import Floats, finite
from model.irl.trips.graph import Graph

ORIGINS = 24  # the states that routes are scored from
LEAST_COST = 1e-3  # a route finder needs every step to cost something


class RouteReferee:
    """Scores (S,) rewards for entering each state, on the best routes from a fixed sample of origins to all states."""

    def __init__(self, graph: Graph, true_reward: Floats) -> None:
        self._graph = graph
        self._truth = true_reward
        self._origins = np.random.default_rng(0).permutation(graph.n_states)[:ORIGINS]
        self._best = self._true_value(true_reward)
        self._at_stake = self.value_difference(-np.ones(graph.n_states))

    def value_difference(self, reward: ArrayLike) -> float:
        """The true reward that a trip loses, on average."""
        return max(self._best - self._true_value(finite(reward, "reward")), 0.0)

    def regrets(self, rewards: Iterable[ArrayLike]) -> Iterator[float]:
        """The regret of each reward in turn."""
        return (self.as_regret(self.value_difference(reward)) for reward in rewards)

    def as_regret(self, value_difference: float) -> float:
        """0 is optimal, and 1 is no better than a shortest route."""
        if not self._at_stake:
            raise ValueError("Under this true reward every shortest route is optimal, so regret has no scale.")
        return value_difference / self._at_stake

    def _true_value(self, reward: Floats) -> float:
        """The mean true reward of the routes that are best for `reward`."""
        graph = self._graph
        step_costs = np.maximum(-reward, LEAST_COST)
        costs = sparse.csr_array((step_costs[graph.heads], graph.heads, graph.first_move))
        _, before = dijkstra(costs, indices=self._origins, return_predecessors=True)
        totals = np.where(before < 0, 0, self._truth)
        before = np.where(before < 0, self._origins[:, None], before)
        for _ in range(graph.n_states.bit_length()):  # each pass doubles how far back the totals reach
            totals = totals + np.take_along_axis(totals, before, 1)
            before = np.take_along_axis(before, before, 1)
        return float(totals.mean())
