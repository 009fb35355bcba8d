"""From the Kernel lab's scene to pictures, for the page and for slides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from bokeh.models import Plot

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.plots.beliefs import BeliefsPlot
from dashboard.bks.kernel.plots.curve import CurvePlots
from dashboard.bks.kernel.plots.surface import SurfacePlots, lattice
from dashboard.bks.kernel.rivals import RIVALS, regressor_for, rival
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.priors import WIDEST, Priors
from dashboard.ui.figures import Extent, Panels, Picture, SlidePlot, Window, readings
from dashboard.ui.palette import BLUE, GREEN, ORANGE, PINK, VERMILION, key
from model.arrays import Floats
from model.bks import BKSRegressor, Explanation, LocalFits, LocalModel

MOST_PLAYED_POINTS = 2000
PLAYER: dict[str, Any] = {"label": "EM iteration", "pace": 5}
QUERIES = 251  # along a curve
SIDES = {"local": 40, "gp": 64, "published": 20}  # queries along a surface's side: a slower method gets fewer
KERNELS_PER_SIDE = 7

BELIEFS_TITLE = f"Width: {key('prior', PINK)}, {key('posterior', BLUE)} and {key('this step', GREEN)}"
FIT_TITLE = f"{key('Fit and 95% band', BLUE)}, {key('local line', VERMILION)} and {key('its points', ORANGE)}"
WEIGHTS_TITLE = f"{key('Kernel', GREEN)} and {key('sample weights', ORANGE)} at the query"
WIDTHS_TITLE = f"{key('Bandwidth', BLUE)} along x, and {key('what the prior expects', PINK)} (dashed)"
SURFACE_TITLE = f"<b>Fit</b>, {key('kernel', VERMILION)} and {key('its points', ORANGE)}"


@dataclass
class Sitting:
    """All that a painting needs from the lab, taken at one moment so that a thread can work on it."""

    points: Dataset
    priors: Priors
    query: Floats
    rivals: tuple[str, ...]
    window: Window

    @cached_property
    def regressor(self) -> BKSRegressor:
        return regressor_for(self.points, self.priors)


class Painter(ABC):
    """Makes a sitting's pictures. There is a subclass for one input and one for two.

    The player repaints only the `played` figures.
    """

    def __init__(self, figures: list[Plot], played: list[Plot]) -> None:
        self.beliefs = BeliefsPlot()
        self.figures = [*figures, self.beliefs.figure]
        self.played = [*played, self.beliefs.figure]

    def sitting(self, lab: KernelState) -> Sitting:
        """What the lab holds now."""
        return Sitting(lab.points, lab.priors, lab.query_point, tuple(lab.rivals), self.window(lab))

    def whole(self, sitting: Sitting) -> tuple[Picture, Explanation]:
        """The picture of the finished fit, and the local model at the query."""
        regressor = sitting.regressor
        local = regressor.explain(sitting.query)
        expected = float(regressor.prior_width_[0])
        pilot = expected / sitting.priors.width
        widths = Extent(  # wide enough for all that the slider reaches, so that the axis holds still
            min(0.3 * pilot, 0.8 * expected, 0.8 * local.width[0]),
            1.5 * max(regressor.max_width_[0], expected, WIDEST * pilot, local.width[0]),
        )
        picture = self.points_only(sitting) | self._overall(sitting, widths) | self.beliefs.picture(local, widths)
        return picture | self._frame(sitting, slice(None), local), local

    def frames(self, sitting: Sitting, local: Explanation) -> list[Picture]:
        """One for each iteration of the EM at the query."""
        stride = ceil(len(sitting.points.y) / MOST_PLAYED_POINTS)
        return [self._frame(sitting, slice(None, None, stride), step) for step in local.steps]

    @abstractmethod
    def window(self, lab: KernelState) -> Window:
        """The axes of the main plot."""

    @abstractmethod
    def panels(self) -> Panels:
        """The plots that go on a slide."""

    @abstractmethod
    def points_only(self, sitting: Sitting) -> Picture:
        """The points and the axes, with no fit."""

    @abstractmethod
    def _overall(self, sitting: Sitting, widths: Extent) -> Picture:
        """The fit at all places. `widths` is the least range that an axis of widths must have."""

    @abstractmethod
    def _step(self, sitting: Sitting, local: LocalModel, rows: slice) -> Picture:
        """One iteration at the query, with the weights of these `rows` of the points."""

    def _frame(self, sitting: Sitting, rows: slice, local: LocalModel) -> Picture:
        numbers = readings(
            a0=f"{float(f'{sitting.priors.a0:.2g}'):g}",
            power=str(2 * local.r),
            width=f"{local.width[0]:.3g}",
            prior_width=f"{sitting.regressor.prior_width_[0]:.3g}",
            support=f"{local.weights.sum():.0f}",
            level=f"{local.level:.2f}",
            slope=f"{local.slope[0]:.2f}",
            last_weight=f"{local.weights[-1]:.3f}",
        )
        return self._step(sitting, local, rows) | self.beliefs.step(local) | numbers


class CurvePainter(Painter):
    """Paints a fit to one input."""

    def __init__(self) -> None:
        self.plots = CurvePlots()
        super().__init__(self.plots.figures, self.plots.figures)

    def window(self, lab: KernelState) -> Window:
        across = _extent(lab.original.x, lab.points.x, 0.02)
        up = _extent(lab.original.y, lab.points.y, 0.25)  # with room for outliers
        return Window(across, up)

    def panels(self) -> Panels:
        return {
            FIT_TITLE: SlidePlot(self.plots.fit, 2.4),
            WEIGHTS_TITLE: SlidePlot(self.plots.weights, 2.4),
            WIDTHS_TITLE: SlidePlot(self.plots.widths, 2.4),
            BELIEFS_TITLE: SlidePlot(self.beliefs.figure, 2.4),
        }

    def points_only(self, sitting: Sitting) -> Picture:
        points = sitting.points
        return self.plots.blank() | self.plots.data(points.x, points.y, sitting.window, points.labels)

    def _overall(self, sitting: Sitting, widths: Extent) -> Picture:
        along, fits = _curve(sitting.points, sitting.priors, sitting.window.across)
        expected = float(sitting.regressor.prior_width_[0])
        widths = Extent(min(widths.low, 0.8 * fits.width.min()), max(widths.high, 1.2 * fits.width.max()))
        means = {name: rival(sitting.points, name)(along[:, None]) for name in sitting.rivals}
        aside = sitting.regressor.set_aside_
        crosses = self.plots.set_aside(sitting.points.x[aside], sitting.points.y[aside])
        return crosses | self.plots.overall(along, fits, expected, widths) | self.plots.rivals(along, means)

    def _step(self, sitting: Sitting, local: LocalModel, rows: slice) -> Picture:
        points = sitting.points
        return self.plots.step(points.x[rows], points.y[rows], local.weights[rows], sitting.window.across, local)


class SurfacePainter(Painter):
    """Paints a fit to two inputs."""

    def __init__(self) -> None:
        self.plots = SurfacePlots(list(RIVALS))
        super().__init__(self.plots.figures, [self.plots.fit])

    def window(self, lab: KernelState) -> Window:
        across, up = (_extent(*pair, 0.01) for pair in zip(lab.original.x.T, lab.points.x.T, strict=True))
        return Window(across, up)

    def panels(self) -> Panels:
        return {
            SURFACE_TITLE: SlidePlot(self.plots.fit, 1.2, self.plots.colours.bar),
            BELIEFS_TITLE: SlidePlot(self.beliefs.figure, 1.2),
        }

    def points_only(self, sitting: Sitting) -> Picture:
        points = sitting.points
        return self.plots.blank() | self.plots.data(points.x, points.y, sitting.window, points.labels)

    def _overall(self, sitting: Sitting, widths: Extent) -> Picture:
        surface = _surface(sitting.points, sitting.priors, sitting.window)
        means = {name: _rival_surface(sitting.points, name, sitting.window) for name in sitting.rivals}
        picture = self.plots.overall(surface.mean, sitting.window, surface.centres, surface.widths, sitting.priors.r)
        return picture | self.plots.rivals(means, sitting.window)

    def _step(self, sitting: Sitting, local: LocalModel, rows: slice) -> Picture:
        return self.plots.step(sitting.points.x[rows], local.weights[rows], local)


def _extent(original: Floats, edited: Floats, room: float) -> Extent:
    """An axis around the original values, with a share of `room` at each end. It moves only for an edit beyond that."""
    margin = room * np.ptp(original) or 1.0
    low = edited.min(initial=original.min() - margin)
    high = edited.max(initial=original.max() + margin)
    return Extent(float(low), float(high))


class _Surface(NamedTuple):
    mean: Floats  # (side²,), on a lattice
    centres: Floats  # (k, 2): a coarser lattice, at which kernels are drawn
    widths: Floats  # (k, 2)


# The fits below are cached, since moving the query does not change them.


@lru_cache(maxsize=16)
def _curve(points: Dataset, priors: Priors, xs: Extent) -> tuple[Floats, LocalFits]:
    along = np.linspace(*xs, QUERIES)
    return along, regressor_for(points, priors).local_fits(along[:, None])


@lru_cache(maxsize=16)
def _surface(points: Dataset, priors: Priors, window: Window) -> _Surface:
    regressor = regressor_for(points, priors)
    centres = lattice(window, KERNELS_PER_SIDE)
    mean = np.asarray(regressor.predict(lattice(window, SIDES[priors.method])))
    return _Surface(mean, centres, regressor.local_fits(centres).width)


@lru_cache(maxsize=16)
def _rival_surface(points: Dataset, name: str, window: Window) -> Floats:
    return rival(points, name)(lattice(window, SIDES["local"]))
