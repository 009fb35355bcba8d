"""The pieces that every lab's view is built from."""

from html import escape

import panel as pn
from bokeh.models import LayoutDOM
from panel.viewable import Viewable

from dashboard.ui.bindings import Bindings
from dashboard.ui.compat import Box, current_visit
from dashboard.ui.components.caption import Caption
from dashboard.ui.components.pulse import notebook_pulse
from dashboard.ui.palette import ACCENT, PAPER

PHONE = 600  # pixels across, at most
IN_PICTURE = {"__in_picture": "yes"}  # the text inside such a box goes into the PNG of the plots
WAITING = "Working… (The very first start also compiles the solver, which adds a few seconds.)"


class Notice(Caption):
    """One line above a lab, which says what to do, or what is wrong."""

    def __init__(self, size: int = 16) -> None:
        super().__init__(size)

    def say(self, text: str = "", warning: str = "") -> None:
        """A warning stands above the text."""
        marked = "background:#ffb30033;box-shadow:inset 4px 0 #e08a00;padding-left:12px"
        lines = (
            f'<div style="padding:5px 0;border-radius:4px;white-space:pre-line;{look}">{escape(words)}</div>'
            for words, look in ((warning, marked), (text, ""))
            if words
        )
        self.html = f'<div role="status">{"".join(lines)}</div>'


def box(*children: Viewable, **css: str) -> pn.Column:
    """A container that CSS alone lays out. Underscores in property names stand for hyphens."""
    styles = {name.replace("_", "-"): value for name, value in ({"min_width": "0"} | css).items()}
    return Box(*children, margin=0, styles=styles, stylesheets=[".scroll-button { display: none }"])


def row(*children: Viewable, **css: str) -> pn.Column:
    """A `box` whose children stand side by side, and wrap."""
    return box(*children, **{"flex_flow": "row wrap", "align_items": "center", "width": "100%"} | css)


def shrinking(menu: Viewable) -> pn.Column:
    """Lets a menu give up some of its width, so that two share a line on a phone."""
    widest = f"{menu.width}px"
    menu.param.update(width=None, sizing_mode="stretch_width")
    return box(menu, flex="100 1 150px", max_width=widest)


def on_phone(part: Viewable, **css: str) -> Viewable:
    """Gives a part these extra styles on a narrow screen."""
    rules = "".join(f"{name.replace('_', '-')}: {value} !important;" for name, value in css.items())
    part.stylesheets = [*part.stylesheets, f"@media (max-width: {PHONE}px) {{ :host {{ {rules} }} }}"]
    return part


def sheet(settings: Viewable) -> Viewable:
    """On a phone, the settings scroll in a sheet at the foot of the screen, so that the plots stay in view."""
    place = {"order": "1", "position": "sticky", "bottom": "0", "z_index": "4", "margin": "0 -16px"}
    size = {"flex_basis": "100%", "max_width": "none", "max_height": "30dvh", "overflow": "hidden auto"}
    look = {"padding": "8px 24px", "background": PAPER, "border_top": "2px solid #8888"}
    return on_phone(settings, **place, **size, **look)


def hideable(name: str, part: Viewable) -> Viewable:
    """Makes a part disappear inside whatever has the styles of `hiding([name])`."""
    part.styles = part.styles | {"display": f"var(--hide-{name}, {'flex' if isinstance(part, pn.Column) else 'block'})"}
    return part


def group(name: str, *parts: Viewable) -> pn.Column:
    """A column of parts that are hidden together, under `name`."""
    return hideable(name, box(*parts, width="100%", gap="5px"))


def lab_frame(bind: Bindings, *children: Viewable) -> pn.Column:
    """A lab's outermost box. The view follows its lab for as long as anything holds this."""
    styles = {"--accent": ACCENT, "gap": "4px"}
    pulses = [] if current_visit() else [notebook_pulse()]  # the served page has its own
    frame = pn.Column(*children, *pulses, margin=0, sizing_mode="stretch_width", name="lab", styles=styles)
    frame.bindings = bind
    return frame


def plot(figure: LayoutDOM, *overlays: Viewable, **css: str) -> pn.Column:
    """A figure that fills a box of the given size."""
    for renderer in figure.renderers:
        renderer.update(nonselection_glyph=None, muted_glyph=None)  # unused, and slow to send
    for part in figure.references() - {figure}:
        part.syncable = False  # or a notebook would echo every picture back to Python
    figure.styles = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%", "overflow": "clip"}
    figure.styles["touch-action"] = "pan-y pinch-zoom"  # so that a finger can drag across it, and still scroll
    return box(pn.pane.Bokeh(figure, margin=0), *overlays, **{"position": "relative", "width": "100%"} | css)


def heading(text: str = "", size: int = 15) -> pn.pane.HTML:
    """A line of HTML that seldom changes. `size` is in pixels."""
    return pn.pane.HTML(text, margin=0, styles={"font-size": f"{size}px"})


def plot_title(text: str = "") -> pn.Column:
    """A heading that also goes into the PNG of the plots."""
    return box(heading(text), **IN_PICTURE)


def titled(title: Viewable, content: Viewable, colour_bar: LayoutDOM | None = None, **css: str) -> pn.Column:
    """Content under a title, with any colour bar beside the title."""
    bars = [plot(colour_bar, height="36px", flex="0 10 220px", min_width="80px")] if colour_bar else []
    look = {"flex_flow": "row nowrap", "max_width": "var(--stage)", "min_height": "36px" if bars else "24px"}
    return box(
        row(title, *bars, justify_content="space-between", **look), content, **IN_PICTURE, **css or {"width": "100%"}
    )


def progress(text: str, share: float) -> str:
    """HTML for a progress bar, `share` full, followed by plain text."""
    bar = f'<progress value="{share:.2f}" aria-label="Progress" style="accent-color:var(--accent)"></progress>'
    return f"{bar} {escape(text)}"
