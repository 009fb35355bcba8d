"""The bound and its terms, as their change since step 0."""

import numpy as np
from bokeh.models import Range1d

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
KEY_SHARE = 0.4  # of the plot's height, above the curves


class TermsPlot:
    def __init__(self) -> None:
        self.figure = plot = style.blank_figure(name="terms", x_axis_label="Optimiser step")
        plot.grid.visible = False
        plot.extra_x_ranges, plot.extra_y_ranges = {"key": Range1d(0, 1)}, {"key": Range1d(0, 1)}
        in_key = {"x_range_name": "key", "y_range_name": "key"}
        self._curves, self._key = source("step", *LINES), source("y", "name", "gain", "colour")
        self._rows = 1 - KEY_SHARE * (np.arange(len(LINES)) + 0.5) / len(LINES)
        for row, (name, (colour, dash)) in zip(self._rows, LINES.items(), strict=True):
            pen = {"color": colour, "line_dash": dash, "width": 3.5 if name == "bound" else 2}
            plot.line("step", name, source=self._curves, **pen)
            plot.line([0.04, 0.16], [row, row], **pen, **in_key)
        text = {
            "source": self._key,
            "text_baseline": "middle",
            "text_font_size": "13px",
            "text_color": "colour",
        }
        plot.text(0.19, "y", "name", **text, **in_key)
        plot.text(0.98, "y", "gain", text_align="right", **text, **in_key)

    def scales(self, low: float, high: float, steps: int) -> Picture:
        height = (high - low) / (0.94 - KEY_SHARE)
        bottom = low - 0.03 * height
        return {self.figure.x_range: span(0, steps), self.figure.y_range: span(bottom, bottom + height)}

    def frame(self, gains: Floats) -> Picture:
        """`gains` has a row for each step up to the one shown."""
        return {
            self._curves: columns(step=np.arange(len(gains)), **dict(zip(LINES, gains.T, strict=True))),
            self._key: columns(
                y=self._rows,
                name=list(LINES),
                gain=[f"{gain:+.1f}" for gain in gains[-1]],
                colour=[colour for colour, _ in LINES.values()],
            ),
        }

    def blank(self) -> Picture:
        return self.frame(np.zeros((1, len(LINES))))


def gains_since_start(terms: list[dict[str, float]]) -> Floats:
    """A row for each step and a column for each line."""
    values = np.array([[sum(step.values()), *(step[name] for name in list(LINES)[1:])] for step in terms])
    return values - values[0]
