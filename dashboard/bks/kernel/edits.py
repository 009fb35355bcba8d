"""The points that a person has added to a data set or removed from it, kept apart from the data."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from dashboard.bks.kernel.datasets import Dataset, check_magnitude
from model.arrays import Ints, finite

MOST_ADDED = 20_000


class Edits(NamedTuple):
    """The changes to one data set. Each method that makes a change returns new edits."""

    removed: frozenset[int] = frozenset()  # positions in the data set
    added: tuple[tuple[float, ...], ...] = ()  # each point's inputs, and then its y

    def kept(self, n_given: int) -> Ints:
        """The positions of the data set's points that remain."""
        return np.delete(np.arange(n_given), list(self.removed))

    def with_point(self, point: tuple[float, ...]) -> Self:
        """With one more point, given as its inputs and then its y."""
        return self._replace(added=(*self.added, point))

    def without_point(self, row: int, n_given: int) -> Self:
        """Without the point on screen at `row`, which counts the given points that remain, and then the added ones."""
        kept = self.kept(n_given)
        row = range(len(kept) + len(self.added))[row]  # as in a list, -1 is the last, and too far is an IndexError
        if row < len(kept):
            return self._replace(removed=self.removed | {int(kept[row])})
        row -= len(kept)
        return self._replace(added=self.added[:row] + self.added[row + 1 :])


@lru_cache(maxsize=64)  # equal edits give the very same Dataset, by which the fits are cached
def edited(given: Dataset, edits: Edits) -> Dataset:
    """The given points that remain, and then the added ones. Raises a ValueError if the edits do not fit."""
    if edits == Edits():
        return given
    if len(edits.added) > MOST_ADDED:
        raise ValueError(f"Up to {MOST_ADDED:,} points can be added, not {len(edits.added):,}.")
    if not all(0 <= position < len(given.y) for position in edits.removed):
        raise ValueError(f"A removed point is not among the data set's {len(given.y):,}.")
    table = np.column_stack([given.x, given.y])
    if any(len(point) != table.shape[1] for point in edits.added):
        raise ValueError(f"Each added point needs {table.shape[1]} numbers: its place, and then its y.")
    added = finite(edits.added, "An added point").reshape(-1, table.shape[1])
    check_magnitude(added)
    table = np.vstack([table[edits.kept(len(table))], added])
    return replace(given, x=table[:, 0] if given.x.ndim == 1 else table[:, :-1], y=table[:, -1])
