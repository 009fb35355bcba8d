"""One look for both of HoloViews's backends: Bokeh for the screen, and Matplotlib for a paper."""

import io
import os
from functools import partial
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import holoviews.plotting.mpl
from bokeh.core.templates import FILE
from bokeh.core.validation import silence
from bokeh.core.validation.warnings import FIXED_SIZING_MODE
from bokeh.resources import INLINE
from matplotlib.ticker import ScalarFormatter
from panel.pane import HoloViews
from panel.widgets import DiscreteSlider

from model import files

SIDE = 280  # pixels, of a square chart's frame
FOR_PAPER = ("svg", "png", "pdf")
DOTS_PER_INCH = 200
MATPLOTLIB_NAMES = {"line_width": "linewidth", "size": "s"}  # for Bokeh's options
BOKEH_ONLY = ("frame_width", "frame_height", "tools")
# Once a lab has been used, Panel would choose Material's slider, which cannot be saved.
PLAIN_WIDGETS = {"discrete_numeric": DiscreteSlider}

hv.Store.set_current_backend("bokeh")
silence(FIXED_SIZING_MODE)  # Bokeh takes a chart that is sized by its frame for one without a size


def styled(chart: Any, **look: Any) -> Any:
    """The chart with these options for both backends. `look` is in Bokeh's words."""
    for_paper = {MATPLOTLIB_NAMES.get(name, name): value for name, value in look.items() if name not in BOKEH_ONLY}
    if "s" in for_paper:
        for_paper["s"] = for_paper["s"] ** 2 / 2  # an area in points, where Bokeh has a width in pixels
    if "frame_width" in look:
        for_paper["aspect"] = look["frame_width"] / look["frame_height"]
        for_paper["hooks"] = [partial(_shape_frame, 1 / for_paper["aspect"])]
    if isinstance(chart, hv.Area):
        for_paper["facecolor"] = for_paper["color"]
    return chart.opts(backend="matplotlib", **for_paper).opts(backend="bokeh", **look)


def framed(aspect: float = 1.0) -> dict[str, Any]:
    """The options for a frame that is `aspect` times as wide as it is high, with axes of its own."""
    stretch = min(max(aspect, 0.25), 4) ** 0.5
    return {"frame_width": round(SIDE * stretch), "frame_height": round(SIDE / stretch), "axiswise": True}


def save(chart: Any, path: str | os.PathLike[str]) -> None:
    """Write a chart as .html, which works offline, or as .svg, .png or .pdf, which show a slider's last frame."""
    kind = os.path.splitext(path)[1].lower().removeprefix(".")
    if kind == "html":
        page = io.StringIO()
        pane = HoloViews(chart, backend="bokeh", default_widgets=PLAIN_WIDGETS)
        pane.save(page, "Warpglass", INLINE, template=FILE, embed=True, progress=False)
        return files.write_atomically(path, page.getvalue().encode())
    if kind not in FOR_PAPER:
        raise ValueError(f"A chart is saved as .html, .svg, .png or .pdf, not as {kind!r}.")
    still = chart.map(lambda frames: frames.last, hv.HoloMap)
    if isinstance(still, hv.Layout):
        still = still.opts(sublabel_format="", hspace=0.6, backend="matplotlib", clone=True)
    figure = hv.render(still, backend="matplotlib")
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=DOTS_PER_INCH, bbox_inches="tight")
    files.write_atomically(path, image.getvalue())


def _shape_frame(height: float, plot: Any, _chart: Any) -> None:
    """HoloViews's own `aspect` goes wrong on logarithmic axes."""
    axes = plot.handles["axis"]
    axes.set_aspect("auto")
    axes.set_box_aspect(height)
    axes.xaxis.minorticks_off()
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(formatter := axis.get_major_formatter(), ScalarFormatter):
            formatter.set_useOffset(False)  # a latitude is written in full
