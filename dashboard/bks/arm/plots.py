"""A three-link arm, its hand's trail, and the Jacobian that steers it."""

from typing import Any, ClassVar

import numpy as np
from bokeh.models import Range1d

from dashboard.bks.arm.state import XS, YS, Training, figure_of_eight, learned
from dashboard.ui import figures, palette
from dashboard.ui.figures import Picture, columns, readings, source, strokes
from model.arrays import Floats
from model.bks import arm

ARROW_SCALE = 0.35  # radians
MOST_DOTS = 1500
TITLES = f"{palette.key('Learned', palette.BLUE)} Jacobian", f"{palette.key('Analytic', palette.ORANGE)} Jacobian"


class ArmPlot:
    def __init__(self, name: str, colour: str) -> None:
        self.figure = plot = figures.bare_figure(name=name, x_range=Range1d(*XS), y_range=Range1d(*YS))
        plot.update(background_fill_color=palette.GREY, background_fill_alpha=0.08)
        self._seen = source("x", "y")
        self._route = source("x", "y")
        self._trail = source("x", "trail")
        self._joints = source("x", "y")
        self._arrows = source("x", "y")
        self._target = source("x", "y")
        plot.scatter(source=self._seen, size=3, color=palette.GREY, alpha=0.3, line_color=None)
        plot.line(source=self._route, color=palette.GREY, line_dash="dashed", width=2)
        plot.line(source=self._joints, color=palette.GREY, width=12, line_join="round", line_cap="round", alpha=0.75)
        plot.line("x", "trail", source=self._trail, color=colour, width=2.5)
        plot.scatter(source=self._joints, size=13, fill_color="white", line_color=palette.INK)
        plot.line(source=self._arrows, color=palette.GREEN, width=2.5)
        plot.scatter(
            source=self._target, marker="circle_cross", size=22, fill_color=None, color=palette.VERMILION, line_width=2
        )
        figures.to_top_layer(plot.renderers[2:])

    def backdrop(self, seen: Floats, route: Floats) -> Picture:
        return {self._seen: strokes([seen[:MOST_DOTS]]), self._route: strokes([route])}

    def frame(self, angles: Floats, jacobian: Floats, target: Floats) -> Picture:
        """`angles` has a row for each step so far."""
        trail = arm.hand(angles)
        joints = arm.joints(angles[-1])
        return {
            self._trail: columns(x=trail[:, 0], trail=trail[:, 1]),
            self._joints: columns(x=joints[:, 0], y=joints[:, 1]),
            self._arrows: strokes(joints[-1] + ARROW_SCALE * np.stack([0 * jacobian.T, jacobian.T], 1)),
            self._target: columns(x=target[:1], y=target[1:]),
        }


class ArmPlots:
    """The arm with the learned Jacobian, and then the one with the analytic."""

    PLAYER: ClassVar[dict[str, Any]] = {"label": "Time step", "pace": 30}
    aspect = float(np.ptp(XS) / np.ptp(YS))

    def __init__(self) -> None:
        self.arms = [ArmPlot("learned", palette.BLUE), ArmPlot("analytic", palette.ORANGE)]
        self.figures = [each.figure for each in self.arms]

    def backdrop(self, training: Training, with_route: bool) -> Picture:
        nothing = np.empty((0, 2))
        route = arm.figure_of_eight() if with_route else nothing
        return self.arms[0].backdrop(learned(training).seen, route) | self.arms[1].backdrop(nothing, route)

    def eight(self, training: Training) -> list[Picture]:
        """A frame for each time step."""
        motions = figure_of_eight(training), figure_of_eight(None)
        frames = [jacobian_readings(jacobian) for jacobian in motions[0].jacobians]
        for plot, motion in zip(self.arms, motions, strict=True):
            for index, frame in enumerate(frames):
                frame |= plot.frame(motion.angles[: index + 1], motion.jacobians[index], motion.targets[index])
        return frames


def jacobian_readings(jacobian: Floats) -> Picture:
    return readings(**{f"J{row + 1}{column + 1}": f"{each:+.2f}" for (row, column), each in np.ndenumerate(jacobian)})
