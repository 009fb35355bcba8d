"""Sums of exp(reward) over all the paths in a graph, by one sparse factorisation, and without underflow.

A float holds exp(-700), which is a few hundred moves. Beyond that, the links' rewards are measured from a
*potential* φ: reward + φ(head) − φ(tail). That divides z by exp φ and changes no probability. The value of reaching one
landmark serves as the potential for all the trips that head roughly its way.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import SuperLU, splu

import model.numba_cache  # noqa: F401
from model.arrays import Floats, Ints

# With no sum above LARGEST, whatever underflows on the way is negligible beside a result above SMALLEST.
LARGEST = np.exp(250.0)
SMALLEST = np.exp(-400.0)
LEAST_PIVOT = 1e-11  # a smaller one is lost in rounding
SWEEPS = (6, 24, 96, 384, 1536)  # towards a potential, between attempts to use it


class Diverges(np.linalg.LinAlgError):
    """The sums are infinite. It is a ValueError too, and an optimiser steps back from it."""

    def __str__(self) -> str:
        return "This reward diverges: moves cost so little that a traveller would wander for ever."


class Links:
    """A directed graph of `size` positions, whose links are sorted by tail."""

    def __init__(self, size: int, tails: Ints, heads: Ints) -> None:
        self.size = size
        self.tails = tails
        self.heads = heads
        self.first: Ints = np.searchsorted(tails, np.arange(size + 1))

    def reversed(self) -> tuple[Links, Ints]:
        """With each link turned round, and which of the present links each of those is."""
        order = np.argsort(self.heads, kind="stable")
        return Links(self.size, self.heads[order], self.tails[order]), order

    def system(self, weights: Floats) -> sparse.csc_array:
        """I − M, with its rows and columns in the `elimination_order`."""
        pattern, slots = self._pattern
        entries = np.bincount(slots, np.append(-weights, np.ones(self.size)))
        return sparse.csc_array((entries, pattern.indices, pattern.indptr), pattern.shape)

    @cached_property
    def elimination_order(self) -> Ints:
        """It keeps the factors sparse, whatever the weights."""
        harmless = 0.5 / np.diff(self.first)[self.tails]
        moves = sparse.csc_array((harmless, (self.tails, self.heads)), (self.size, self.size))
        return np.argsort(_factorise(sparse.eye_array(self.size, format="csc") - moves, "MMD_AT_PLUS_A").perm_c)

    @cached_property
    def _pattern(self) -> tuple[sparse.csc_array, Ints]:
        """The entries of I − M, and which of them each link and then each diagonal 1 adds to."""
        rank = np.argsort(self.elimination_order)
        rows = np.append(rank[self.tails], rank)
        columns = np.append(rank[self.heads], rank)
        keys, slots = np.unique(columns * self.size + rows, return_inverse=True)
        return sparse.csc_array((np.ones(len(keys)), np.divmod(keys, self.size)[::-1])), slots


class PathSums:
    """I − M, factorised, for the links' `rewards` as measured from a `potential`. It raises Diverges."""

    def __init__(self, links: Links, rewards: Floats, potential: Floats | None = None) -> None:
        self.links = links
        self.rewards = rewards
        self.potential = np.zeros(links.size) if potential is None else potential
        with np.errstate(over="ignore", invalid="ignore"):
            weights = np.exp(rewards + self.potential[links.heads] - self.potential[links.tails])
        self.weights = np.where(np.isfinite(self.potential[links.heads]), weights, 0)
        if not np.isfinite(self.weights).all():
            raise Diverges
        factors = _factorise(links.system(self.weights), "NATURAL")
        self._lower = factors.L
        self._upper = factors.U
        self._pivots = self._upper.diagonal()
        if not (self._pivots > LEAST_PIVOT).all() or (factors.perm_r != factors.perm_c).any():
            raise Diverges
        self._order = links.elimination_order[np.argsort(factors.perm_c)]
        self.is_in_range = bool(factors.solve(np.ones(links.size)).max() < LARGEST)

    def towards(self, log_prizes: Floats) -> Self:
        """The same, measured from the value of ending at each position for its prize, which may be -inf."""
        for potential in _potentials(self.links, self.rewards, log_prizes):
            sums = type(self)(self.links, self.rewards, potential)
            if sums.is_in_range:
                return sums
        raise Diverges

    def solve(self, columns: Floats, transpose: bool = False) -> Floats:
        """(I − M)⁻¹, or its transpose, times the (positions, K) `columns`, which are overwritten."""
        for triangle in self._transposed if transpose else self._triangles:
            _substitute(*triangle, self._order, columns)
        return columns

    def values(self, log_prizes: Floats) -> Floats:
        """log z at every position, where b = exp(`log_prizes`). It is -inf where no prize can be reached."""
        has_prize = np.isfinite(log_prizes)
        if self.is_in_range:
            values = self._values(log_prizes)
            is_lost = values < np.log(SMALLEST) + log_prizes.max()
            leads_to_found = is_lost[self.links.tails] & ~is_lost[self.links.heads]
            if not leads_to_found.any() and not is_lost[has_prize].any():
                return values
        return self.towards(log_prizes)._values(log_prizes)

    def _values(self, log_prizes: Floats) -> Floats:
        measured = np.subtract(log_prizes, self.potential, where=np.isfinite(log_prizes), out=log_prizes.copy())
        z = self.solve(np.exp(measured - measured.max())[:, None])[:, 0]
        with np.errstate(divide="ignore"):
            return np.log(z) + self.potential + measured.max()

    @cached_property
    def _triangles(self) -> tuple[Triangle, Triangle]:
        return Triangle.of(self._lower, np.ones(self.links.size), True), Triangle.of(self._upper, self._pivots, False)

    @cached_property
    def _transposed(self) -> tuple[Triangle, Triangle]:
        first = Triangle.of(self._upper.tocsr(), self._pivots, True)
        return first, Triangle.of(self._lower.tocsr(), np.ones(self.links.size), False)


class Triangle(NamedTuple):
    """A triangular matrix, by columns."""

    first: Ints
    rows: Ints
    entries: Floats
    diagonal: Floats
    is_lower: bool

    @classmethod
    def of(cls, matrix: sparse.sparray, diagonal: Floats, is_lower: bool) -> Self:
        """From a matrix that is stored by columns, or its transpose if that is stored by rows."""
        return cls(matrix.indptr, matrix.indices, matrix.data, diagonal, is_lower)


def _factorise(matrix: sparse.csc_array, ordering: str) -> SuperLU:
    """With the pivots on the diagonal, all of them are positive exactly if the sums are finite."""
    try:
        return splu(matrix, ordering, diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:  # a pivot of 0
        raise Diverges from None


def _potentials(links: Links, rewards: Floats, log_prizes: Floats) -> Iterator[Floats]:
    """Ever closer lower bounds on log z, from sweeps that run outwards from the prizes."""
    prized = np.flatnonzero(np.isfinite(log_prizes))
    end = links.size  # one more position, which the prizes lead to
    costs = np.append(np.maximum(-rewards, 0), log_prizes.max() - log_prizes[prized]) + 1e-3
    backwards = (np.append(links.heads, np.full(len(prized), end)), np.append(links.tails, prized))
    distances = dijkstra(sparse.csr_array((costs, backwards), (end + 1, end + 1)), indices=end)[:end]
    order = np.argsort(distances)[: np.isfinite(distances).sum()]
    values = np.full(links.size, -np.inf)
    for count in SWEEPS:
        _sweep(links.first, links.heads, rewards, log_prizes, order, count, values)
        yield values.copy()


@njit(cache=True, nogil=True)
def _sweep(
    first: Ints, heads: Ints, rewards: Floats, log_prizes: Floats, order: Ints, count: int, values: Floats
) -> None:
    """Soft Bellman backups, in place."""
    for _ in range(count):
        for position in order:
            leaving = range(first[position], first[position + 1])
            best = log_prizes[position]
            for link in leaving:
                best = max(best, rewards[link] + values[heads[link]])
            total = np.exp(log_prizes[position] - best)
            for link in leaving:
                total += np.exp(rewards[link] + values[heads[link]] - best)
            values[position] = best + np.log(total)


@njit(cache=True, nogil=True, fastmath={"contract"})  # type: ignore
def _substitute(
    first: Ints, rows: Ints, entries: Floats, diagonal: Floats, is_lower: bool, order: Ints, columns: Floats
) -> None:
    """A triangular solve for many columns at once, which vectorises. Row i of the matrix is row order[i] of theirs."""
    size, width = columns.shape
    solved = np.empty(width)
    for step in range(size):
        pivot = step if is_lower else size - 1 - step
        own = columns[order[pivot]]
        is_zero = True
        for k in range(width):
            is_zero &= own[k] == 0
        if is_zero:
            continue
        for k in range(width):
            solved[k] = own[k] / diagonal[pivot]
        for entry in range(first[pivot], first[pivot + 1]):
            row = order[rows[entry]]
            weight = entries[entry]
            for k in range(width):
                columns[row, k] -= weight * solved[k]
        for k in range(width):
            own[k] = solved[k]
