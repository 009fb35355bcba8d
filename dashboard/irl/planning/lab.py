"""The Planning lab: paint a reward, and watch soft value iteration spread it."""

import panel as pn

from dashboard.irl.planning import files
from dashboard.irl.planning.state import PlanningState
from dashboard.irl.planning.view import PlanningView
from dashboard.lab import Lab


class PlanningLab(PlanningState, Lab):
    """Display it, paint on it, and read `grid`, `reward` and `sweeps`."""

    codec = files.CODEC
    readings = ("sweep", "discount", "change", "certainty")

    def __panel__(self) -> pn.Column:
        return PlanningView(self).layout
