"""The bound and its terms, as their change since step 0."""

import numpy as np
from bokeh.models import ColumnDataSource, Range1d

from dashboard.plots import style
from dashboard.plots.style import Picture, columns, source, span
from model.arrays import Floats

LINES = {  # each one's colour and dash
    "bound": (style.GREY, "solid"),
    "likelihood": (style.BLUE, "solid"),
    "reward prior": (style.ORANGE, "dashed"),
    "latent KL": (style.GREEN, "dotted"),
    "latent noise": (style.PINK, "dashdot"),
}
KEY_SHARE = 0.42  # of the plot's height, above the curves


class TermsPlot:
    def __init__(self) -> None:
        self.figure = plot = style.blank_figure(name="terms", x_axis_label="Optimiser step")
        plot.grid.visible = False
        plot.extra_x_ranges, plot.extra_y_ranges = {"key": Range1d(0, 1)}, {"key": Range1d(0, 1)}
        in_key = {"x_range_name": "key", "y_range_name": "key"}
        colours, dashes = map(list, zip(*LINES.values(), strict=True))
        self._pens = {"colour": colours, "dash": dashes, "width": [3.5] + [2] * (len(LINES) - 1)}
        self._rows = {"y": 1 - KEY_SHARE * (np.arange(len(LINES)) + 0.5) / len(LINES), "colour": colours}
        pen = {"color": "colour", "line_dash": "dash", "line_width": "width"}
        text = {"text_baseline": "middle", "text_font_size": "13px", "text_color": "colour", **in_key}
        key = ColumnDataSource(self._pens | self._rows | {"name": list(LINES)})
        plot.segment(0.04, "y", 0.16, "y", source=key, **pen, **in_key)
        plot.text(0.19, "y", "name", source=key, **text)
        self._curves, self._gains = source("xs", "ys", *self._pens), source("gain", *self._rows)
        plot.multi_line(source=self._curves, **pen)
        plot.text(0.98, "y", "gain", source=self._gains, text_align="right", **text)
        style.to_top_layer(plot.renderers[-2:])

    def scales(self, low: float, high: float, steps: int) -> Picture:
        height = (high - low) / (0.94 - KEY_SHARE)
        bottom = low - 0.03 * height
        return {self.figure.x_range: span(0, steps), self.figure.y_range: span(bottom, bottom + height)}

    def frame(self, gains: Floats) -> Picture:
        """`gains` has a row for each step up to the one shown."""
        return {
            self._curves: columns(xs=[np.arange(len(gains))] * len(LINES), ys=list(gains.T), **self._pens),
            self._gains: columns(gain=[f"{gain:+.1f}" for gain in gains[-1]], **self._rows),
        }

    def blank(self) -> Picture:
        return self.frame(np.zeros((1, len(LINES))))


def gains_since_start(terms: list[dict[str, float]]) -> Floats:
    """A row for each step and a column for each line."""
    values = np.array([[sum(step.values()), *(step[name] for name in list(LINES)[1:])] for step in terms])
    return values - values[0]
