"""Kernel shaping with two inputs: the fitted surface under the learned kernels, and the rivals' surfaces."""

from collections.abc import Mapping, Sequence

import numpy as np
from bokeh.models import Range1d

from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, Window, columns, source, span, strokes
from model.arrays import Floats
from model.bks import LocalModel

TURN = np.linspace(0, 2 * np.pi, 49)
SHRINK = 1 / 3  # of the lattice's kernels, which would otherwise hide each other


class SurfacePlots:
    """The `fit` as a heatmap, and one in `others` for each rival, all on one colour scale."""

    def __init__(self, rivals: Sequence[str]) -> None:
        self.colours = figures.ColourScale(nan_colour="#0000")
        ranges = {"x_range": Range1d(), "y_range": Range1d()}
        self.fit = plot = figures.blank_figure(name="surface", x_axis_label="x₁", y_axis_label="x₂", **ranges)
        self.others = {name: figures.bare_figure(name=name, **ranges) for name in rivals}
        self._images = {name: figures.add_image(each, self.colours.mapper) for name, each in self.others.items()}
        self._surface = figures.add_image(plot, self.colours.mapper)
        self._points = source("x", "y", "target")
        fill = {"field": "target", "transform": self.colours.mapper}
        plot.scatter(source=self._points, size=5, fill_color=fill, line_color=palette.INK, line_alpha=0.6)
        self._kernels = source("x", "y")
        self._members = source("x", "y", "weight")
        self._query = source("x", "y")
        plot.line(source=self._kernels, color="white", width=1.5, alpha=0.85)
        plot.scatter(
            source=self._members, size=9, fill_color=None, line_color="#ffb02e", line_alpha="weight", line_width=2
        )
        self._kernel = figures.add_outlined_line(plot, palette.VERMILION, 3)
        plot.scatter(source=self._query, marker="diamond", size=16, color=palette.VERMILION, line_color="white")
        figures.to_top_layer(plot.renderers[3:])
        self.figures = [plot, self.colours.bar, *self.others.values()]

    def data(self, x: Floats, y: Floats, window: Window, labels: Sequence[str]) -> Picture:
        """The (n, 2) points, coloured by their (n,) y, and the axes."""
        across_label, up_label, _ = labels
        return self.colours.set(*figures.extent(np.percentile(y, [1, 99]))) | {
            self.fit.xaxis[0]: figures.axis_label(across_label),
            self.fit.yaxis[0]: figures.axis_label(up_label),
            self.fit.x_range: span(*window.across),
            self.fit.y_range: span(*window.up),
            self._points: columns(x=x[:, 0], y=x[:, 1], target=y),
        }

    def blank(self) -> Picture:
        """Clears all but the points."""
        return figures.emptied(self._surface, self._kernels, self._members, self._kernel, *self._images.values())

    def overall(self, mean: Floats, window: Window, centres: Floats, widths: Floats, r: int) -> Picture:
        """The (side²,) mean on a `lattice`, under the outlines of kernels with (k, 2) centres and widths."""
        shown = apart(centres, SHRINK * widths)
        outlines = _outline(centres[shown], SHRINK * widths[shown], r)
        return {self._surface: _image(mean, window), self._kernels: strokes(outlines)}

    def rivals(self, means: Mapping[str, Floats], window: Window) -> Picture:
        """Each named rival's (side²,) predictions on a `lattice`. The other rivals' plots are cleared."""
        shown = {self._images[name]: _image(mean, window) for name, mean in means.items()}
        return figures.emptied(*self._images.values()) | shown

    def step(self, x: Floats, weights: Floats, local: LocalModel) -> Picture:
        """One iteration at the query: its kernel, and rings on the (n, 2) points, by their (n,) weights."""
        members = weights > 0.02
        return {
            self._members: columns(x=x[members, 0], y=x[members, 1], weight=weights[members]),
            self._kernel: strokes(_outline(local.query[None], local.width[None], local.r)),
            self._query: columns(x=local.query[:1], y=local.query[1:]),
        }


def lattice(window: Window, side: int) -> Floats:
    """The (side², 2) centres of equal cells, row by row from the bottom left."""
    xs, ys = (low + (high - low) * (np.arange(side) + 0.5) / side for low, high in window)
    return np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)


def apart(centres: Floats, widths: Floats) -> list[int]:
    """Which of (n, 2) kernels to draw, so that none runs into another. The narrow ones, which say most, go first."""
    shown: list[int] = []
    for index in np.argsort(widths.prod(1), kind="stable"):
        gaps = abs(centres[shown] - centres[index]) - (widths[shown] + widths[index])
        if (gaps > 0).any(1).all():
            shown.append(int(index))
    return shown


def _image(values: Floats, window: Window) -> dict:
    left, right = window.across
    bottom, top = window.up
    side = int(len(values) ** 0.5)
    return figures.image(values.reshape(side, -1), left, bottom, right - left, top - bottom)


def _outline(centres: Floats, widths: Floats, r: int) -> Floats:
    """Where each kernel falls to one half: (1 + u^2r)(1 + v^2r) = 2."""
    heading = np.column_stack([np.cos(TURN), np.sin(TURN)])
    shares = heading ** (2 * r) / (heading ** (2 * r)).sum(1, keepdims=True)
    return centres[:, None] + widths[:, None] * np.sign(heading) * (2**shares - 1) ** (0.5 / r)
