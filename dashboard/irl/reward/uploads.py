"""Users' files in the Reward lab: which kind each is, and what it becomes."""

import re

import numpy as np

from dashboard.irl.drawing import TERRAINS, Drawing
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.state import LARGEST_SIDE, MAP, OWN, RewardState
from model import irl
from model.irl.readers.episodes import NAMES
from model.irl.readers.maps import PNG
from model.tables import Table

LARGEST_PICTURE = 256  # in cells a side


def open_data(lab: RewardState, content: bytes) -> str:
    if table := as_table(content):
        own, said = with_table(_as_own(lab), table, lab.discount)
        lab.edit({"own": own, "world": OWN})
        return f"{said} They are shown as {OWN}, and every drawing is kept."
    grid = read_world(content, lab.slip, lab.discount)
    rows, columns = grid.shape
    size = f"The map has {rows} × {columns} cells."
    if drawing := as_drawing(grid):
        lab.edit({"world": MAP, "drawings": {**lab.drawings, MAP: drawing}, "rows": rows, "columns": columns})
        return f"{size} Draw paths on it, or open a table of them. Undo brings the last drawing back."
    lab.set_task(grid)
    return f"{size} The board cannot hold its size or its terrains, so it is shown as {OWN}."


def _as_own(lab: RewardState) -> OwnTask:
    case = lab.case
    demos = None if case.is_empty else case.demos
    is_map = case.grid is not None and case.task.spatial
    return OwnTask.of(lab.grid if is_map else case.task, demos, case.coordinates, case.feature_names)


def as_table(content: bytes) -> Table | None:
    """None for a map: a PNG, or text that names no column that could hold a place."""
    head = content[:4000].replace(b"\0", b"")
    if content.startswith(PNG) or not re.search(rb"(?i)state|node|row|\by\b|^PK", head):
        return None
    return Table.read(content)


def read_world(content: bytes, slip: float, discount: float) -> irl.Grid:
    """A large picture is a drawing, not a pixel for each cell, and shrinks to fit the board."""
    try:
        grid = irl.read_map(content, LARGEST_PICTURE + 1, slip, discount)
    except ValueError as error:
        other = " A table needs a column state, or x and y, or row and column. Other tables open in the Kernel lab."
        raise ValueError(f"{error}{other * (not content.startswith(PNG))}") from None
    return grid if max(grid.shape) <= LARGEST_PICTURE else irl.read_map(content, LARGEST_SIDE, slip, discount)


def as_drawing(grid: irl.Grid) -> Drawing | None:
    """If the board can hold it."""
    if min(grid.shape) < 2 or max(grid.shape) > LARGEST_SIDE or not set(grid.terrain) <= set(TERRAINS):
        return None
    drawing = Drawing().with_walls(np.argwhere(grid.walls))
    for kind, layer in grid.terrain.items():
        drawing = drawing.with_terrain(kind, np.argwhere(layer))
    return drawing


def with_table(present: OwnTask, table: Table, discount: float) -> tuple[OwnTask, str]:
    """The task with the table's demonstrations or features. Tracks that are no cells of it get a grid of their own."""
    found = {role: table.find(names) for role, names in NAMES.items()}
    if found["x"] and found["y"] and not found["state"] and not _are_cells(present, table, found["x"], found["y"]):
        tracks = irl.read_tracks(table, discount=discount)
        rows, columns = tracks.grid.shape
        said = f"The tracks are binned to {rows} × {columns} cells of {tracks.cell_size:.3g}, in their own units."
        return OwnTask.of(tracks.grid, tracks.demos, tracks.centres), said
    has_extras = set(table.frame) - set(found.values())
    if present.grid and has_extras and not (found["episode"] or found["time"] or found["action"]):
        grid = irl.read_features(table, present.grid)
        return OwnTask.of(
            grid, present.given, present.coordinates
        ), f"The features are now x, y, {', '.join(grid.terrain)}."
    demos = irl.read_demos(table, present.grid or present.task)
    return present.with_demos(demos), f"Demonstrations read: {len(demos):,}."


def _are_cells(present: OwnTask, table: Table, x: str, y: str) -> bool:
    """Whole numbers near the map are meant for it, and one that is off it is a mistake to report."""
    places = np.column_stack([table.numbers(y)[0], table.numbers(x)[0]])
    places = places[~np.isnan(places).any(1)]
    return present.grid is not None and bool(((places % 1 == 0) & (abs(places) <= 2 * max(present.grid.shape))).all())
