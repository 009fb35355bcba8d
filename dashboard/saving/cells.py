"""A user's table inside a scene: its cells as they were understood, so that no later reader can change them."""

import math
from numbers import Integral, Real
from operator import index
from typing import Any

lazy import pandas as pd

from dashboard.saving.scenes import Saved
from model.formats import Content
lazy from model.tables import Doubt, Table


def describe_table(table: Table) -> Content:
    """A table as JSON: its rows' numbers, its columns, and the reader's doubts about them."""
    frame = table.frame
    columns = [[name, [_describe_cell(cell) for cell in column.tolist()]] for name, column in frame.items()]
    doubts = {name: [doubt.cause, doubt.option] for name, doubt in table.doubts.items()}
    return {"rows": [_describe_cell(row) for row in frame.index.tolist()], "columns": columns, "doubts": doubts}


def rebuild_table(saved: Saved) -> Table:
    """The inverse of `describe_table`."""
    rows = [_rebuild_cell(row) for row in saved["rows"]]
    columns = {str(name): pd.Series(map(_rebuild_cell, cells), rows) for name, cells in saved["columns"]}
    doubts = {name: Doubt(str(cause), str(option), {}) for name, (cause, option) in saved["doubts"].items()}
    return Table(pd.DataFrame(columns), doubts)


def _describe_cell(cell: Any) -> Any:
    if isinstance(cell, str | int) or (isinstance(cell, float) and math.isfinite(cell)):  # by far the commonest
        return cell
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, pd.Timestamp):
        return {"date": cell.isoformat()}
    if isinstance(cell, pd.Timedelta):
        return {"nanoseconds": cell.value}
    if isinstance(cell, Integral) or (isinstance(cell, Real) and math.isfinite(cell)):
        return cell
    return str(cell)


def _rebuild_cell(cell: Any) -> Any:
    if not isinstance(cell, dict):
        return cell
    return pd.Timestamp(cell["date"]) if "date" in cell else pd.Timedelta(index(cell["nanoseconds"]))
