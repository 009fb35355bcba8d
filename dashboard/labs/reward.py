"""The Reward lab: draw paths, and watch a method recover the reward and warp its latent layer."""

import panel as pn

from dashboard.labs import layout
from dashboard.labs.layout import box, row
from dashboard.labs.map_stage import MapStage
from dashboard.labs.reward_files import RewardFiles
from dashboard.labs.reward_state import MAP, OWN
from dashboard.labs.stage import Stage
from dashboard.labs.task_stage import TaskStage
from dashboard.labs.world_stage import WorldStage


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
