"""The pieces that every lab's view is built from."""

from collections.abc import Callable
from html import escape
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.models import LayoutDOM
from panel.viewable import Viewable, Viewer

from dashboard.components.caption import Caption

ACCENT = "#3f63c8"
SLIDER = {"sizing_mode": "stretch_width", "size": "small", "margin": 0, "tooltips": False}
WAITING = "Working… The very first start compiles the solver, which takes a few seconds and happens only once."


class Lab(Viewer):
    """Displays in a notebook with no set-up, offline too."""

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        pn.extension(inline=True)
        return super()._repr_mimebundle_(include, exclude)


class Notice(Caption):
    """One line above a lab, which says what to do, or what is wrong."""

    def __init__(self) -> None:
        super().__init__(size=16)

    def say(self, text: str, warning: bool = False) -> None:
        look = "background:#ffb30033;box-shadow:inset 4px 0 #e08a00;padding-left:12px" if warning else ""
        self.html = f'<div role="status" style="padding:5px 0;border-radius:4px;{look}">{escape(text)}</div>'


def box(*children: Viewable, **css: str) -> pn.Column:
    """A container that CSS alone lays out. Underscores in property names stand for hyphens."""
    styles = {name.replace("_", "-"): value for name, value in ({"min_width": "0"} | css).items()}
    return pn.Column(*children, margin=0, styles=styles, stylesheets=[".scroll-button { display: none }"])


def row(*children: Viewable, **css: str) -> pn.Column:
    return box(*children, **{"flex_flow": "row wrap", "align_items": "center", "width": "100%"} | css)


def lab_frame(*children: Viewable, **variables: str) -> pn.Column:
    styles = {f"--{name}": value for name, value in ({"accent": ACCENT} | variables).items()}
    return pn.Column(*children, margin=0, sizing_mode="stretch_width", name="lab", styles=styles | {"gap": "4px"})


def plot(figure: LayoutDOM, *overlays: Viewable, **css: str) -> pn.Column:
    """A figure that fills a box of the given size."""
    for part in figure.references() - {figure}:
        part.syncable = False  # or a notebook would echo every picture back to Python
    figure.styles = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
    return box(pn.pane.Bokeh(figure, margin=0), *overlays, **{"position": "relative", "width": "100%"} | css)


def heading(text: str = "", size: int = 15) -> pn.pane.HTML:
    return pn.pane.HTML(text, margin=0, styles={"font-size": f"{size}px"})


def button(label: str, action: Callable[[], None]) -> pmui.Button:
    return pmui.Button(label=label, variant="text", margin=0, on_click=lambda _: action())


def prompt(widget: Any) -> Any:
    """Pass a widget's changes on at once. Panel would wait up to 50 ms; the labs merge changes themselves."""
    widget._debounce = 0
    return widget
