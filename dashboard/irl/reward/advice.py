"""What to tell a person about their paths: that some are missing, or that they suit the other kind of goal."""

import numpy as np
from scipy.spatial import KDTree

from dashboard.irl.board_case import BoardCase
from dashboard.irl.case import Case

NEAR = 1 / 6  # of the grid's longer side: ends this close count as one place
MOST_PATHS = 500  # the advice looks at no more
TRIPS = "These paths go to different places, which one reward cannot explain. Set Paths to “Each has its own goal”."
GOAL = "These paths all end in one place. To learn what draws them there, set Paths to “Share a goal”."


def advice(case: Case) -> str:
    """The most pressing thing to say about the case, or nothing."""
    if not isinstance(case, BoardCase):
        return "There are no demonstrations yet. Open a table of them." if case.is_empty else _about_goals(case)
    if case.walls.all():
        return "Every cell is a wall. Erase some, or undo, to make room for a path."
    if count := len(case.left_out):
        paths = "1 path is" if count == 1 else f"{count} paths are"
        them = "it" if count == 1 else "them"
        where = "under a wall (dotted) or off the board" if case.walls.any() else "off the board"
        return f"{paths} {where}, and left out. Make room to bring {them} back."
    if case.is_empty:
        more = ", or ask for some Expert paths" if case.world else ""
        return f"There are no paths yet. Choose Path and drag across the board to draw one{more}."
    return _about_goals(case)


def _about_goals(case: Case) -> str:
    """Empty unless trips seem to share a goal, or paths that are meant to share one seem not to."""
    if case.grid is None or not case.task.spatial or len(case.routes) < 2:
        return ""
    tips = case.grid.cells[[route[[0, -1]] for route in case.routes[:MOST_PATHS]]]
    starts = tips[:, 0]
    ends = tips[:, 1]
    near = NEAR * max(case.grid.shape)
    at_first = _at_commonest(ends, near)
    if case.has_trips:
        return GOAL if len(ends) > 2 and at_first.mean() > 0.9 else ""
    if at_first.all():
        return ""
    at_two = at_first.sum() + _at_commonest(ends[~at_first], near).sum()
    goes_far = np.linalg.norm(ends - starts, axis=1) > 2 * near
    to_nearest_end, _ = KDTree(ends).query(starts)
    leaves_a_goal = goes_far & (to_nearest_end <= near)
    return TRIPS if at_two < 0.75 * len(ends) or leaves_a_goal.mean() >= 0.5 else ""


def _at_commonest(ends: np.ndarray, near: float) -> np.ndarray:
    """(n,): which of the (n, 2) ends are near the one that has the most neighbours."""
    is_near = np.linalg.norm(ends[:, None] - ends, axis=2) <= near
    return is_near[is_near.sum(1).argmax()]
