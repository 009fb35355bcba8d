"""Whether some paths look as if they share a goal, or as if each has its own."""

import numpy as np
from scipy.spatial import KDTree

from dashboard.irl.case import Case

NEAR = 1 / 6  # of the grid's longer side: ends this close count as one place
MOST_PATHS = 500  # are looked at
TRIPS = "These paths go to different places, which one reward cannot explain. Set Paths to “Each has its own goal”."
GOAL = "These paths all end in one place. To learn what draws them there, set Paths to “Share a goal”."


def advice(case: Case) -> str:
    """Empty unless the paths suit the other reading."""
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
    leaves_a_goal = goes_far & (KDTree(ends).query(starts)[0] <= near)
    return TRIPS if at_two < 0.75 * len(ends) or leaves_a_goal.mean() >= 0.5 else ""


def _at_commonest(ends: np.ndarray, near: float) -> np.ndarray:
    """Which are near the end that has the most neighbours."""
    is_near = np.linalg.norm(ends[:, None] - ends, axis=2) <= near
    return is_near[is_near.sum(1).argmax()]
