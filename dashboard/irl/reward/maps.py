"""From a user's map to a drawing on the board or, if the board cannot hold it, to a task."""

from functools import partial

import numpy as np

from dashboard.drafts import Draft, Menu
from dashboard.irl.drawing import TERRAINS, Drawing
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.state import LARGEST_SIDE, MAP, OWN, RewardState
from model import irl
from model.irl.readers import is_picture

SIDES = (16, 32, LARGEST_SIDE, 128, 256)  # offered for a picture


def interpret(lab: RewardState, draft: Draft) -> None:
    if is_picture(draft.file.content):
        side = draft.options.setdefault("side", LARGEST_SIDE)
        sides = {f"{each} cells a side": {"side": each} for each in (*SIDES, side)}
        draft.menus.append(Menu("At most", sides, f"{side} cells a side"))
    grid = irl.read_map(draft.file.content, slip=lab.slip, discount=lab.discount, **draft.options)
    rows, columns = grid.shape
    draft.summary = f"The map has {rows} × {columns} cells, and {grid.walls.mean():.0%} of them are walls. "

    landmarks = {mark: layer for mark, layer in grid.terrain.items() if mark not in TERRAINS and layer.sum() == 1}
    kinds = _terrain_kinds([mark for mark in grid.terrain if mark not in landmarks])
    if kinds is None or min(grid.shape) < 2 or max(grid.shape) > LARGEST_SIDE:
        draft.summary += f"The board cannot hold its size or its terrains, so it is shown as {OWN}."
        draft.apply = partial(lab.edit, {"world": OWN, "own": OwnTask.of(grid)})
        return

    drawing = Drawing().with_walls(np.argwhere(grid.walls))
    for mark, kind in kinds.items():
        drawing = drawing.with_terrain(kind, np.argwhere(grid.terrain[mark]))
        if mark != kind:
            draft.summary += f"{mark} is shown as {kind}. "
    for mark, layer in landmarks.items():
        row, column = np.argwhere(layer)[0]
        draft.summary += f"{mark} is the open cell in row {row}, column {column}. "
    draft.summary += "Draw paths on it, or open a table of them. Undo brings the last drawing back."

    def apply() -> None:
        lab.edit({"world": MAP, "drawings": {**lab.drawings, MAP: drawing}, "rows": rows, "columns": columns})

    draft.apply = apply


def _terrain_kinds(marks: list[str]) -> dict[str, str] | None:
    """One of the board's terrains for each of the map's, if there are enough."""
    if len(marks) > len(TERRAINS):
        return None
    spare = (kind for kind in TERRAINS if kind not in marks)
    return {mark: mark if mark in TERRAINS else next(spare) for mark in marks}
