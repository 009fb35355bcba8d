"""The Reward lab: draw paths, and watch a method recover the reward and warp its latent layer."""

from functools import partial

import panel as pn

from dashboard.drafts import Interpreter
from dashboard.irl.reward import files
from dashboard.irl.reward.exports.script import script
from dashboard.irl.reward.exports.slides import run_slides
from dashboard.irl.reward.exports.tables import fixes_table, reward_table
from dashboard.irl.reward.plots.reel import READINGS
from dashboard.irl.reward.state import OWN, RewardState
from dashboard.irl.reward.views.frame import frame
from dashboard.lab import Download, Lab, script_download, slides_download
lazy from dashboard.irl.reward.uploads.interpreter import interpreter_for


class RewardLab(RewardState, Lab):
    """Inverse RL on paths that you draw, in a simulated world, or on a task of your own.

    Display it, draw on it, and read `paths`, `grid`, `demos`, `fit` and `reward`. `RewardLab(task, demos)` shows your
    own `Task`, `Grid` or `Network`, as `set_task` does, and `RewardLab(drawing=...)` opens on a `Drawing`. Any setting
    can be given as a keyword or assigned later, as in `RewardLab(world="Highway", method="GPIRL")`.
    """

    codec = files.CODEC
    readings = READINGS

    def __panel__(self) -> pn.Column:
        return frame(self)

    def results(self) -> list[Download]:
        tables = [Download("Reward, policy and latent layer (CSV)", "reward.csv", partial(reward_table, self))]
        if self.world == OWN and self.fixes:
            tables.append(Download("Each fix, with its cell and reward (CSV)", "fixes.csv", partial(fixes_table, self)))
        return [
            *tables,
            script_download("reward_fit.py", partial(script, self)),
            slides_download("reward-run.html", partial(run_slides, self)),
        ]

    def interpreter(self) -> Interpreter:
        return interpreter_for(self)
