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
    """One arm, with its trail in `colour`."""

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
        """The (n, 2) places where the hand was seen in training, and the (m, 2) route that it is to follow."""
        return {self._seen: strokes([seen[:MOST_DOTS]]), self._route: strokes([route])}

    def frame(self, angles: Floats, jacobian: Floats, target: Floats) -> Picture:
        """The arm at the last of its (steps, 3) angles so far, with its (2, 3) Jacobian and its (2,) target."""
        trail = arm.hand(angles)
        joints = arm.joints(angles[-1])
        pushes = np.stack([0 * jacobian.T, jacobian.T], 1)  # for each joint, a line from 0 to how it moves the hand
        return {
            self._trail: columns(x=trail[:, 0], trail=trail[:, 1]),
            self._joints: columns(x=joints[:, 0], y=joints[:, 1]),
            self._arrows: strokes(joints[-1] + ARROW_SCALE * pushes),
            self._target: columns(x=target[:1], y=target[1:]),
        }


class ArmPlots:
    """The arm with the learned Jacobian, and then the one with the analytic."""

    PLAYER: ClassVar[dict[str, Any]] = {"label": "Time step", "pace": 30}
    aspect = float(np.ptp(XS) / np.ptp(YS))

    def __init__(self) -> None:
        self.learned = ArmPlot("learned", palette.BLUE)
        self.analytic = ArmPlot("analytic", palette.ORANGE)
        self.arms = [self.learned, self.analytic]
        self.figures = [each.figure for each in self.arms]

    def backdrop(self, training: Training, with_route: bool) -> Picture:
        """What stays still: the training data and, if asked for, the figure of eight."""
        nothing = np.empty((0, 2))
        route = arm.figure_of_eight() if with_route else nothing
        return self.learned.backdrop(learned(training).seen, route) | self.analytic.backdrop(nothing, route)

    def eight(self, training: Training) -> list[Picture]:
        """A frame of both arms for each time step of the figure of eight."""
        learned_motion = figure_of_eight(training)
        motions = learned_motion, figure_of_eight(None)
        frames = [jacobian_readings(jacobian) for jacobian in learned_motion.jacobians]
        for plot, motion in zip(self.arms, motions, strict=True):
            for index, frame in enumerate(frames):
                frame |= plot.frame(motion.angles[: index + 1], motion.jacobians[index], motion.targets[index])
        return frames


def jacobian_readings(jacobian: Floats) -> Picture:
    """A (2, 3) Jacobian's entries, as the readings J11 to J23."""
    return readings(**{f"J{row + 1}{column + 1}": f"{each:+.2f}" for (row, column), each in np.ndenumerate(jacobian)})
