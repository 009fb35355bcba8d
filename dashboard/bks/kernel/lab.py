"""The Kernel lab: tune the priors of Bayesian Kernel Shaping, and watch the fit follow."""

from collections.abc import Callable
from functools import partial

import panel as pn

from dashboard.bks.kernel import exports, files, uploads
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.kernel.views.frame import frame
from dashboard.drafts import Interpreter
from dashboard.lab import Download, Lab, script_download, slides_download
from dashboard.runtime.jobs import waited_for


class KernelLab(KernelState, Lab):
    """Bayesian Kernel Shaping on points that you can edit, with sliders for its priors.

    Display it, and read `x`, `y` and `regressor`. `KernelLab(x, y)` shows your own n points, where x is (n,) or (n, 2)
    and y is (n,), and `set_table` shows a file's. Any setting can be given as a keyword or assigned later, as in
    `KernelLab(dataset="Step", a0=10)`.
    """

    codec = files.CODEC
    readings = ("a0", "power", "width", "prior_width", "support", "level", "slope", "last_weight")

    def __panel__(self) -> pn.Column:
        return frame(self)

    def results(self) -> list[Download]:
        def as_job(export: Callable[[KernelState], bytes]) -> Callable[[], bytes]:
            return partial(waited_for, partial(export, self))

        return [
            Download("Predictions for each row (CSV)", "predictions.csv", as_job(exports.table)),
            script_download("kernel_fit.py", partial(exports.script, self)),
            slides_download("kernel-run.html", as_job(exports.run_slides)),
        ]

    def interpreter(self) -> Interpreter:
        return partial(uploads.interpret, self)
