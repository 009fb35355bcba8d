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
MOST_LANDMARKS = 4  # a file with more marks that occur only once may be no map


def interpret(lab: RewardState, draft: Draft) -> None:
    """Fill in the draft of a map, given as text or as a picture. A mark that occurs only once is a landmark."""
    grid = _read(lab, draft)
    rows, columns = grid.shape
    draft.summary = f"The map has {rows} × {columns} cells, and {grid.walls.mean():.0%} of them are walls. "

    marks = _without_ground(grid)
    landmarks = [mark for mark in marks if mark not in TERRAINS and grid.terrain[mark].sum() == 1]
    kinds = _terrain_kinds([mark for mark in marks if mark not in landmarks])
    draft.is_guess = len(landmarks) > MOST_LANDMARKS
    if kinds is None or min(grid.shape) < 2 or max(grid.shape) > LARGEST_SIDE:
        draft.summary += f"The board cannot hold its size or its terrains, so it is shown as {OWN}."
        draft.apply = partial(lab.edit, {"world": OWN, "own": OwnTask.of(grid)})
        return

    drawing = Drawing(from_file=True).with_walls(np.argwhere(grid.walls))
    for mark, kind in kinds.items():
        drawing = drawing.with_terrain(kind, np.argwhere(grid.terrain[mark]))
        if mark != kind:
            draft.summary += f"{mark} is shown as {kind}. "
    for mark in landmarks:
        row, column = np.argwhere(grid.terrain[mark])[0]
        draft.summary += f"{mark} is the open cell in row {row}, column {column}. "
    draft.summary += "Draw paths on it, or open a table of them. Undo brings the last drawing back."

    def apply() -> None:
        lab.edit({"world": MAP, "drawings": {**lab.drawings, MAP: drawing}, "rows": rows, "columns": columns})

    draft.apply = apply


def _read(lab: RewardState, draft: Draft) -> irl.Grid:
    """The map's grid. A picture also gets menus for its size and for which parts are walls."""
    from_picture = is_picture(draft.file.content)
    if from_picture:
        side = draft.options.setdefault("side", LARGEST_SIDE)
        sides = {f"{each} cells a side": {"side": each} for each in (*SIDES, side)}
        draft.menus.append(Menu("At most", sides, f"{side} cells a side"))
    grid = irl.read_map(draft.file.content, slip=lab.slip, discount=lab.discount, **draft.options)
    if from_picture:
        shades = {"The dark parts": {"invert": False}, "The light parts": {"invert": True}}
        chosen = "The light parts" if draft.options.get("invert") else "The dark parts"
        draft.menus.append(Menu("Walls", shades, chosen, stays=True))
    return grid


def _without_ground(grid: irl.Grid) -> list[str]:
    """The terrains' marks. If no open cell is bare, the commonest mark is the ground, as F is on a frozen lake."""
    marks = list(grid.terrain)
    if marks and sum(grid.terrain.values(), grid.walls).all():
        marks.remove(max(marks, key=lambda mark: grid.terrain[mark].sum()))
    return marks


def _terrain_kinds(marks: list[str]) -> dict[str, str] | None:
    """One of the board's terrains for each of the map's, if there are enough."""
    if len(marks) > len(TERRAINS):
        return None
    spare = (kind for kind in TERRAINS if kind not in marks)
    return {mark: mark if mark in TERRAINS else next(spare) for mark in marks}
