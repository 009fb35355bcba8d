"""The pieces that every lab's view is built from."""

from collections.abc import Callable, Collection
from html import escape
from typing import Any

import panel as pn
import panel_material_ui as pmui
from bokeh.models import LayoutDOM
from panel.viewable import Viewable, Viewer

from dashboard.ui.components.caption import Caption

ACCENT = "#3f63c8"
SLIDER = {"sizing_mode": "stretch_width", "size": "small", "margin": 0, "tooltips": False}
BUTTON_TEXT = {"& button": {"whiteSpace": "nowrap", "textTransform": "none"}}
BUTTONS = {"label": "", "description": "", "size": "small", "margin": 0, "sx": BUTTON_TEXT}
HIDEABLE = ("menu", "world", "method", "tools", "overlays", "lens", "settings", "priors", "notes")
WAITING = "Working… (The very first start also compiles the solver, which adds a few seconds.)"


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
        style = f"padding:5px 0;border-radius:4px;white-space:pre-line;{look}"
        self.html = f'<div role="status" style="{style}">{escape(text)}</div>'


class Box(pn.Column):
    """In a notebook, a Column would echo new children back to Python, in a message so large that it cuts the link."""

    def _get_model(self, *args: Any, **kwargs: Any) -> LayoutDOM:
        model = super()._get_model(*args, **kwargs)
        model.syncable = False
        return model


def box(*children: Viewable, **css: str) -> pn.Column:
    """A container that CSS alone lays out. Underscores in property names stand for hyphens."""
    styles = {name.replace("_", "-"): value for name, value in ({"min_width": "0"} | css).items()}
    return Box(*children, margin=0, styles=styles, stylesheets=[".scroll-button { display: none }"])


def row(*children: Viewable, **css: str) -> pn.Column:
    return box(*children, **{"flex_flow": "row wrap", "align_items": "center", "width": "100%"} | css)


def hideable(name: str, part: Viewable) -> Viewable:
    """It disappears inside whatever has the styles of `hiding([name])`."""
    part.styles = part.styles | {"display": f"var(--hide-{name}, {'flex' if isinstance(part, pn.Column) else 'block'})"}
    return part


def group(name: str, *parts: Viewable) -> pn.Column:
    return hideable(name, box(*parts, width="100%", gap="5px"))


def hiding(names: Collection[str]) -> dict[str, str]:
    if unknown := set(names) - set(HIDEABLE):
        raise ValueError(f"{min(unknown)!r:.40} cannot be hidden. These can: {', '.join(HIDEABLE)}.")
    return {f"--hide-{name}": "none" if name in names else "inherit" for name in HIDEABLE}  # Bokeh never removes one


def lab_frame(*children: Viewable) -> pn.Column:
    styles = {"--accent": ACCENT, "gap": "4px"}
    return pn.Column(*children, margin=0, sizing_mode="stretch_width", name="lab", styles=styles)


def plot(figure: LayoutDOM, *overlays: Viewable, **css: str) -> pn.Column:
    """A figure that fills a box of the given size."""
    for renderer in figure.renderers:
        renderer.update(nonselection_glyph=None, muted_glyph=None)  # unused, and slow to send
    for part in figure.references() - {figure}:
        part.syncable = False  # or a notebook would echo every picture back to Python
    figure.styles = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
    return box(pn.pane.Bokeh(figure, margin=0), *overlays, **{"position": "relative", "width": "100%"} | css)


def heading(text: str = "", size: int = 15) -> pn.pane.HTML:
    return pn.pane.HTML(text, margin=0, styles={"font-size": f"{size}px"})


def key(text: str, colour: str) -> str:
    """Words in the colour of what they name on a plot."""
    return f'<b style="color:{colour}">{text}</b>'


def button(label: str, action: Callable[[], Any], variant: str = "text") -> pmui.Button:
    return pmui.Button(label=label, variant=variant, margin=0, on_click=lambda _: action())


def titled(title: Viewable, content: Viewable, colour_bar: LayoutDOM | None = None, **css: str) -> pn.Column:
    bars = [plot(colour_bar, height="36px", flex="0 10 220px", min_width="110px")] if colour_bar else []
    look = {"flex_flow": "row nowrap", "max_width": "var(--stage)", "min_height": "36px" if bars else "24px"}
    return box(row(title, *bars, justify_content="space-between", **look), content, **css or {"width": "100%"})


def capitalised(names: Collection[str]) -> dict[str, str]:
    return {name.capitalize(): name for name in names}


def select(parameter: Any, width: int) -> pmui.Select:
    return prompt(pmui.Select.from_param(parameter, width=width, size="small", margin=(8, 0, 0, 0)))


def slider(parameter: Any, label: str, **css: str) -> pn.Column:
    """For a whole number."""
    return box(pmui.IntSlider.from_param(parameter, label=label, description="", **SLIDER), **css)


def progress(text: str, share: float) -> str:
    bar = f'<progress value="{share:.2f}" aria-label="Progress" style="accent-color:var(--accent)"></progress>'
    return f"{bar} {escape(text)}"


def prompt(widget: Any) -> Any:
    """Pass a widget's changes on at once. Panel would wait up to 50 ms; the labs merge changes themselves."""
    widget._debounce = 0
    return widget
