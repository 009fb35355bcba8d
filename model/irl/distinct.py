"""States with equal features have equal rewards, so a reward model works out each distinct row of features once."""

from typing import NamedTuple, Self

import numpy as np

from model.arrays import Floats, Ints


class Distinct(NamedTuple):
    """The n distinct rows of an (S, F) table, in the order in which they first appear."""

    rows: Floats  # (n, F)
    which: Ints  # (S,): rows[which] is the table
    counts: Ints  # (n,): how often each occurs

    @classmethod
    def of(cls, table: Floats) -> Self:
        """Find the rows of `table` that are exactly equal."""
        table = np.ascontiguousarray(table + 0.0)  # adding 0 turns -0.0 into 0.0
        as_bytes = table.view(f"V{table[0].nbytes}").ravel()  # far quicker to sort than rows of numbers
        _, first_seen, ranks = np.unique(as_bytes, return_index=True, return_inverse=True)
        firsts, which = np.unique(first_seen[ranks], return_inverse=True)  # renumbered in order of appearance
        return cls(rows=table[firsts], which=which, counts=np.bincount(which))

    def spread(self, values: Floats) -> Floats:
        """From (n, ...) values of the distinct rows to (S, ...) values of all the table's rows."""
        return values if len(self.rows) == len(self.which) else values.take(self.which, axis=0)

    def totals(self, values: Floats) -> Floats:
        """(n,): the sum of the (S,) values over each row's occurrences."""
        return np.bincount(self.which, values)

    def std(self, values: Floats) -> Floats:
        """(K,): the SD of each column of the (n, K) values, with each row counted as often as it occurs."""
        shares = self.counts / len(self.which)
        return np.sqrt(shares @ (values - shares @ values) ** 2)
