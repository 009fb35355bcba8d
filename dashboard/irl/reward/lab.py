"""The Reward lab: draw paths, and watch a method recover the reward and warp its latent layer."""

import panel as pn

from dashboard.irl.reward.files import RewardFiles
from dashboard.irl.reward.state import MAP, OWN
from dashboard.irl.reward.views.map import MapStage
from dashboard.irl.reward.views.stage import Stage
from dashboard.irl.reward.views.task import TaskStage
from dashboard.irl.reward.views.world import WorldStage
from dashboard.ui import layout
from dashboard.ui.layout import box, row


class RewardLab(RewardFiles, layout.Lab):
    """Display it, draw on it, and read `paths`, `grid`, `demos`, `fit` and `reward`."""

    def __panel__(self) -> pn.Column:
        notice, slot = layout.Notice(), box(width="100%")
        stages: dict[str, Stage] = {}  # each is built when its world is first chosen

        def show(*_events: object) -> None:
            if self.world not in stages:
                stages[self.world] = {MAP: MapStage, OWN: TaskStage}.get(self.world, WorldStage)(self, notice)
            if slot.objects != [stages[self.world].layout]:
                slot.objects = [stages[self.world].layout]

        self.param.watch(show, "run")
        show()
        choices = (layout.hideable(name, layout.select(self.param[name], 210)) for name in ("world", "method"))
        header = row(*choices, box(notice, flex="1 1 420px", align_self="center"), gap="0 12px", min_height="52px")
        return layout.lab_frame(header, slot)
