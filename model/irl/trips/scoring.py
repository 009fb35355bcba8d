"""How well held-out trips are predicted: by a fit, and by rules that need no reward."""

import numpy as np

from model.arrays import Ints
from model.irl.trips.forecast import Forecaster
from model.irl.trips.graph import Graph
from model.irl.trips.positions import spread
from model.irl.trips.trips import Trips


def log_chances_without_ends(forecaster: Forecaster, trips: Trips) -> float:
    """The total log chance of the trips' moves, each forecast from the path before it, with no destination given."""
    links = forecaster.positions.links
    total = 0.0
    for origin in np.unique(trips.firsts):  # trips from one origin share their solves
        _, values = forecaster.values(origin)
        for number in np.flatnonzero(trips.firsts == origin):
            positions, taken = forecaster.positions.along(origin, trips.moves[number])
            deciders, options = spread(links.first, positions[:-1])
            odds = np.exp(forecaster.rewards[options] + values[links.heads[options]] - values[links.tails[options]])
            made = forecaster.rewards[taken] + values[positions[1:]] - values[positions[:-1]]
            total += (made - np.log(np.bincount(deciders, odds))).sum()
    return float(total)


def rule_scores(seen: Trips, unseen: Trips) -> tuple[float, float, float]:
    """The total log chance of the unseen moves: uniformly, by their frequencies in each state, and by the last move.

    On a grid, the last move counts only by its direction, so it is learned from all cells together.
    """
    graph = seen.graph
    ways = _ways(graph)
    seen_moves = np.concatenate(seen.moves)
    moves = np.concatenate(unseen.moves)
    deciders, options = spread(graph.first_move, graph.tails[moves])

    def total(odds: np.ndarray) -> float:
        return float(np.log(odds[options == moves[deciders]] / np.bincount(deciders, odds)).sum())

    by_state = 1.0 + np.bincount(seen_moves, minlength=len(ways))[options]
    # Each pair of a previous way and a next one becomes one number, so that searching counts how often it was seen.
    n_ways = ways.max() + 1
    known = np.sort(_previous(seen, ways) * n_ways + ways[seen_moves])
    asked = _previous(unseen, ways)[deciders] * n_ways + ways[options]
    by_previous = 1.0 + np.searchsorted(known, asked, "right") - np.searchsorted(known, asked)
    return total(np.ones(len(options))), total(by_state), total(by_previous)


def _ways(graph: Graph) -> Ints:
    """What each move counts as: its direction on a grid, and otherwise itself."""
    ways = np.arange(len(graph.tails))
    if graph.actions is not None:
        ways[graph.move_of_edge] = graph.actions
    return ways


def _previous(trips: Trips, ways: Ints) -> Ints:
    """For each move, the way of the one before it, or -1."""
    return np.concatenate([np.append(-1, ways[moves[:-1]]) for moves in trips.moves])
