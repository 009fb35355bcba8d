"""What the plots share: blank figures, and the pictures that fill them.

A *picture* maps Bokeh models to new values of their properties. The browser applies it, so Python never touches a
figure that is on screen. Pictures are joined with `|`.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bokeh.model import Model
from bokeh.models import (
    ColorBar,
    ColumnDataSource,
    CustomJSTickFormatter,
    LinearColorMapper,
    NoOverlap,
    Plot,
    Range1d,
    Span,
)
from bokeh.plotting import figure
from numpy.typing import ArrayLike

from dashboard.ui.palette import INK, REWARD
from model.arrays import Floats

Picture = dict[Model | str, dict[str, Any]]


class Extent(NamedTuple):
    """A range along one axis."""

    low: float
    high: float


class Window(NamedTuple):
    """The rectangle that a plot shows."""

    across: Extent
    up: Extent


class Pen(NamedTuple):
    """How a line is drawn, in Bokeh's words."""

    colour: str
    dash: str = "solid"
    width: float = 2


class SlidePlot(NamedTuple):
    """One plot on an exported slide."""

    plot: Plot
    aspect: float  # its width over its height
    bar: Plot | None = None  # its colour bar


Panels = dict[str, SlidePlot]  # by heading


def blank_figure(**options: Any) -> figure:
    """A figure with no tools, whose ranges move only when a picture says so."""
    defaults = {"x_range": Range1d(), "y_range": Range1d(), "width": None, "height": None, "margin": 0}
    plot = figure(tools="", toolbar_location=None, lod_threshold=None, **defaults | options)
    for axis in plot.axis:
        axis.major_label_policy = NoOverlap(min_distance=2)
    return plot


def bare_figure(**options: Any) -> figure:
    """A blank figure with no axes or border either."""
    return blank_figure(x_axis_type=None, y_axis_type=None, outline_line_color=None, min_border=0, **options)


def source(*columns: str) -> ColumnDataSource:
    """An empty table with these columns, for glyphs to draw and pictures to fill."""
    return ColumnDataSource({column: [] for column in columns}, syncable=False)


def columns(**arrays: Any) -> dict[str, Any]:
    """The part of a picture that fills a source."""
    return {"data": arrays}


def some_columns(**arrays: Any) -> dict[str, Any]:
    """The part of a picture that replaces some of a source's columns, and keeps the rest."""
    return {"merge": arrays}


def readings(**numbers: str) -> Picture:
    """The part of a picture that a lesson's equations show."""
    return {"readings": numbers}


def emptied(*sources: ColumnDataSource) -> Picture:
    """A picture that clears these sources."""
    return {each: columns(**{name: [] for name in each.data}) for each in sources}


def span(start: float, end: float) -> dict[str, float]:
    """The part of a picture that sets a range."""
    return {"start": float(start), "end": float(end)}


def extent(values: Floats, room: float = 1.0) -> Extent:
    """A range that holds `values` and is `room` times as wide."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    margin = 0.5 * (room - 1) * (high - low) if high > low else 1.0
    return Extent(low - margin, high + margin)


def axis_label(text: str) -> dict[str, str]:
    """The part of a picture that labels an axis. Zero-width spaces keep Bokeh from reading a user's text as TeX."""
    return {"axis_label": "\u200b" + text[:80].replace("$$", "$\u200b$").replace("\\", "\\\u200b")}


def strokes(polylines: Iterable[ArrayLike] | Floats) -> dict[str, Any]:
    """Many (n, 2) polylines as one line with gaps, which draws several times faster than a multi-line."""
    x, y = joined(polylines).T
    return columns(x=x, y=y)


def joined(polylines: Iterable[ArrayLike] | Floats) -> Floats:
    """The (n, 2) points of all the polylines, with a row of NaN after each."""
    if isinstance(polylines, np.ndarray):
        return np.concatenate([polylines, np.full((len(polylines), 1, 2), np.nan)], axis=1).reshape(-1, 2)
    return np.vstack([np.empty((0, 2)), *(part for line in polylines for part in (line, [np.nan, np.nan]))])


def image(values: Floats, left: float, bottom: float, width: float, height: float) -> dict[str, Any]:
    """The part of a picture that fills an `add_image` source with (rows, columns) values, bottom row first."""
    return columns(image=[values], x=[left], y=[bottom], dw=[width], dh=[height])


def add_image(plot: figure, mapper: LinearColorMapper) -> ColumnDataSource:
    """Add a heatmap to the plot, and return its empty source."""
    pixels = source("image", "x", "y", "dw", "dh")
    plot.image(image="image", x="x", y="y", dw="dw", dh="dh", source=pixels, color_mapper=mapper)
    return pixels


def add_outlined_line(plot: figure, colour: str, width: float, **style: Any) -> ColumnDataSource:
    """Add a line with a dark edge, which shows on any heatmap, and return its empty source."""
    points = source("x", "y")
    plot.line(source=points, color=INK, alpha=0.7, width=width + 2, line_join="round", line_cap="round")
    plot.line(source=points, color=colour, width=width, line_join="round", line_cap="round", **style)
    return points


def add_marker(plot: figure, place: ColumnDataSource, prefix: str = "") -> None:
    """Add the ring that follows the pointer. It stands at the columns `{prefix}x` and `{prefix}y` of `place`."""
    for colour, width in ((INK, 6), ("#ff9d42", 3)):
        ring = {"size": 22, "fill_color": None, "line_color": colour, "line_width": width}
        plot.scatter(f"{prefix}x", f"{prefix}y", source=place, level="overlay", **ring)


def add_rule(plot: figure, **look: Any) -> Span:
    """Add a dashed line right across the plot. A picture sets its `location`."""
    rule = Span(level="overlay", line_dash="dashed", **look)
    plot.add_layout(rule)
    return rule


def plain_numbers(expression: str = "tick", digits: int = 3) -> CustomJSTickFormatter:
    """Formats a JavaScript `expression` of the tick to so many significant digits."""
    return CustomJSTickFormatter(code=f"return String(Number(({expression}).toPrecision({digits})))")


def to_top_layer(renderers: Iterable[Any]) -> None:
    """Move these to the upper of a plot's two canvases. Bokeh repaints only a canvas that has changed."""
    for renderer in renderers:
        renderer.level = "overlay"


class ColourScale:
    """A heatmap's map from numbers to colours, with its colour bar."""

    def __init__(self, nan_colour: str) -> None:
        coarse = REWARD[::15]  # Bokeh checks each colour, slowly, and the first picture brings them all
        self.mapper = LinearColorMapper(coarse, low=0, high=1, nan_color=nan_colour)
        self._mappers = [self.mapper]

    @cached_property
    def bar(self) -> figure:
        """The colour bar. It has its own figure and mapper, or playback would repaint it."""
        twin = self.mapper.clone()
        self._mappers.append(twin)
        bar = bare_figure(min_border_left=10, min_border_right=10)
        bar.line([], [])  # Bokeh warns about a figure with no glyph
        bar.add_layout(ColorBar(color_mapper=twin, height=10, padding=0, margin=0, label_standoff=3), "above")
        return bar

    def set(self, low: float, high: float, palette: Sequence[str] = REWARD) -> Picture:
        """A picture that spreads the palette from `low` to `high`."""
        return {mapper: {"low": low, "high": high, "palette": list(palette)} for mapper in self._mappers}
