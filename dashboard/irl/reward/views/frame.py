"""The Reward lab's menus, above the stage for the chosen world."""

import panel as pn

from dashboard.irl.reward.state import MAP, OWN, RewardState
from dashboard.irl.reward.views.map import MapStage
from dashboard.irl.reward.views.stage import Stage
from dashboard.irl.reward.views.task import TaskStage
from dashboard.irl.reward.views.world import WorldStage
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.layout import box, hideable, row


def frame(lab: RewardState) -> pn.Column:
    bind = Bindings(lab)
    notice = layout.Notice()
    slot = box(width="100%")
    stages: dict[str, Stage] = {}  # each is built when its world is first chosen

    def show_stage() -> None:
        if lab.world not in stages:
            kind = MapStage if lab.world == MAP else TaskStage if lab.world == OWN else WorldStage
            stages[lab.world] = kind(lab, bind, notice)
        if slot.objects != [stages[lab.world].layout]:
            slot.objects = [stages[lab.world].layout]

    bind.follow(show_stage, "world")
    header = row(
        hideable("world", layout.shrinking(controls.select(bind, "world", 210, lambda: lab.offered_worlds))),
        hideable("method", layout.shrinking(controls.select(bind, "method", 210))),
        box(notice, flex="1 1 420px", align_self="center"),
        gap="0 12px",
        min_height="52px",
    )
    return layout.lab_frame(bind, header, slot)
