"""Widgets that are made from a lab's parameters, and bound to them."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import panel_material_ui as pmui
import param

from dashboard.ui.bindings import Bindings
from dashboard.ui.components.undo import UndoButtons
from dashboard.ui.figures import plain_numbers

SLIDER: dict[str, Any] = {"sizing_mode": "stretch_width", "size": "small", "margin": 0, "tooltips": False}
MENU: dict[str, Any] = {"size": "small", "margin": (8, 0, 0, 0)}
BUTTONS: dict[str, Any] = {
    "size": "small",
    "margin": 0,
    "sx": {"& button": {"whiteSpace": "nowrap", "textTransform": "none"}},
}


def button(label: str, action: Callable[[], Any], variant: str = "text") -> pmui.Button:
    """A button that calls `action` with no arguments."""
    return pmui.Button(label=label, variant=variant, margin=0, on_click=lambda _: action())


def dialog(content: Any, title: str, **look: Any) -> pmui.Dialog:
    """A dialog that is open from the start, since the browser can miss a change that comes while it is being built."""
    in_either_theme = {"& .MuiIconButton-root": {"color": "text.secondary"}}
    return pmui.Dialog(content, title=title, open=True, show_close_button=True, sx=in_either_theme, **look)


def undo_buttons(bind: Bindings) -> UndoButtons:
    """Undo and Redo for the bound lab."""
    lab = bind.lab
    buttons = UndoButtons(lab.undo, lab.redo)
    bind.follow(lambda: buttons.param.update(can_undo=lab.can_undo, can_redo=lab.can_redo), "revision")
    return buttons


def select(bind: Bindings, name: str, width: int, offered: Callable[[], list[str]] | None = None) -> pmui.Select:
    """A menu for a parameter. With `offered`, its entries change with the lab's drawings and data."""
    parameter = _parameter(bind, name)
    menu = pmui.Select(label=parameter.label, options=dict(parameter.get_range()), width=width, **MENU)
    if offered is None:
        return bind.two_way(menu, name)
    return bind.two_way(menu, name, lambda value: {"options": offered(), "value": value}, also=bind.lab.content)


def radio_buttons(bind: Bindings, name: str, choices: Sequence[str] = ()) -> pmui.RadioButtonGroup:
    """A button for each of a parameter's choices, or only for those given."""
    choices = choices or _parameter(bind, name).objects
    buttons = pmui.RadioButtonGroup(options=_capitalised(choices), **BUTTONS)
    return bind.two_way(buttons, name, lambda value: {"value": value} if value in choices else {})


def check_buttons(bind: Bindings, name: str) -> pmui.CheckButtonGroup:
    """A button for each entry that a list parameter can hold."""
    buttons = pmui.CheckButtonGroup(options=_capitalised(_parameter(bind, name).objects), **BUTTONS)
    return bind.two_way(buttons, name, lambda chosen: {"value": list(chosen)})


def slider(bind: Bindings, name: str, explained: bool = False, **look: Any) -> pmui.FloatSlider | pmui.IntSlider:
    """A slider over a parameter's bounds. If `explained`, the parameter's doc is its tooltip."""
    parameter = _parameter(bind, name)
    kind = pmui.IntSlider if isinstance(parameter, param.Integer) else pmui.FloatSlider
    low, high = parameter.bounds
    scale = {"start": low, "end": high, "step": parameter.step or 1, "value": low}
    description = parameter.doc if explained else ""
    return bind.two_way(kind(label=parameter.label, description=description, **scale, **SLIDER, **look), name)


def log_slider(bind: Bindings, name: str) -> pmui.FloatSlider:
    """A slider over the logarithm of a parameter. It stretches to reach a value set from Python."""
    parameter = _parameter(bind, name)
    low, high = np.log10(parameter.softbounds).tolist()

    def to_widget(value: float) -> dict[str, float]:
        position = float(np.log10(value))
        return {"start": min(low, position), "end": max(high, position), "value": position}

    def to_lab(position: float) -> float:
        if isinstance(parameter, param.Integer):
            return round(float(f"{10**position:.2g}"))  # to the two digits that the slider shows
        return 10**position

    widget = pmui.FloatSlider(label=parameter.label, step=0.02, format=plain_numbers("10 ** tick", 2), **SLIDER)
    return bind.two_way(widget, name, to_widget, to_lab)


def _parameter(bind: Bindings, name: str) -> Any:
    return bind.lab.param[name]


def _capitalised(names: Collection[str]) -> dict[str, str]:
    return {name[0].upper() + name[1:]: name for name in names}
