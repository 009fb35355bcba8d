"""From a table's columns to the Kernel lab's points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dashboard.bks.kernel.datasets import Dataset, checked_points
from model.tables import Table

MOST_LISTED = 100


def usable_columns(table: Table) -> list[str]:
    """Those in which most cells are numbers or dates. One with doubtful dates says so when it is chosen."""
    return [
        name
        for name in table.frame
        if name in table.doubts or 2 * np.isfinite(table.numbers(name)[0]).sum() > table.frame[name].count()
    ]


def points_from(table: Table, inputs: Sequence[str], target: str) -> Dataset:
    names = [*inputs, target]
    columns, first_dates = zip(*map(table.numbers, names), strict=True)
    values = np.column_stack(columns)
    faulty = np.isnan(values)
    bad = np.flatnonzero(faulty.any(1))
    listed = [f"Row {table.frame.index[at]}: {table.fault(names[faulty[at].argmax()], at)}" for at in bad[:MOST_LISTED]]
    if len(bad) == len(values):
        raise ValueError(f"No row has a number in each of those columns. {listed[0]}.")
    labels = [
        name if first is None else f"{name} (days since {first})".replace(" 00:00:00", "")
        for name, first in zip(names, first_dates, strict=True)
    ]
    kept = np.delete(values, bad, axis=0)
    points = checked_points(kept[:, :-1], kept[:, -1])
    return replace(
        points,
        x_labels=tuple(labels[:-1]),
        y_label=labels[-1],
        columns=tuple(names),
        left_out=tuple(listed),
        n_left_out=len(bad),
    )
