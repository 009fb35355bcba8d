"""From a table's columns to the Kernel lab's points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dashboard.bks.kernel.datasets import Dataset, checked_points
from model.arrays import Floats
from model.tables import Table
from model.tables.table import Name

MOST_LISTED = 100


def usable_columns(table: Table) -> list[str]:
    """The columns of numbers or dates. One that can be read in two ways is listed, and says so when it is chosen."""
    return [name for name in table.frame if table.kind(name) != "O" and not table.is_missing(name).all()]


def chosen_columns(table: Table, inputs: Name | Sequence[Name] | None, target: Name | None) -> list[str]:
    """The names of the inputs, and then of the target. By default, the first and the last usable column."""
    if isinstance(inputs, str | int):
        inputs = [inputs]
    input_names = [] if inputs is None else [str(table.find(name, required=True)) for name in inputs]
    target_name = None if target is None else table.find(target, required=True)
    if input_names and target_name:
        return [*input_names, target_name]

    usable = usable_columns(table)
    settled = [name for name in usable if name not in table.doubts]
    candidates = settled if len(settled) > 1 else usable
    free = [name for name in candidates if name not in (*input_names, target_name)]
    n_needed = 1 if input_names or target_name else 2
    if len(free) < n_needed:
        raise ValueError(f"A fit needs two columns of numbers or dates, and this has {len(usable)}. {_why_not(table)}")
    return [*(input_names or free[:1]), target_name or free[-1]]


def values_in(table: Table, names: Sequence[str]) -> Floats:
    """The named columns as a (rows, names) array, with NaN where a cell is no number."""
    return np.column_stack([table.numbers(name)[0] for name in names])


def faults_in(table: Table, names: Sequence[str]) -> dict[int, str]:
    """By position in the table, why a row gives no point."""
    faulty = np.isnan(values_in(table, names))
    return {at: table.fault(names[faulty[at].argmax()], at) for at in np.flatnonzero(faulty.any(1)).tolist()}


def points_from(table: Table, names: Sequence[str]) -> Dataset:
    """A point for each row that has numbers in these columns, which are the inputs and then the target."""
    if len(set(names)) < len(names):
        raise ValueError("A column can be used only once: as an input, or as the target.")
    values = values_in(table, names)
    faults = faults_in(table, names)
    left_out = [(table.frame.index[at], why) for at, why in faults.items()]
    if len(faults) == len(values):
        row, why = left_out[0]
        raise ValueError(f"No row has a number in each of those columns. Row {row}: {why}.")
    left_out += [(row, why) for row, why in table.left_out.items() if row > table.frame.index[0]]  # such as totals
    kept = np.delete(values, list(faults), axis=0)
    labels = [_label(table, name) for name in names]
    return replace(
        checked_points(kept[:, :-1], kept[:, -1]),
        x_labels=tuple(labels[:-1]),
        y_label=labels[-1],
        columns=tuple(names),
        left_out=tuple(f"Row {row}: {why}" for row, why in left_out[:MOST_LISTED]),
        n_left_out=len(left_out),
    )


def in_cells(table: Table, names: Sequence[str], point: Sequence[float]) -> dict[str, object]:
    """A point as the table would hold it, with dates and times where its columns have them."""
    cells: dict[str, object] = {}
    for name, value in zip(names, point, strict=True):
        if table.kind(name) == "M":
            cells[name] = (table.values(name).min() + pd.Timedelta(days=value)).round("s")
        elif table.kind(name) == "m":
            cells[name] = pd.Timedelta(seconds=value)
        else:
            cells[name] = value
    return cells


def _label(table: Table, name: str) -> str:
    _, first_date = table.numbers(name)
    return name if first_date is None else f"{name} (days since {first_date})".replace(" 00:00:00", "")


def _why_not(table: Table) -> str:
    """Names a cell that keeps its column from being used."""
    for name in reversed(list(table.frame)):
        if table.kind(name) == "O" and (filled := np.flatnonzero(~table.is_missing(name))).size:
            return f"In row {table.frame.index[filled[0]]}, {table.fault(name, filled[0])}."
    return "A map opens in the Reward lab."
