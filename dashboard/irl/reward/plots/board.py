"""The Reward lab's plots together: optimiser steps in, synchronised frames out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.plots.board import BoardPlot
from dashboard.irl.reward.overlays import Look, Overlays
from dashboard.irl.reward.plots.latent import CloudPlot, MeshPlot
from dashboard.irl.reward.plots.reel import LOOK_READINGS, PALETTES, READINGS, Reel
from dashboard.irl.reward.plots.terms import TermsPlot
from dashboard.ui import figures
from dashboard.ui.figures import Panels, Picture, columns, source


class RewardPlots:
    """What every world with a board shows."""

    def __init__(self, board: BoardPlot, latent: CloudPlot, terms: TermsPlot) -> None:
        self.board = board
        self.latent = latent
        self.terms = terms
        self.figures = [board.figure, latent.figure, terms.figure]
        self.still_figures = [board.figure, board.colours.bar]
        self.states = source("latent_x", "latent_y", "reward", "value")  # what hovering reads
        self.marker = source("x", "y", "latent_x", "latent_y")  # and writes
        figures.add_marker(board.figure, self.marker)
        figures.add_marker(latent.figure, self.marker, "latent_")

    def backdrop(self, case: BoardCase) -> Picture:
        return self.board.backdrop(case)

    def panels(self, case: BoardCase) -> Panels:
        raise NotImplementedError

    def blank(self) -> Picture:
        plots = self.board.blank() | self.latent.blank() | self.terms.blank() | figures.emptied(self.states)
        return plots | figures.readings(**dict.fromkeys(READINGS, "…"))

    def scales(self, reel: Reel) -> Picture:
        return (
            (self.board.colours.set(*reel.heat_scale()) if reel.overlays.heat in PALETTES else {})
            | self.latent.colours.set(*reel.extent(reel.rewards))
            | self.latent.scales(reel.reach)
            | self.terms.scales(reel.terms, *reel.extent(reel.gains), reel.last_step)
            | figures.readings(**dict.fromkeys(LOOK_READINGS, "…"))
        )

    def frames(self, reel: Reel) -> Iterator[Picture]:
        return (self._frame(reel, index) for index in range(len(reel.steps)))

    def still(self, case: BoardCase, look: Look, overlays: Overlays) -> Picture:
        overlays = replace(overlays, policy=overlays.policy or look.shows_policy)
        return (
            self.board.colours.set(*look.scale, look.palette)
            | self.board.heat(case.grid, np.where(case.walls, np.nan, look.heat))
            | self.board.behaviour(case, *overlays.behaviour(case, look.reward))
            | self.board.target(case.grid, look.target)
            | figures.readings(**look.readings)
        )

    def _frame(self, reel: Reel, index: int) -> Picture:
        x, y = reel.latents[index].T
        step = reel.steps[index]
        board = Picture()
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

    def panels(self, case: BoardCase) -> Panels:
        return {
            "Reward": (self.board.figure, self.board.colours.bar, case.aspect),
            "Latent layer": (self.latent.figure, self.latent.colours.bar, 1),
            "Objective: change since step 0": (self.terms.figure, None, 1),
        }

    def _frame(self, reel: Reel, index: int) -> Picture:
        mesh = self.latent.mesh(reel.board.grid, reel.latents[index], reel.rewards[index], reel.board.path_states)
        return super()._frame(reel, index) | mesh
