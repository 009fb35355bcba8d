"""log p(trips | their destinations, a reward), its exact gradient, and what the trips reveal about the reward."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

import model.numba_cache  # noqa: F401
from model.arrays import Bools, Floats, Ints
from model.irl.mdp import Task
from model.irl.trips.positions import spread
from model.irl.trips.pricing import Pricing
from model.irl.trips.sums import SMALLEST, Diverges, PathSums
from model.irl.trips.trips import Trips

BLOCK = 32  # destinations at a time, which bounds the memory


class Batch(NamedTuple):
    """Some trips, with the sums over all the ways to their D destinations."""

    sums: PathSums
    z: Floats  # (positions, D)
    log_units: Floats  # (D,): the true z is z times exp(potential + log_unit)
    trips: Ints
    columns: Ints  # of z, for each of those


class TripLikelihood:
    """As a function of a price list. `value` is then (S,): the soft value of reaching the last trip's destination."""

    def __init__(self, task: Task, trips: Trips) -> None:
        self.trips = trips
        self.pricing = Pricing(task, trips.positions)
        self.unpack = self.pricing.unpack
        self._links = trips.positions.links
        self._decisions = trips.decisions
        self._first_decision = np.searchsorted(self._decisions.trip, np.arange(len(trips) + 1))
        taken = self._decisions.link[self._decisions.link >= 0]
        self._link_counts = np.bincount(taken, minlength=len(self._links.tails)).astype(float)
        self.counts = self.pricing.uses(self._link_counts)
        self.value = np.zeros(trips.graph.n_states)

    def __call__(self, prices: Floats) -> tuple[float, Floats]:
        """The gradient is how often each price was paid, less how often it is expected to be. It raises Diverges."""
        rewards, derivative = self.pricing(prices)
        log_probability = self._link_counts @ rewards
        expected = np.zeros(len(rewards))
        for sums, z, log_units, trips, columns in self._batches(rewards):
            origins = self.trips.firsts[trips]
            totals = z[origins, columns]
            log_probability -= (np.log(totals) + sums.potential[origins] + log_units[columns]).sum()
            departures = np.zeros_like(z)
            np.add.at(departures, (origins, columns), 1 / totals)
            arrivals = sums.solve(departures, transpose=True)
            _add_flows(self._links.tails, self._links.heads, sums.weights, arrivals, z, expected)
            for column in columns[trips == len(self.trips) - 1]:
                states = slice(len(self.value))
                found = np.where(z[states, column] > 0, z[states, column], np.nan)
                self.value = np.log(found) + sums.potential[states] + log_units[column]
        return float(log_probability), (self._link_counts - expected) @ derivative

    def check(self, prices: Floats) -> None:
        """Raise Diverges if these prices do."""
        PathSums(self._links, self.pricing(prices)[0])

    def log_chances(self, prices: Floats) -> Floats:
        """Of each move of each trip in turn, given its destination and that it moves on."""
        links = self._links
        chances = np.zeros(len(self._decisions.link))
        for sums, z, _, trips, columns in self._batches(self.pricing(prices)[0]):
            owners, decisions = spread(self._first_decision, trips)
            is_move = self._decisions.link[decisions] >= 0
            decisions = decisions[is_move]
            column = columns[owners[is_move]]
            taken = self._decisions.link[decisions]
            deciders, options = spread(links.first, self._decisions.position[decisions])
            totals = np.bincount(deciders, sums.weights[options] * z[links.heads[options], column[deciders]])
            rise = sums.potential[links.heads[taken]] - sums.potential[links.tails[taken]]
            chances[decisions] = sums.rewards[taken] + rise + np.log(z[links.heads[taken], column] / totals)
        return chances[self._decisions.link >= 0]

    def information(self, prices: Floats, directions: Iterable[Floats], observed: bool = False) -> Floats:
        """Fisher's information, at the positions that were visited, about the prices' movement in each direction.

        If `observed`, it is the inverse of the sandwich covariance, which allows for the model being wrong and for the
        moves of one trip being alike.
        """
        rewards, derivative = self.pricing(prices)
        basis = np.column_stack(list(directions))
        size = basis.shape[1]
        fisher = np.zeros((size, size))
        scores = np.zeros((len(self.trips), size))
        for batch in self._batches(rewards):
            for column in np.unique(batch.columns):
                trips = batch.trips[batch.columns == column]
                part, scores[trips] = self._revealed(batch.sums, batch.z[:, column], trips, derivative, basis)
                fisher += part
        if not observed:
            return fisher
        scatter = scores.T @ scores + min(1, size / len(scores)) * fisher  # few trips understate their own scatter
        return fisher @ np.linalg.pinv(scatter, hermitian=True) @ fisher

    def _revealed(
        self, sums: PathSums, z: Floats, trips: Ints, derivative: sparse.csr_array, basis: Floats
    ) -> tuple[Floats, Floats]:
        """The (K, K) information in some trips to one destination, and their (trips, K) scores."""
        links = self._links
        onward = sums.weights * z[links.heads]
        leaving = sparse.csr_array((onward, np.arange(len(onward)), links.first))
        z_changes = sums.solve((leaving @ derivative) @ basis)

        def value_changes(positions: Ints) -> Floats:
            return z_changes[positions] / np.maximum(z[positions, None], np.finfo(float).tiny)

        owners, decisions = spread(self._first_decision, trips)
        visited, visits = np.unique(self._decisions.position[decisions], return_counts=True)
        deciders, options = spread(links.first, visited)
        chances = onward[options] / z[visited[deciders]]
        gains = derivative[options] @ basis + value_changes(links.heads[options]) - value_changes(links.tails[options])
        stops = np.maximum(1 - np.bincount(deciders, chances, len(visited)), 0)  # stopping forgoes the value
        rows = np.vstack([gains, value_changes(visited)])
        weights = np.append(visits[deciders] * chances, visits * stops)

        taken = self._decisions.link[decisions]
        is_move = taken >= 0
        scores = -value_changes(self.trips.firsts[trips])
        np.add.at(scores, owners[is_move], derivative[taken[is_move]] @ basis)
        return np.dot(rows.T * weights, rows), scores

    def _batches(self, rewards: Floats) -> Iterator[Batch]:
        """Every trip once. Those that underflow are tried again, measured from the destination of one of them."""
        plain = PathSums(self._links, rewards)
        destinations = self.trips.lasts
        is_waiting = np.ones(len(destinations), bool)
        if plain.is_in_range:
            yield from self._within_range(plain, is_waiting)
        while is_waiting.any():
            lead = int(np.argmax(is_waiting * np.diff(self._first_decision)))
            sums = plain.towards(np.where(self.trips.positions.state == destinations[lead], 0.0, -np.inf))
            yield from self._within_range(sums, is_waiting)
            if is_waiting[lead]:
                raise Diverges

    def _within_range(self, sums: PathSums, is_waiting: Bools) -> Iterator[Batch]:
        """The waiting trips that `sums` can serve, which then no longer wait."""
        destinations = self.trips.lasts
        candidates = np.flatnonzero(is_waiting & np.isfinite(sums.potential[destinations]))
        ends, numbers = np.unique(destinations[candidates], return_inverse=True)
        for start in range(0, len(ends), BLOCK):
            block = ends[start : start + BLOCK]
            is_in_block = numbers // BLOCK == start // BLOCK
            trips = candidates[is_in_block]
            columns = numbers[is_in_block] - start

            log_units = -sums.potential[block]
            owners, arrived = self.trips.positions.at(block)
            prizes = np.zeros((self._links.size, len(block)))
            prizes[arrived, owners] = np.exp(sums.potential[block][owners] - sums.potential[arrived])
            z = sums.solve(prizes)

            owners, decisions = spread(self._first_decision, trips)
            along = z[self._decisions.position[decisions], columns[owners]]
            is_served = np.bincount(owners, ~(along > SMALLEST)) == 0
            is_waiting[trips[is_served]] = False
            if is_served.any():
                yield Batch(sums, z, log_units, trips[is_served], columns[is_served])


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"})  # type: ignore
def _add_flows(tails: Ints, heads: Ints, weights: Floats, arrivals: Floats, z: Floats, flows: Floats) -> None:
    """How often each link is expected to be taken: the ways to its tail, times its weight, times the ways on."""
    for link in range(len(tails)):
        total = 0.0
        for column in range(z.shape[1]):
            total += arrivals[tails[link], column] * weights[link] * z[heads[link], column]
        flows[link] += total
