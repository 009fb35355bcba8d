"""The Arm lab: an arm learns its Jacobian by kernel shaping, and moves beside one that knows it."""

from functools import partial

import panel as pn

from dashboard.bks.arm import exports
from dashboard.bks.arm.state import ArmState
from dashboard.bks.arm.view import ArmView
from dashboard.lab import Download, Lab, script_download, slides_download
from dashboard.saving.scenes import Codec

SETTINGS = ("movements", "sensor_noise", "seed", "a0", "width", "noise", "r", "method", "target_x", "target_y", "task")


class ArmLab(ArmState, Lab):
    """A three-link arm that learns its Jacobian by kernel shaping, beside one that knows it.

    Display it, move its sliders, and read `jacobian` and `motion`. Any setting can be given as a keyword or assigned
    later, as in `ArmLab(movements=200)`.
    """

    codec = Codec("arm", SETTINGS)
    readings = ("movements", "error", *(f"J{row}{column}" for row in "12" for column in "123"))

    def __panel__(self) -> pn.Column:
        return ArmView(self).layout

    def results(self) -> list[Download]:
        return [
            script_download("arm_motion.py", partial(exports.script, self)),
            slides_download("arm-run.html", partial(exports.run_slides, self)),
        ]
