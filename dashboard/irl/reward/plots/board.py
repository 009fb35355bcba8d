"""The Reward lab's plots together: optimiser steps in, synchronised frames out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dashboard.irl.case import Scene
from dashboard.irl.own_task import OwnTask
from dashboard.irl.plots.board import BoardPlot
from dashboard.irl.reward.plots.latent import CloudPlot, MeshPlot
from dashboard.irl.reward.plots.terms import TermsPlot, gains_since_start
from dashboard.ui import figures as style
from dashboard.ui.figures import Extent, Panels, Picture, columns, source
from model import irl
from model.arrays import Floats
from model.irl.likelihood import Likelihood
from model.irl.worlds.grid import Cell

LEAST_REACH = 2.1  # of the latent axes. The unwarped grid reaches 1.7.
STEP_READINGS = (
    "step", "total", "likelihood", "reward_prior", "latent_KL", "latent_noise", "relevance_prior",
    "spread", "precision", "regret",
)  # fmt: skip
LOOK_READINGS = ("uncertainty", "expected_loss", "reward_change", "policy_change")
PALETTES = {"reward": style.REWARD, "value": style.VALUE, "visits": style.SIGNED}


@dataclass(frozen=True)
class Overlays:
    policy: bool = False
    rollout_start: Cell | None = None
    heat: str = "reward"  # or "value" or "visits". Any other is a `Look`, and the frames leave the board to it.

    def behaviour(self, scene: Scene, reward: Floats, guess: Floats | None = None) -> tuple[Floats | None, list[int]]:
        """The policy and the rollout's states, where they are shown."""
        mdp, start = scene.task.mdp, self.rollout_start
        if start is None and not self.policy:
            return None, []
        policy = irl.soft_value_iteration(mdp, reward, guess).policy
        rollout = [] if start is None else irl.likeliest_path(mdp, policy, scene.grid.state(start))
        return policy if self.policy else None, rollout


class Look(NamedTuple):
    """What the board shows about a finished fit."""

    heat: Floats
    scale: Extent
    palette: Sequence[str]
    reward: Floats  # whose behaviour the overlays show
    words: str
    readings: dict[str, str]
    shows_policy: bool = False
    target: Cell | None = None
    card: str = ""  # as HTML


class Reel:
    """The numbers behind a run's frames. A fit that is not `done` gets room to grow."""

    def __init__(self, scene: Scene | OwnTask, steps: Sequence[irl.Step], overlays: Overlays, done: bool) -> None:
        self.scene, self.steps, self.overlays, self._room = scene, steps, overlays, 1.0 if done else 1.5
        numbers = [
            [step.reward.reshape(len(step.value), -1)[scene.shown].mean(1), step.value[scene.shown]] for step in steps
        ]
        masked = np.where(scene.walls[scene.shown], np.nan, numbers)
        self.rewards, self.values = masked[:, 0], masked[:, 1]
        self.latents = np.array([self._latent(step) for step in steps])
        held = self.latents if scene.task.spatial else self.latents[-1]  # a cloud can start far wider than it ends
        self.reach = max(float(1.04 * abs(held).max()), float(np.quantile(abs(self.latents[0]), 0.9)), LEAST_REACH)
        self.terms, self.gains = gains_since_start([step.terms for step in steps])
        self.last_step = max(len(steps) - 1, 1 if done else 100)

    @property
    def board(self) -> Scene:
        assert isinstance(self.scene, Scene)
        return self.scene

    @cached_property
    def heats(self) -> Floats:
        if self.overlays.heat == "visits":
            return self._excess_visits()
        return self.values if self.overlays.heat == "value" else self.rewards

    def extent(self, values: Floats) -> tuple[float, float]:
        return style.extent(values, self._room)

    def heat_scale(self) -> tuple[float, float, Sequence[str]]:
        if self.overlays.heat != "visits":
            return *self.extent(self.heats), PALETTES[self.overlays.heat]
        reach = float(np.nanquantile(abs(self.heats), 0.99)) or 1.0  # where paths stop, it would drown the rest
        return -reach, reach, PALETTES["visits"]

    def readings(self, index: int) -> Picture:
        step = self.steps[index]
        numbers = {name.replace(" ", "_"): f"{value:.1f}" for name, value in step.terms.items()}
        if step.latent is not None and "lambda" in step.parameters:
            numbers |= {"spread": f"{step.latent.std():.2f}", "precision": f"{np.exp(step.parameters['lambda']):,.1f}"}
        numbers |= {"step": str(step.index), "total": f"{step.objective:.1f}"}
        return style.readings(**dict.fromkeys(STEP_READINGS, "–") | numbers)

    def _excess_visits(self) -> Floats:
        likelihood, gradients = Likelihood(self.scene.task.mdp, self.scene.demos, 1e-6), []
        for step in self.steps:
            likelihood.value = step.value
            gradients.append(likelihood(step.reward)[1])
        return np.where(self.scene.walls, np.nan, gradients)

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
        style.add_marker(board.figure, self.marker)
        style.add_marker(latent.figure, self.marker, "latent_")

    def scene(self, scene: Scene) -> Picture:
        return self.board.scene(scene)

    def blank(self) -> Picture:
        return self.board.blank() | self.latent.blank() | self.terms.blank() | style.emptied(self.states)

    def scales(self, reel: Reel) -> Picture:
        return (
            (self.board.colours.set(*reel.heat_scale()) if reel.overlays.heat in PALETTES else {})
            | self.latent.colours.set(*reel.extent(reel.rewards))
            | self.latent.scales(reel.reach)
            | self.terms.scales(reel.terms, *reel.extent(reel.gains), reel.last_step)
            | style.readings(**dict.fromkeys(LOOK_READINGS, "…"))
        )

    def frames(self, reel: Reel) -> Iterator[Picture]:
        return (self._frame(reel, index) for index in range(len(reel.steps)))

    def still(self, scene: Scene, look: Look, overlays: Overlays) -> Picture:
        overlays = replace(overlays, policy=overlays.policy or look.shows_policy)
        return (
            self.board.colours.set(*look.scale, look.palette)
            | self.board.heat(scene.grid, np.where(scene.walls, np.nan, look.heat))
            | self.board.behaviour(scene, *overlays.behaviour(scene, look.reward))
            | self.board.target(scene.grid, look.target)
            | style.readings(**look.readings)
        )

    def _frame(self, reel: Reel, index: int) -> Picture:
        (x, y), step, board = reel.latents[index].T, reel.steps[index], Picture()
        if reel.overlays.heat in PALETTES:
            board = self.board.heat(reel.board.grid, reel.heats[index])
            board |= self.board.behaviour(reel.board, *reel.overlays.behaviour(reel.board, step.reward, step.value))
        return (
            board
            | reel.readings(index)
            | self.latent.surface(step.surface, reel.reach)
            | self.terms.frame(reel.terms, reel.gains[: index + 1])
            | {self.states: columns(latent_x=x, latent_y=y, reward=reel.rewards[index], value=reel.values[index])}
        )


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
