"""Where a new trip is likely to end, before it has moved: near where trips that began near it ended."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from model.arrays import Floats
from model.irl.trips.trips import Trips

NEAR_START = 2.0  # moves: the SD within which a known trip's start counts as this one's
ANY_START = 1.0  # trips' worth of belief that is shared among all the known ends, wherever those trips began
BLUR = (0.5, 0.5)  # the share of each end that moves to a neighbour, at each pass
ANYWHERE = 0.5  # trips' worth of belief that is spread over all the states


class Ends:
    """A prior over destinations, learned from where `trips` began and ended."""

    def __init__(self, trips: Trips) -> None:
        self._trips = trips
        adjacency = trips.graph.adjacency
        self._neighbours = (adjacency + adjacency.T).sign()
        self._hop = sparse.diags_array(1 / np.maximum(self._neighbours.sum(1), 1)) @ self._neighbours

    def log_prior(self, origin: int) -> Floats:
        """(S,): the log chance that a trip from `origin` ends in each state, up to a constant. None is ruled out."""
        trips = self._trips
        distances = dijkstra(self._neighbours, indices=origin, limit=4 * NEAR_START)[trips.firsts]
        likeness = np.exp(-0.5 * (distances / NEAR_START) ** 2) + ANY_START / len(trips)
        ends = np.bincount(trips.lasts, likeness, trips.graph.n_states)
        for share in BLUR:
            ends = (1 - share) * ends + share * (ends @ self._hop)
        return np.log(ends + ANYWHERE / len(ends))
