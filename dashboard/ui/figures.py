"""What the plots share: blank figures, and the pictures that fill them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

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

# New property values for Bokeh models. The browser applies them, so Python never touches a live figure.
Picture = dict[Model | str, dict[str, Any]]
Extent = tuple[float, float]
Panels = dict[str, tuple[Plot, Plot | None, float]]  # by heading: a plot, its colour bar and its aspect ratio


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
    return ColumnDataSource({column: [] for column in columns}, syncable=False)


def columns(**arrays: Any) -> dict[str, Any]:
    """The part of a picture that fills a source."""
    return {"data": arrays}


def some_columns(**arrays: Any) -> dict[str, Any]:
    """The same, but the source keeps its other columns."""
    return {"merge": arrays}


def readings(**numbers: str) -> Picture:
    """The part of a picture that a lesson's equations show."""
    return {"readings": numbers}


def emptied(*sources: ColumnDataSource) -> Picture:
    return {each: columns(**{name: [] for name in each.data}) for each in sources}


def span(start: float, end: float) -> dict[str, float]:
    """The part of a picture that sets a range."""
    return {"start": float(start), "end": float(end)}


def extent(values: Floats, room: float = 1.0) -> Extent:
    """A range that holds `values` and is `room` times as wide."""
    low = float(np.nanmin(values))
    high = float(np.nanmax(values))
    margin = 0.5 * (room - 1) * (high - low) if high > low else 1.0
    return low - margin, high + margin


def axis_label(text: str) -> dict[str, str]:
    """A zero-width space keeps Bokeh from reading a user's text as TeX."""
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
    return columns(image=[values], x=[left], y=[bottom], dw=[width], dh=[height])


def add_image(plot: figure, mapper: LinearColorMapper) -> ColumnDataSource:
    pixels = source("image", "x", "y", "dw", "dh")
    plot.image(image="image", x="x", y="y", dw="dw", dh="dh", source=pixels, color_mapper=mapper)
    return pixels


def add_outlined_line(plot: figure, colour: str, width: float, **style: Any) -> ColumnDataSource:
    """A line with a dark edge, which shows on any heatmap."""
    points = source("x", "y")
    plot.line(source=points, color=INK, alpha=0.7, width=width + 2, line_join="round", line_cap="round")
    plot.line(source=points, color=colour, width=width, line_join="round", line_cap="round", **style)
    return points


def add_marker(plot: figure, place: ColumnDataSource, prefix: str = "") -> None:
    """The ring that follows the pointer."""
    for colour, width in ((INK, 6), ("#ff9d42", 3)):
        ring = {"size": 22, "fill_color": None, "line_color": colour, "line_width": width}
        plot.scatter(f"{prefix}x", f"{prefix}y", source=place, level="overlay", **ring)


def add_rule(plot: figure, **look: Any) -> Span:
    plot.add_layout(rule := Span(level="overlay", line_dash="dashed", **look))
    return rule


def plain_numbers(expression: str = "tick", digits: int = 3) -> CustomJSTickFormatter:
    return CustomJSTickFormatter(code=f"return String(Number(({expression}).toPrecision({digits})))")


def to_top_layer(renderers: Iterable[Any]) -> None:
    """Bokeh has two canvases, and repaints only one that changed."""
    for renderer in renderers:
        renderer.level = "overlay"


class ColourScale:
    def __init__(self, nan_colour: str) -> None:
        coarse = REWARD[::15]  # Bokeh checks each colour, slowly, and the first picture brings them all
        self.mapper = LinearColorMapper(coarse, low=0, high=1, nan_color=nan_colour)
        self._mappers = [self.mapper]

    @cached_property
    def bar(self) -> figure:
        """It has its own figure and mapper, or playback would repaint it."""
        self._mappers.append(twin := self.mapper.clone())
        bar = bare_figure(min_border_left=10, min_border_right=10)
        bar.line([], [])  # Bokeh warns about a figure with no glyph
        bar.add_layout(ColorBar(color_mapper=twin, height=10, padding=0, margin=0, label_standoff=3), "above")
        return bar

    def set(self, low: float, high: float, palette: Sequence[str] = REWARD) -> Picture:
        return {mapper: {"low": low, "high": high, "palette": list(palette)} for mapper in self._mappers}
