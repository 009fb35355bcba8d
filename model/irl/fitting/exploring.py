"""Which starts would bring the demonstrations closest to the parts of the MDP that they have not come near.

A small region that pays well shows only in the paths that pass near it.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from model.arrays import Bools, Floats
from model.irl.mdp import MDP, Demos

NEAR = 2  # moves: a state this close to a path counts as explored
FAR = 32  # moves: greater distances, and states that are cut off, count as this
MOST_TARGETS = 256  # a sample of states stands for all, which keeps the cost linear
NEARLY_BEST = 0.9  # a start qualifies if it saves this share of the distance that the best one saves


def exploring_starts(mdp: MDP, demos: Demos, allowed: Bools) -> Bools:
    """The allowed states that would cut the total distance to a visited state about as much as any. (S,) booleans.

    Once every state is near a visited one, that is all of them.
    """
    distances = _distances_from_targets(mdp)
    present = distances[:, demos.counts(mdp).any(1)].min(1, keepdims=True)
    savings = np.maximum(present - distances, 0).sum(0)
    return allowed & (savings >= NEARLY_BEST * savings[allowed].max())


def _distances_from_targets(mdp: MDP) -> Floats:
    """(targets, S): the fewest moves between two states, in either direction."""
    moves = mdp.transitions.tocoo()
    graph = sparse.csr_array((moves.data, (moves.row // mdp.n_actions, moves.col)), (mdp.n_states, mdp.n_states))
    targets = np.random.default_rng(0).permutation(mdp.n_states)[:MOST_TARGETS]
    distances = dijkstra(graph, directed=False, indices=targets, unweighted=True, limit=FAR)
    return distances.clip(NEAR, FAR)
