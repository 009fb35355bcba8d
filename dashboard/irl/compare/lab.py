"""The Compare lab: three methods on the same demonstrations, in the world that they learned in and in others."""

from functools import partial

import panel as pn

from dashboard.irl.compare import exports, files
from dashboard.irl.compare.state import CompareState
from dashboard.irl.compare.view import CompareView
from dashboard.lab import Download, Lab, script_download


class CompareLab(CompareState, Lab):
    """Display it, and read `fits` and `table`."""

    codec = files.CODEC

    def __panel__(self) -> pn.Column:
        return CompareView(self).layout

    def results(self) -> list[Download]:
        return [
            Download("The sweep's rows (CSV)", "sweep.csv", partial(exports.table, self)),
            script_download("compare_fits.py", partial(exports.script, self)),
        ]
