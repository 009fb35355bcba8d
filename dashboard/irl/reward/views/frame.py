"""The Reward lab's menus, above the stage for the chosen world."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as pmui

from dashboard.irl.reward.state import GOAL_SETTINGS, MAP, OWN, RewardState
from dashboard.irl.reward.views.map import MapStage
from dashboard.irl.reward.views.stage import Stage
from dashboard.irl.reward.views.task import TaskStage
from dashboard.irl.reward.views.world import WorldStage
from dashboard.ui import controls, layout
from dashboard.ui.bindings import Bindings
from dashboard.ui.layout import box, hideable, row

STAGES: dict[str, Callable[..., Stage]] = {MAP: MapStage, OWN: TaskStage}  # any other world is a simulated one
GOALS = {"Share a goal": False, "Each has its own goal": True}


def frame(lab: RewardState) -> pn.Column:
    """A new view of the lab."""
    bind = Bindings(lab)
    notice = layout.Notice()
    slot = box(width="100%")
    stages: dict[str, Stage] = {}  # each is built when its world is first chosen

    def show_stage() -> None:
        if lab.world not in stages:
            kind = STAGES.get(lab.world, WorldStage)
            stages[lab.world] = kind(lab, bind, notice)
        if slot.objects != [stages[lab.world].layout]:
            slot.objects = [stages[lab.world].layout]

    bind.follow(show_stage, "world")
    header = row(
        hideable("world", layout.shrinking(controls.select(bind, "world", 210, lambda: lab.offered_worlds))),
        hideable("method", layout.shrinking(controls.select(bind, "method", 210))),
        _goal_switch(lab, bind),
        box(notice, flex="1 1 540px", min_height="56px", justify_content="center"),  # two lines move nothing below
        gap="0 12px",
        min_height="52px",
    )
    return layout.lab_frame(bind, header, slot)


def _goal_switch(lab: RewardState, bind: Bindings) -> pn.Column:
    menu = pmui.Select(label="Paths", options=GOALS, width=210, **controls.MENU)
    switch = layout.shrinking(menu)
    hideable("method", menu)  # not the box, whose display `visible` sets

    def show() -> None:
        switch.visible = lab.has_two_readings
        menu.value = lab.has_two_readings and lab.has_trips

    bind.tie([menu], show, lambda: lab.read_paths_as(menu.value), ["world", "own", *GOAL_SETTINGS])
    return switch
