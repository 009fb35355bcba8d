"""From part of a path to where it goes next, where it ends, and by which routes.

With G = (I − M)⁻¹, a path from o that has reached s is bound for d with odds prior(d) G[s, d] / G[o, d]. So the
traveller acts as if each d paid a prize of prior(d) / G[o, d], and three solves serve all destinations at once.
"""

from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np

from model.arrays import Floats, Ints, whole
from model.irl.trips.ends import Ends
from model.irl.trips.positions import Positions
from model.irl.trips.sums import PathSums
from model.irl.trips.trips import Trips
from model.threads import single_threaded_blas


class Forecaster:
    """Makes forecasts from a reward for each link. The `trips` say where travellers tend to go."""

    def __init__(self, trips: Trips, rewards: Floats) -> None:
        self.positions = trips.positions
        self.rewards = rewards
        self._ends = Ends(trips)

    @single_threaded_blas()
    def __call__(self, states: Iterable[Hashable], destination: Hashable | None = None) -> Forecast:
        graph = self.positions.graph
        path = graph.states(states, "The path so far")
        if not len(path):
            raise ValueError("The path so far needs at least one state.")
        origin = path[0]
        _, moves = graph.path(path, "The path so far")
        positions, _ = self.positions.along(origin, moves)
        here = positions[-1]
        end = None if destination is None else graph.state(destination, "destination")
        log_prizes, values = self.values(origin, end)
        if np.isinf(values[here]):
            raise ValueError(f"The destination {destination!r} cannot be reached from {graph.name(path[-1])!r}.")
        return Forecast(self, here, log_prizes, values)

    def values(self, origin: int, destination: int | None = None) -> tuple[Floats, Floats]:
        """For a trip from `origin`: the log prize for stopping at each position, and the soft value of being there."""
        if destination is None:
            log_prizes = self._log_prizes(origin)[self.positions.state]
        else:
            log_prizes = np.where(self.positions.state == destination, 0.0, -np.inf)
        return log_prizes, self._onwards.values(log_prizes)

    def first_moves(self, destination: int) -> Floats:
        """The chance of each of the graph's moves, for one who sets out from its tail. 0 where there is no way."""
        links = self.positions.links
        first = slice(len(self.positions.graph.tails))
        values = self.values(destination, destination)[1]
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(np.exp(self.rewards[first] + values[links.heads[first]] - values[links.tails[first]]))

    @single_threaded_blas()
    def log_ways(self, position: int) -> Floats:
        """(positions,): log G[position, ·], the summed weight of all paths from there to each position."""
        is_there = np.arange(self.positions.links.size) == position
        return self._backwards.values(np.where(is_there, 0.0, -np.inf))

    def _log_prizes(self, origin: int) -> Floats:
        log_totals = np.full(self.positions.graph.n_states, -np.inf)
        np.logaddexp.at(log_totals, self.positions.state, self.log_ways(origin))
        return np.where(np.isfinite(log_totals), self._ends.log_prior(origin) - log_totals, -np.inf)

    @cached_property
    def _onwards(self) -> PathSums:
        return PathSums(self.positions.links, self.rewards)

    @cached_property
    def _backwards(self) -> PathSums:
        links, order = self.positions.links.reversed()
        return PathSums(links, self.rewards[order])


class Forecast:
    """The rest of a trip, as `fit.forecast` foresees it. Each array is computed when it is first read."""

    def __init__(self, forecaster: Forecaster, here: int, log_prizes: Floats, values: Floats) -> None:
        self._forecaster = forecaster
        self._positions: Positions = forecaster.positions
        self._here = here
        self._log_prizes = log_prizes
        self._values = values

    def __repr__(self) -> str:
        likeliest = self._positions.graph.name(int(self.destination.argmax()))
        return f"Forecast(likeliest destination {likeliest!r}, {self.visits.sum() - 1:.1f} more moves expected)"

    @cached_property
    def next_state(self) -> Floats:
        """(S,): the chance of each state being next, given that the traveller moves on. All 0 if it cannot."""
        heads, log_odds = self._options(self._here)
        chances = np.zeros(self._positions.graph.n_states)
        if np.isfinite(log_odds).any():
            chances[self._positions.state[heads]] = np.exp(log_odds - np.logaddexp.reduce(log_odds))
        return chances

    @cached_property
    def destination(self) -> Floats:
        """(S,): the chance that the trip ends in each state, which may be the present one."""
        return self._by_state(self._log_prizes)

    @cached_property
    def visits(self) -> Floats:
        """(S,): how often the traveller is expected to be in each state from now on, counting now."""
        return self._by_state(self._values)

    def routes(self, count: int = 1, seed: int = 0) -> list[list[Hashable]]:
        """`count` draws of the rest of the trip, each as its states from the present one to its end."""
        positions = self._positions
        rng = np.random.default_rng(seed)
        routes = []
        for _ in range(whole(count, "count")):
            route = [self._here]
            while True:
                heads, log_odds = self._options(route[-1])
                chances = np.exp(log_odds - self._values[route[-1]])
                choice = chances.cumsum().searchsorted(rng.random(), "right")
                if choice == len(heads):  # what the moves leave over is the chance of stopping
                    break
                route.append(heads[choice])
            routes.append([positions.graph.name(state) for state in positions.state[route]])
        return routes

    @cached_property
    def _log_ways(self) -> Floats:
        return self._forecaster.log_ways(self._here)

    def _options(self, position: int) -> tuple[Ints, Floats]:
        """The positions that are one move on, and the log odds of each."""
        links = self._positions.links
        leaving = slice(links.first[position], links.first[position + 1])
        heads = links.heads[leaving]
        return heads, self._forecaster.rewards[leaving] + self._values[heads]

    def _by_state(self, log_worth: Floats) -> Floats:
        by_position = np.exp(self._log_ways + log_worth - self._values[self._here])
        return np.bincount(self._positions.state, by_position).astype(float)
