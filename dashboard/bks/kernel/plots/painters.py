"""From the Kernel lab's scene to pictures, for the page and for slides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from bokeh.models import Plot

from dashboard.bks.kernel.datasets import Dataset
from dashboard.bks.kernel.plots.beliefs import BeliefsPlot
from dashboard.bks.kernel.plots.curve import CurvePlots
from dashboard.bks.kernel.plots.surface import SurfacePlots, lattice
from dashboard.bks.kernel.rivals import RIVALS, regressor_for, rival
from dashboard.bks.kernel.state import KernelState
from dashboard.bks.priors import WIDEST, Priors
from dashboard.ui.figures import Extent, Panels, Picture, readings
from dashboard.ui.palette import BLUE, GREEN, ORANGE, PINK, VERMILION, key
from model.arrays import Floats
from model.bks import BKSRegressor, Explanation, LocalFits, LocalModel

MOST_PLAYED_POINTS = 2000
PLAYER: dict[str, Any] = {"label": "EM iteration", "pace": 5}
QUERIES = 251  # along a curve
SIDES = {"local": 40, "gp": 64, "published": 20}  # of a surface, in queries: the slower, the coarser
KERNELS_PER_SIDE = 7

BELIEFS_TITLE = f"Width: {key('prior', PINK)}, {key('posterior', BLUE)} and {key('this step', GREEN)}"
FIT_TITLE = f"{key('Fit and 95% band', BLUE)}, {key('local line', VERMILION)} and {key('its points', ORANGE)}"
WEIGHTS_TITLE = f"{key('Kernel', GREEN)} and {key('sample weights', ORANGE)} at the query"
WIDTHS_TITLE = f"{key('Bandwidth', BLUE)} along x, and {key('what the prior expects', PINK)} (dashed)"
SURFACE_TITLE = f"<b>Fit</b>, {key('kernel', VERMILION)} and {key('its points', ORANGE)}"


@dataclass
class Sitting:
    """What to paint, fixed at one moment."""

    points: Dataset
    priors: Priors
    query: Floats
    rivals: tuple[str, ...]
    extents: tuple[Extent, Extent]  # across and up

    @cached_property
    def regressor(self) -> BKSRegressor:
        return regressor_for(self.points, self.priors)


class Painter(ABC):
    """A subclass paints the fit, for its number of inputs. The player repaints only the `played` figures."""

    def __init__(self, figures: list[Plot], played: list[Plot]) -> None:
        self.beliefs = BeliefsPlot()
        self.figures = [*figures, self.beliefs.figure]
        self.played = [*played, self.beliefs.figure]

    def sitting(self, lab: KernelState) -> Sitting:
        return Sitting(lab.points, lab.priors, lab.query_point, tuple(lab.rivals), self.extents(lab))

    def whole(self, sitting: Sitting) -> tuple[Picture, Explanation]:
        """The finished fit, and the local model at the query."""
        regressor = sitting.regressor
        local = regressor.explain(sitting.query)
        expected = float(regressor.prior_width_[0])
        pilot = expected / sitting.priors.width
        widths = (  # wide enough for all that the slider reaches, so that the axis holds still
            min(0.3 * pilot, 0.8 * expected, 0.8 * local.width[0]),
            1.5 * max(regressor.max_width_[0], expected, WIDEST * pilot, local.width[0]),
        )
        picture = self.points_only(sitting) | self._overall(sitting, widths) | self.beliefs.picture(local, widths)
        return picture | self._frame(sitting, slice(None), local), local

    def frames(self, sitting: Sitting, local: Explanation) -> list[Picture]:
        """One for each iteration of the EM at the query."""
        stride = -(-len(sitting.points.y) // MOST_PLAYED_POINTS)
        return [self._frame(sitting, slice(None, None, stride), step) for step in local.steps]

    @abstractmethod
    def extents(self, lab: KernelState) -> tuple[Extent, Extent]: ...

    @abstractmethod
    def panels(self) -> Panels: ...

    @abstractmethod
    def points_only(self, sitting: Sitting) -> Picture: ...

    @abstractmethod
    def _overall(self, sitting: Sitting, widths: Extent) -> Picture: ...

    @abstractmethod
    def _step(self, sitting: Sitting, local: LocalModel, rows: slice) -> Picture: ...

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
    def __init__(self) -> None:
        self.plots = CurvePlots()
        super().__init__(self.plots.figures, self.plots.figures)

    def extents(self, lab: KernelState) -> tuple[Extent, Extent]:
        """With room above and below for outliers."""
        return _extent(lab.original.x, lab.points.x, 0.02), _extent(lab.original.y, lab.points.y, 0.25)

    def panels(self) -> Panels:
        return {
            FIT_TITLE: (self.plots.fit, None, 2.4),
            WEIGHTS_TITLE: (self.plots.weights, None, 2.4),
            WIDTHS_TITLE: (self.plots.widths, None, 2.4),
            BELIEFS_TITLE: (self.beliefs.figure, None, 2.4),
        }

    def points_only(self, sitting: Sitting) -> Picture:
        points = sitting.points
        return self.plots.blank() | self.plots.data(points.x, points.y, sitting.extents, points.labels)

    def _overall(self, sitting: Sitting, widths: Extent) -> Picture:
        along, fits = _curve(sitting.points, sitting.priors, sitting.extents[0])
        expected = float(sitting.regressor.prior_width_[0])
        widths = min(widths[0], 0.8 * fits.width.min()), max(widths[1], 1.2 * fits.width.max())
        means = {name: rival(sitting.points, name)(along[:, None]) for name in sitting.rivals}
        aside = sitting.regressor.set_aside_
        crosses = self.plots.set_aside(sitting.points.x[aside], sitting.points.y[aside])
        return crosses | self.plots.overall(along, fits, expected, widths) | self.plots.rivals(along, means)

    def _step(self, sitting: Sitting, local: LocalModel, rows: slice) -> Picture:
        points = sitting.points
        return self.plots.step(points.x[rows], points.y[rows], local.weights[rows], sitting.extents[0], local)


class SurfacePainter(Painter):
    def __init__(self) -> None:
        self.plots = SurfacePlots(list(RIVALS))
        super().__init__(self.plots.figures, [self.plots.fit])

    def extents(self, lab: KernelState) -> tuple[Extent, Extent]:
        across, up = (_extent(*pair, 0.01) for pair in zip(lab.original.x.T, lab.points.x.T, strict=True))
        return across, up

    def panels(self) -> Panels:
        return {
            SURFACE_TITLE: (self.plots.fit, self.plots.colours.bar, 1.2),
            BELIEFS_TITLE: (self.beliefs.figure, None, 1.2),
        }

    def points_only(self, sitting: Sitting) -> Picture:
        points = sitting.points
        return self.plots.blank() | self.plots.data(points.x, points.y, sitting.extents, points.labels)

    def _overall(self, sitting: Sitting, widths: Extent) -> Picture:
        mean, centres, learned = _surface(sitting.points, sitting.priors, sitting.extents)
        means = {name: _rival_surface(sitting.points, name, sitting.extents) for name in sitting.rivals}
        picture = self.plots.overall(mean, sitting.extents, centres, learned, sitting.priors.r)
        return picture | self.plots.rivals(means, sitting.extents)

    def _step(self, sitting: Sitting, local: LocalModel, rows: slice) -> Picture:
        return self.plots.step(sitting.points.x[rows], local.weights[rows], local)


def _extent(original: Floats, edited: Floats, room: float) -> Extent:
    """An axis that holds still under edits."""
    margin = room * np.ptp(original) or 1.0
    return float(edited.min(initial=original.min() - margin)), float(edited.max(initial=original.max() + margin))


# These are cached, since moving the query leaves them as they are.


@lru_cache(maxsize=16)
def _curve(points: Dataset, priors: Priors, xs: Extent) -> tuple[Floats, LocalFits]:
    along = np.linspace(*xs, QUERIES)
    return along, regressor_for(points, priors).local_fits(along[:, None])


@lru_cache(maxsize=16)
def _surface(points: Dataset, priors: Priors, extents: tuple[Extent, Extent]) -> tuple[Floats, Floats, Floats]:
    """The mean on a lattice, and the centres and widths of a coarser lattice of kernels."""
    regressor = regressor_for(points, priors)
    centres = lattice(extents, KERNELS_PER_SIDE)
    mean = np.asarray(regressor.predict(lattice(extents, SIDES[priors.method])))
    return mean, centres, regressor.local_fits(centres).width


@lru_cache(maxsize=16)
def _rival_surface(points: Dataset, name: str, extents: tuple[Extent, Extent]) -> Floats:
    return rival(points, name)(lattice(extents, SIDES["local"]))
