"""The Reward lab: draw paths, and watch a method recover the reward and warp its latent layer."""

from functools import partial

import panel as pn

from dashboard.drafts import Interpreter
from dashboard.irl.reward import exports, files
from dashboard.irl.reward.plots.reel import READINGS
from dashboard.irl.reward.state import OWN, RewardState
from dashboard.irl.reward.views.frame import frame
from dashboard.lab import Download, Lab, script_download, slides_download
lazy from dashboard.irl.reward import uploads


class RewardLab(RewardState, Lab):
    """Display it, draw on it, and read `paths`, `grid`, `demos`, `fit` and `reward`."""

    codec = files.CODEC
    readings = READINGS

    def __panel__(self) -> pn.Column:
        return frame(self)

    def results(self) -> list[Download]:
        fixes = Download("Each fix, with its cell and reward (CSV)", "fixes.csv", partial(exports.fixes_table, self))
        return [
            Download("Reward, policy and latent layer (CSV)", "reward.csv", partial(exports.table, self)),
            *([fixes] if self.world == OWN and self.fixes else []),
            script_download("reward_fit.py", partial(exports.script, self)),
            slides_download("reward-run.html", partial(exports.run_slides, self)),
        ]

    def interpreter(self) -> Interpreter:
        return uploads.interpreter(self)
