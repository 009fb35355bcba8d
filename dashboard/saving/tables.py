"""Results as CSV."""

import csv
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

lazy import pandas as pd

lazy from model.tables.names import distinct


def as_csv(columns: Iterable[tuple[str, Any]]) -> bytes:
    """A file that spreadsheets open safely, from each column's name and (n,) values."""
    names, values = zip(*columns, strict=True)
    table = pd.DataFrame(dict(enumerate(values)))
    for position, column in table.items():
        if column.dtype.kind in "Om":
            table[position] = pd.Series(map(_as_cell, column), column.index, dtype=object)
    header = [_as_text(name) for name in distinct([str(name) for name in names])]
    return table.to_csv(index=False, header=header, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def as_written(column: pd.Series) -> pd.Series:
    """A user's column of whole numbers stays whole, even if some cells are empty."""
    is_whole = column.dtype.kind == "f" and (column.dropna() % 1 == 0).all() and column.abs().max() < 2**53
    return column.astype("Int64") if is_whole else column


def _as_cell(cell: Any) -> Any:
    if isinstance(cell, timedelta):
        return str(cell).removeprefix("0 days ")
    return _as_text(cell) if isinstance(cell, str) else cell


def _as_text(cell: str) -> str:
    """What a spreadsheet would run as a formula gets an apostrophe first."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell
