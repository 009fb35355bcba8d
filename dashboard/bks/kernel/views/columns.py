"""Chooses which of an opened table's columns the Kernel lab shows, and lists the rows that were left out."""

from html import escape

import panel as pn
import panel_material_ui as pmui

from dashboard.bks.kernel.columns import usable_columns
from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.state import OWN_DATA, POINT_INPUTS, KernelState
from dashboard.drafts import NONE, cause_of, counted
from dashboard.ui.bindings import Bindings
from dashboard.ui.components.caption import Caption
from dashboard.ui.controls import MENU
from dashboard.ui.layout import box, row


def column_picker(lab: KernelState, bind: Bindings) -> pn.Column:
    """Menus for the inputs and the target, which show only while the user's own table is on screen."""
    first, second, target = (
        pmui.Select(label=label, options=[NONE], width=170, **MENU) for label in ("Input", "Second input", "Target")
    )
    report = Caption(14)
    menus = row(first, second, target, gap="8px", width="auto")
    picker = row(menus, box(report, flex="1 1 300px", align_self="center"), gap="0 16px")

    def show() -> None:
        picker.visible = lab.dataset == OWN_DATA
        menus.visible = lab.table is not None
        report.html = _left_out(lab.points)
        if lab.table is not None:
            names = usable_columns(lab.table)
            *inputs, chosen_target = lab.columns
            first.param.update(options=names, value=inputs[0])
            second.param.update(options=[NONE, *names], value=inputs[1] if len(inputs) > 1 else NONE)
            target.param.update(options=names, value=chosen_target)

    def choose() -> None:
        try:
            lab.use_columns([menu.value for menu in (first, second) if menu.value != NONE], target.value)
            show()
        except ValueError as error:
            show()
            report.html = f'<span role="alert">{escape(cause_of(error))}</span>'

    bind.tie([first, second, target], show, choose, POINT_INPUTS)
    return picker


def _left_out(points: Dataset) -> str:
    if not points.n_left_out:
        return f"{counted(len(points.y), 'point')}."
    lines = list(points.left_out)
    if points.n_left_out > len(lines):
        lines.append(f"and {points.n_left_out - len(lines):,} more")
    rows = "1 row was" if points.n_left_out == 1 else f"{points.n_left_out:,} rows were"
    summary = f"{counted(len(points.y), 'point')}. {rows} left out."
    if not points.left_out:  # a link has only their number
        return summary
    listing = f'<div style="max-height:8em;overflow:auto">{"<br>".join(map(escape, lines))}</div>'
    return f"<details><summary>{summary}</summary>{listing}</details>"
