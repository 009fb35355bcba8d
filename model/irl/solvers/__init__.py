"""Linear systems in I - discount * P, where P (S, S) holds a policy's chances of moving from state to state.

Solving for the policy's rewards gives its values. Solving the transpose for where it starts gives its visits.
"""

from functools import cached_property

from scipy import sparse

from model.arrays import Floats
from model.irl.solvers.banded import Band, BandedSystem, narrow_band
from model.irl.solvers.graph import Graph, Rows
from model.irl.solvers.iterative import IterativeSystem

WIDEST_BAND = 100  # memory grows with the width and time with its square

PolicySystem = BandedSystem | IterativeSystem


class Solver:
    """Chooses how to solve an MDP's systems. Iterating is quickest for one rough answer, which is all Newton needs."""

    def __init__(self, transitions: sparse.csr_array, discount: float) -> None:
        self.rows = Rows.of(transitions)
        self._graph = Graph.of(transitions)
        self._discount = discount

    def system(self, policy: Floats, exact: bool = False) -> PolicySystem:
        """The system of an (S, A) policy. Ask for an `exact` one for full precision, or for many right-hand sides."""
        if exact and self._band.width <= WIDEST_BAND:
            return BandedSystem(self.rows, policy, self._discount, self._band)
        return IterativeSystem(self.rows, policy, self._discount, self._graph)

    @cached_property
    def _band(self) -> Band:
        return narrow_band(self._graph.links)
