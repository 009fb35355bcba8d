"""A grid's features from a table of cells."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from model.arrays import Floats
from model.irl.readers.rows import Rows
from model.irl.worlds.grid import Grid
from model.tables import Doubt, Table, TableSource
from model.tables.table import Name

PLACES = ("state", "row", "column", "x", "y")


def read_features(
    source: TableSource | Table, grid: Grid, *, features: Sequence[Name] | None = None, **options: Any
) -> Grid:
    """Add terrain to a grid, from a table with a row for each cell. Cells that it omits get 0.

    Parameters
    ----------
    source : A path, a file's bytes, an open file, a DataFrame or a `Table`.
    grid : It is left as it is.
    features : The columns to add. By default, all but those that say which cell a row is.
    options : Those of `Table.read`, and the columns for state, row, column, x and y.

    Returns
    -------
    A new grid, with a further terrain for each of those columns.
    """
    rows = Rows(source, **{**options, "episode": False, "time": False})
    states = rows.states(grid.walls.size, grid)
    rows.refuse(np.bincount(states)[states] > 1, lambda _: "the cell is listed more than once")
    place_roles = [role for role in PLACES if role in rows.used or rows.has_own_name(role)]
    places = {name for role in place_roles for name in rows.roles[role]}
    names = [name for name in rows.table.frame if name not in places]
    columns = feature_columns(rows, names, features)
    if not columns:
        raise ValueError("The table has no feature: it needs a column beside those that say which cell a row is.")
    terrain = dict(grid.terrain)
    for name, values in columns.items():
        layer = np.zeros(grid.walls.size)
        layer[states] = values
        terrain[name] = layer.reshape(grid.shape)
    return Grid(*grid.shape, grid.walls, terrain, grid.slip, grid.discount)


def feature_columns(rows: Rows, names: list[str], features: Sequence[Name] | None) -> dict[str, Floats]:
    """The chosen `features` or, without a choice, the columns in `names`. Each must be numbers throughout."""
    if features is not None:
        chosen = [features] if isinstance(features, str) else features
        names = [str(rows.table.find(name, required=True)) for name in chosen]
    elif labels := [name for name in names if rows.table.kind(name) == "O"]:
        usable = [name for name in names if name not in labels]
        cause = f"Column {labels[0]!r} holds words, and a feature must be a number, or true or false."
        raise Doubt(cause, "features", {"leave it out": {"features": usable}} if usable else {})
    columns = {name: rows.table.numbers(name)[0] for name in names}
    for name, values in columns.items():
        rows.refuse(np.isnan(values), partial(rows.table.fault, name))
    return columns
