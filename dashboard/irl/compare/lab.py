"""The Compare lab: three methods on the same demonstrations, in the world that they learned in and in others."""

from functools import partial

import panel as pn

from dashboard.irl.compare import exports, files
from dashboard.irl.compare.state import CompareState
from dashboard.irl.compare.view import CompareView
from dashboard.lab import Download, Lab, script_download


class CompareLab(CompareState, Lab):
    """DGP-IRL, GPIRL and MaxEnt on the same demonstrations, in a simulated world with a known reward.

    Display it, and read `fits`. `transfer` shows their rewards in a world that they have not seen. `start_sweep` scores
    them over many worlds and numbers of paths, and `table` has the scores. Any setting can be given as a keyword or
    assigned later, as in `CompareLab(world="Highway", expert_paths=4)`.
    """

    codec = files.CODEC

    def __panel__(self) -> pn.Column:
        return CompareView(self).layout

    def results(self) -> list[Download]:
        return [
            Download("The sweep's rows (CSV)", "sweep.csv", partial(exports.table, self)),
            script_download("compare_fits.py", partial(exports.script, self)),
        ]
