"""The Planning lab: paint a reward, and watch soft value iteration spread it."""

from functools import partial

import panel as pn

from dashboard.irl.planning import exports, files
from dashboard.irl.planning.state import PlanningState
from dashboard.irl.planning.view import PlanningView
from dashboard.lab import Download, Lab, script_download, slides_download


class PlanningLab(PlanningState, Lab):
    """A reward that you paint, beside the value and the policy that soft value iteration finds for it.

    Display it, paint on it or call `stroke`, and read `grid`, `reward` and `sweeps`. `slip` and `discount` can be given
    as keywords, or assigned later.
    """

    codec = files.CODEC
    readings = ("sweep", "discount", "change", "certainty")

    def __panel__(self) -> pn.Column:
        return PlanningView(self).layout

    def results(self) -> list[Download]:
        return [
            script_download("planning_values.py", partial(exports.script, self)),
            slides_download("planning-run.html", partial(exports.run_slides, self)),
        ]
