"""Results as CSV."""

import csv
from collections.abc import Iterable
from typing import Any


def as_csv(columns: Iterable[tuple[str, Any]]) -> bytes:
    """From each column's name and values."""
    import pandas as pd  # it would slow the first screen

    names, values = zip(*columns, strict=True)
    table = pd.DataFrame(dict(enumerate(values)))
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        table[name] = table[name].astype(object).map(lambda cell: _as_text(cell) if isinstance(cell, str) else cell)
    header = [_as_text(str(name)) for name in names]
    return table.to_csv(index=False, header=header, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """What a spreadsheet would run as a formula gets an apostrophe first."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@")) else cell
