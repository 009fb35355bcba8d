"""A run as one HTML file, with the page's own player."""

import gzip
import json
from base64 import b64encode
from html import escape
from string import Template

import numpy as np
from bokeh.embed import components
from bokeh.resources import Resources

from dashboard.ui.components import read
from dashboard.ui.components.pictures import pack
from dashboard.ui.components.player import Status
from dashboard.ui.figures import Panels, Picture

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
    """The panels' headings are HTML. The last three arguments are the Player's."""
    figures = [figure for plot, bar, _ in panels.values() for figure in (plot, bar) if figure]
    for figure in figures:
        figure.styles = {"position": "absolute", "inset": "0", "width": "100%", "height": "100%"}
    known = {model for figure in figures for model in figure.references()}
    still, *frames = (
        {model: change for model, change in picture.items() if model in known} for picture in (still, *frames)
    )
    status = Status(len(frames) - 1, loop=True)._asdict() | {"run": 0}
    reel = pack(status | {"blank": {}, "scales": still, "frames": frames}, np.float32, _coarsened)
    planes = reel["buffer"].astype("<f4").view(np.uint8).reshape(-1, 4).T
    script, places = components(figures)
    place = dict(zip(figures, places, strict=True))
    sections = (
        f'<section style="flex: {aspect} 1 {min(300 * aspect, 560):.0f}px"><header><span>{heading}</span>'
        f'<div class="bar">{place.get(bar, "")}</div></header>'
        f'<div class="plot" style="aspect-ratio: {aspect}">{place[plot]}</div></section>'
        for heading, (plot, bar, aspect) in panels.items()
    )
    settings = {"plots": [figure.id for figure in figures], "label": label, "unit": unit, "pace": pace}
    page = Template(read("slides.html")).substitute(
        title=escape(title), sections="".join(sections), settings=json.dumps(settings), script=script,
        bokeh=Resources("inline", components=["bokeh"]).render_js(),
        player=read("compat.js", "pictures.js", "player.js"),
        style=read("player.css"), layout=_squeezed(reel["layout"].encode()), planes=_squeezed(planes.tobytes()),
    )  # fmt: skip
    return page.encode()


def _coarsened(array: np.ndarray) -> np.ndarray:
    """Unless its numbers lie close together far from 0, as years and map coordinates do."""
    values = array[np.isfinite(array)]
    if not values.size or abs(values).max() > 2 * np.ptp(values):
        return array
    bits = array.astype(np.float32).view(np.uint32)
    return ((bits + (1 << DROPPED_BITS - 1)) >> DROPPED_BITS << DROPPED_BITS).view(np.float32)


def _squeezed(content: bytes) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()
