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
from dashboard.ui.figures import Panels, Picture, SlidePlot, columns, source


class RewardPlots:
    """The `Plots` that a drawn map and a simulated world share: a board, the latent layer and the objective."""

    def __init__(self, board: BoardPlot, latent: CloudPlot, terms: TermsPlot) -> None:
        self.board = board
        self.latent = latent
        self.terms = terms
        self.figures = [board.figure, latent.figure, terms.figure]
        self.still_figures = [board.figure, board.colours.bar]
        self.states = source("latent_x", "latent_y", "reward", "value")  # each state's numbers, for hovering
        self.marker = source("x", "y", "latent_x", "latent_y")  # the hovered state, which the browser sets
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
        board = self.board.colours.set(*reel.heat_scale()) if reel.overlays.heat in PALETTES else {}
        return (
            board
            | self.latent.colours.set(*reel.extent(reel.rewards))
            | self.latent.scales(reel.reach)
            | self.terms.scales(reel.terms, *reel.extent(reel.gains), reel.last_step)
            | figures.readings(**dict.fromkeys(LOOK_READINGS, "…"))
        )

    def frames(self, reel: Reel) -> Iterator[Picture]:
        return (self._frame(reel, index) for index in range(len(reel.steps)))

    def still(self, case: BoardCase, look: Look, overlays: Overlays) -> Picture:
        """The board's picture for a look at the finished fit, in place of the frames' colours."""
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
            "Reward": SlidePlot(self.board.figure, case.aspect, self.board.colours.bar),
            "Latent layer": SlidePlot(self.latent.figure, 1, self.latent.colours.bar),
            "Objective: change since step 0": SlidePlot(self.terms.figure, 1),
        }

    def _frame(self, reel: Reel, index: int) -> Picture:
        mesh = self.latent.mesh(reel.board.grid, reel.latents[index], reel.rewards[index], reel.board.path_states)
        return super()._frame(reel, index) | mesh
