"""The Reward lab's plots together: optimiser steps in, synchronised frames out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bokeh.models import Plot

from dashboard.plots import style
from dashboard.plots.board import BoardPlot
from dashboard.plots.latent import CloudPlot, MeshPlot
from dashboard.plots.own_task import OwnTask
from dashboard.plots.scene import Scene
from dashboard.plots.style import Panels, Picture, columns, source
from dashboard.plots.terms import TermsPlot, gains_since_start
from model import irl
from model.arrays import Floats
from model.irl.worlds.grid import Cell

LEAST_REACH = 2.1  # of the latent axes. The unwarped grid reaches 1.7.


@dataclass(frozen=True)
class Overlays:
    policy: bool = False
    value: bool = False  # in place of the reward
    rollout_start: Cell | None = None


class Reel:
    """The numbers behind a run's frames. A fit that is not `done` gets room to grow."""

    def __init__(self, scene: Scene | OwnTask, steps: Sequence[irl.Step], overlays: Overlays, done: bool) -> None:
        self.scene, self.steps, self.overlays, self._room = scene, steps, overlays, 1.0 if done else 1.5
        numbers = [
            [step.reward.reshape(len(step.value), -1)[scene.shown].mean(1), step.value[scene.shown]] for step in steps
        ]
        masked = np.where(scene.walls[scene.shown], np.nan, numbers)
        self.rewards, self.values = masked[:, 0], masked[:, 1]
        self.heats = self.values if overlays.value else self.rewards
        self.latents = np.array([self._latent(step) for step in steps])
        held = self.latents if scene.task.spatial else self.latents[-1]  # a cloud can start far wider than it ends
        self.reach = max(float(1.04 * abs(held).max()), float(np.quantile(abs(self.latents[0]), 0.9)), LEAST_REACH)
        self.terms, self.gains = gains_since_start([step.terms for step in steps])
        self.last_step = max(len(steps) - 1, 1 if done else 100)

    @property
    def board(self) -> Scene:
        assert isinstance(self.scene, Scene)
        return self.scene

    def extent(self, values: Floats) -> tuple[float, float]:
        return style.extent(values, self._room)

    def behaviour(self, index: int) -> tuple[Floats | None, list[int]]:
        """The policy and the rollout's states, where they are shown."""
        step, mdp, start = self.steps[index], self.scene.task.mdp, self.overlays.rollout_start
        if start is None and not self.overlays.policy:
            return None, []
        policy = irl.soft_value_iteration(mdp, step.reward, guess=step.value).policy
        rollout = [] if start is None else irl.likeliest_path(mdp, policy, self.board.grid.state(start))
        return policy if self.overlays.policy else None, rollout

    def _latent(self, step: irl.Step) -> Floats:
        """Along an axis that the model lacks, states stay where they are among the inputs."""
        if step.surface is None or step.latent is None:
            return self.scene.plane[self.scene.shown]
        return np.where(
            np.isinf(step.surface.widths), self.scene.plane[self.scene.shown], step.latent[self.scene.shown]
        )


class RewardPlots:
    """What every world shows. The player paints `figures`; `still_figures` change between edits."""

    def __init__(self, board: BoardPlot, latent: CloudPlot, terms: TermsPlot) -> None:
        self.board, self.latent, self.terms = board, latent, terms
        self.figures = [board.figure, latent.figure, terms.figure]
        self.still_figures = [board.figure, board.colours.bar]
        self.states = source("latent_x", "latent_y", "reward", "value")  # what hovering reads
        self.marker = source("x", "y", "latent_x", "latent_y")  # and writes
        self._add_marker(board.figure)
        self._add_marker(latent.figure, "latent_")

    def scene(self, scene: Scene) -> Picture:
        return self.board.scene(scene)

    def blank(self) -> Picture:
        return self.board.blank() | self.latent.blank() | self.terms.blank() | style.emptied(self.states)

    def scales(self, reel: Reel) -> Picture:
        return (
            self.board.scales(*reel.extent(reel.heats), reel.overlays.value)
            | self.latent.colours.set(*reel.extent(reel.rewards))
            | self.latent.scales(reel.reach)
            | self.terms.scales(reel.terms, *reel.extent(reel.gains), reel.last_step)
        )

    def frames(self, reel: Reel, count: int | None = None) -> list[Picture]:
        return [self._frame(reel, index) for index in range(len(reel.steps))[:count]]

    def _frame(self, reel: Reel, index: int) -> Picture:
        x, y = reel.latents[index].T
        return (
            self.board.heat(reel.board.grid, reel.heats[index])
            | self.board.behaviour(reel.board, *reel.behaviour(index))
            | self.latent.surface(reel.steps[index].surface, reel.reach)
            | self.terms.frame(reel.terms, reel.gains[: index + 1])
            | {self.states: columns(latent_x=x, latent_y=y, reward=reel.rewards[index], value=reel.values[index])}
        )

    def _add_marker(self, plot: Plot, prefix: str = "") -> None:
        for colour, width in ((style.INK, 6), ("#ff9d42", 3)):
            ring = {"size": 22, "fill_color": None, "line_color": colour, "line_width": width}
            plot.scatter(f"{prefix}x", f"{prefix}y", source=self.marker, level="overlay", **ring)


class MapPlots(RewardPlots):
    """On a drawn map, the latent layer is the grid, warped."""

    latent: MeshPlot

    def __init__(self) -> None:
        super().__init__(BoardPlot(simulated=False), MeshPlot("warp"), TermsPlot())
        self.still_figures.append(self.latent.colours.bar)

    def panels(self, scene: Scene) -> Panels:
        return {
            "Reward": (self.board.figure, self.board.colours.bar, scene.aspect),
            "Latent layer": (self.latent.figure, self.latent.colours.bar, 1),
            "Objective: change since step 0": (self.terms.figure, None, 1),
        }

    def _frame(self, reel: Reel, index: int) -> Picture:
        mesh = self.latent.mesh(reel.board.grid, reel.latents[index], reel.rewards[index], reel.board.path_states)
        return super()._frame(reel, index) | mesh
