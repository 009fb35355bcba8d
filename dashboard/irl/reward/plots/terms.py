"""The objective and its terms, as their change since step 0."""

from collections.abc import Sequence

import numpy as np
from bokeh.models import Range1d

from dashboard.ui import figures, palette
from dashboard.ui.figures import Pen, Picture, columns, source, span
from model.arrays import Floats

PENS = {
    "total": Pen(palette.GREY, "solid", 3.5),
    "likelihood": Pen(palette.BLUE, "solid", 2),
    "reward prior": Pen(palette.ORANGE, "dashed", 2),
    "latent KL": Pen(palette.GREEN, "dotted", 2),
    "latent noise": Pen(palette.PINK, "dashdot", 2),
    "relevance prior": Pen(palette.VERMILION, "dotdash", 2),
}
OTHER_PEN = Pen(palette.VERMILION, "solid", 2)
KEY_SHARE = 0.42  # of the plot's height
SIDE_SHARE = 0.54  # of its width, if the key is `beside` the curves. A phone needs that much.


class TermsPlot:
    """A curve for each term, and a key that gives their present values, above the curves or `beside` them."""

    def __init__(self, beside: bool = False) -> None:
        self.figure = plot = figures.blank_figure(name="terms", x_axis_label="Optimiser step")
        plot.grid.visible = False
        self._beside = beside
        key_left = 1 - 1 / SIDE_SHARE if beside else 0
        plot.extra_x_ranges = {"key": Range1d(key_left, 1)}
        plot.extra_y_ranges = {"key": Range1d(0, 1)}
        in_key = {"x_range_name": "key", "y_range_name": "key"}
        pen = {"color": "colour", "line_dash": "dash", "line_width": "width"}
        text = {"text_baseline": "middle", "text_font_size": "13px", "text_color": "colour", **in_key}
        self._key = source("y", "name", *pen.values())
        self._curves = source("xs", "ys", *pen.values())
        self._gains = source("y", "gain", "colour")
        plot.segment(0.04, "y", 0.16, "y", source=self._key, **pen, **in_key)
        plot.text(0.19, "y", "name", source=self._key, **text)
        plot.multi_line(source=self._curves, **pen)
        plot.text(0.98, "y", "gain", source=self._gains, text_align="right", **text)
        figures.to_top_layer(plot.renderers[-2:])

    def scales(self, names: Sequence[str], low: float, high: float, steps: int) -> Picture:
        """The key, and axes for so many steps and for gains from `low` to `high`."""
        across = 1 - SIDE_SHARE if self._beside else 1  # the share of the plot that the curves get
        up = 0.94 if self._beside else 0.94 - KEY_SHARE
        height = (high - low) / up
        bottom = low - 0.03 * height
        return {
            self.figure.x_range: span(0, steps / across),
            self.figure.y_range: span(bottom, bottom + height),
            self._key: columns(y=self._rows(names), name=list(names), **_pens(names)),
        }

    def frame(self, names: Sequence[str], gains: Floats) -> Picture:
        """The curves up to the step shown, from (steps, names) gains."""
        pens = _pens(names)
        numbers = [f"{gain:+.1f}" for gain in gains[-1]]
        return {
            self._curves: columns(xs=[np.arange(len(gains))] * len(names), ys=list(gains.T), **pens),
            self._gains: columns(y=self._rows(names), gain=numbers, colour=pens["colour"]),
        }

    def blank(self) -> Picture:
        """Clears the curves and their values."""
        return figures.emptied(self._curves, self._gains)

    def _rows(self, names: Sequence[str]) -> list[float]:
        """The height of each line of the key, from 1 at the top of the plot."""
        height = 1 if self._beside else KEY_SHARE
        return [1 - height * (row + 0.5) / max(len(names), 5) for row in range(len(names))]


def gains_since_start(terms: list[dict[str, float]]) -> tuple[list[str], Floats]:
    """The lines' names, and an array with a row for each step and a column for each line."""
    values = np.array([[sum(step.values()), *step.values()] for step in terms])
    return ["total", *terms[0]], values - values[0]


def _pens(names: Sequence[str]) -> dict[str, list]:
    """The lines' pens, as a source's columns."""
    pens = [PENS.get(name, OTHER_PEN) for name in names]
    return {
        "colour": [pen.colour for pen in pens],
        "dash": [pen.dash for pen in pens],
        "width": [pen.width for pen in pens],
    }
