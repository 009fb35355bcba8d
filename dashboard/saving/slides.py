"""A run as one HTML file, with the page's own player."""

import gzip
import json
from base64 import b64encode
from html import escape
from string import Template
from typing import Any

import numpy as np
from bokeh.embed import components
from bokeh.models import Plot
from bokeh.resources import Resources

from dashboard.ui.components import read
from dashboard.ui.components.pictures import pack
from dashboard.ui.components.player import Status
from dashboard.ui.figures import Panels, Picture, SlidePlot

DROPPED_BITS = 14  # of a float's 23. What is left is finer than a pixel or a shade, and compresses well.


def slides(
    title: str,
    panels: Panels,
    still: Picture,
    frames: list[Picture],
    label: str = "Optimiser step",
    unit: str = "Step",
    pace: int = 15,
) -> bytes:
    """A page that works offline, shows `still` on the panels, and plays `frames` over it.

    The panels' headings are HTML. `label`, `unit` and `pace` are as for the `Player`.
    """
    figures = [figure for panel in panels.values() for figure in (panel.plot, panel.bar) if figure]
    for figure in figures:
        figure.styles = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
    reel = _reel(figures, still, frames)
    # Grouped by their place in a float, the bytes compress far better.
    planes = reel["buffer"].astype("<f4").view(np.uint8).reshape(-1, 4).T
    script, elements = components(figures)
    element_of = dict(zip(figures, elements, strict=True))
    settings = {"plots": [figure.id for figure in figures], "label": label, "unit": unit, "pace": pace}
    page = Template(read("slides.html")).substitute(
        title=escape(title),
        sections="".join(_section(heading, panel, element_of) for heading, panel in panels.items()),
        settings=json.dumps(settings),
        script=script,
        bokeh=Resources("inline", components=["bokeh"]).render_js(),
        player=read("compat.js", "pictures.js", "player.js"),
        style=read("player.css"),
        layout=_squeezed(reel["layout"].encode()),
        planes=_squeezed(planes.tobytes()),
    )
    return page.encode()


def _reel(figures: list[Plot], still: Picture, frames: list[Picture]) -> dict[str, Any]:
    """The pictures, packed for the player, without their changes to figures that the slide lacks."""
    known = {model for figure in figures for model in figure.references()}

    def on_slide(picture: Picture) -> Picture:
        return {model: change for model, change in picture.items() if model in known}

    status = Status(len(frames) - 1, loop=True)
    content = {"run": 0, "blank": {}, "scales": on_slide(still), "frames": list(map(on_slide, frames))}
    return pack(status._asdict() | content, np.float32, _coarsened)


def _section(heading: str, panel: SlidePlot, element_of: dict[Plot, str]) -> str:
    aspect = panel.aspect
    return (
        f'<section style="flex: {aspect} 1 {min(300 * aspect, 560):.0f}px"><header><span>{heading}</span>'
        f'<div class="bar">{element_of.get(panel.bar, "")}</div></header>'
        f'<div class="plot" style="aspect-ratio: {aspect}">{element_of[panel.plot]}</div></section>'
    )


def _coarsened(array: np.ndarray) -> np.ndarray:
    """The array with its last bits rounded off, unless its numbers lie close together far from 0, as years do."""
    values = array[np.isfinite(array)]
    if not values.size or abs(values).max() > 2 * np.ptp(values):
        return array
    bits = array.astype(np.float32).view(np.uint32)
    half = 1 << (DROPPED_BITS - 1)
    rounded = ((bits + half) >> DROPPED_BITS) << DROPPED_BITS
    return rounded.view(np.float32)


def _squeezed(content: bytes) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()
