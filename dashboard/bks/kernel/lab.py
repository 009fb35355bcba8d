"""The Kernel lab: tune the priors of Bayesian Kernel Shaping, and watch the fit follow."""

from functools import partial

import panel as pn

from dashboard.bks.kernel import exports, files, uploads
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.kernel.views.frame import frame
from dashboard.drafts import Interpreter
from dashboard.lab import Download, Lab, script_download, slides_download


class KernelLab(KernelState, Lab):
    """Display it, move its sliders, and read `x`, `y` and `regressor`. `KernelLab(x, y)` shows your own data."""

    codec = files.CODEC
    readings = ("a0", "power", "width", "prior_width", "support", "level", "slope", "last_weight")

    def __panel__(self) -> pn.Column:
        return frame(self)

    def results(self) -> list[Download]:
        return [
            Download("Predictions for each row (CSV)", "predictions.csv", partial(exports.table, self)),
            script_download("kernel_fit.py", partial(exports.script, self)),
            slides_download("kernel-run.html", partial(exports.run_slides, self)),
        ]

    def interpreter(self) -> Interpreter:
        return partial(uploads.interpret, self)
