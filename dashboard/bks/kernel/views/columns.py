"""Chooses which of an opened table's columns the Kernel lab shows, and lists the rows that were left out."""

from html import escape

import panel as pn
import panel_material_ui as pmui

from dashboard.bks.kernel.columns import usable_columns
from dashboard.bks.kernel.state import OWN_DATA, POINT_INPUTS, KernelState
from dashboard.drafts import NONE, cause_of
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.layout import box, row


def column_picker(lab: KernelState, bind: Bindings) -> pn.Column:
    look = {"width": 170, "size": "small", "margin": (8, 0, 0, 0)}
    menus = [pmui.Select(label=label, options=[NONE], **look) for label in ("Input", "Second input", "Target")]
    report, following = Caption(14), False
    choices = row(*menus, gap="8px", width="auto")
    picker = row(choices, box(report, flex="1 1 300px", align_self="center"), gap="0 16px")

    def follow() -> None:
        nonlocal following
        picker.visible, choices.visible = lab.dataset == OWN_DATA, lab.table is not None
        report.html, following = _left_out(lab), True
        if lab.table is not None:
            names, (*inputs, target) = usable_columns(lab.table), lab.columns
            for menu, value in zip(menus, (inputs[0], [*inputs, NONE][1], target), strict=True):
                menu.param.update(options=[NONE] * (menu is menus[1]) + names, value=value)
        following = False

    def choose(*_events: object) -> None:
        if following:
            return
        try:
            lab.use_columns([menu.value for menu in menus[:2] if menu.value != NONE], menus[2].value)
        except ValueError as error:
            follow()
            report.html = f'<span role="alert">{escape(cause_of(error))}</span>'

    for menu in menus:
        menu.param.watch(choose, "value")
    bind.follow(follow, *POINT_INPUTS)
    return picker


def _left_out(lab: KernelState) -> str:
    points = lab.points
    if not points.n_left_out:
        return f"{len(points.y):,} points."
    more = [f"and {points.n_left_out - len(points.left_out):,} more"] * (points.n_left_out > len(points.left_out))
    lines = "<br>".join(map(escape, [*points.left_out, *more]))
    rows = "1 row was" if points.n_left_out == 1 else f"{points.n_left_out:,} rows were"
    summary = f"{len(points.y):,} points. {rows} left out."
    return f'<details><summary>{summary}</summary><div style="max-height:8em;overflow:auto">{lines}</div></details>'
