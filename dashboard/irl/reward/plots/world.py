"""The Reward lab's plots in a simulated world, where the true reward is known and there are many features."""

from collections.abc import Iterator

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.plots.board import BoardPlot
from dashboard.irl.plots.heat import HeatPlot
from dashboard.irl.plots.regret import RegretPlot
from dashboard.irl.reward.plots.board import RewardPlots
from dashboard.irl.reward.plots.latent import CloudPlot
from dashboard.irl.reward.plots.reel import Reel
from dashboard.irl.reward.plots.relevance import RelevancePlot
from dashboard.irl.reward.plots.terms import TermsPlot
from dashboard.ui import figures
from dashboard.ui.figures import Panels, Picture, SlidePlot


class WorldPlots(RewardPlots):
    """Adds the truth, the regret and the features. Points are coloured by true reward, to show the colours parting."""

    def __init__(self) -> None:
        self.truth = HeatPlot("truth")
        self.regret = RegretPlot()
        self.relevance = RelevancePlot()
        self.inputs = CloudPlot("inputs", self.truth.colours)
        latent = CloudPlot("warp", self.truth.colours)
        super().__init__(BoardPlot(simulated=True), latent, TermsPlot(beside=True))
        self.figures += [self.regret.figure, self.relevance.figure]
        self.still_figures += [self.truth.figure, self.truth.colours.bar, self.inputs.figure]
        figures.add_marker(self.truth.figure, self.marker)

    def backdrop(self, case: BoardCase) -> Picture:
        assert case.world
        truth = case.world.reward
        reach = 1.06 * abs(case.plane).max()
        return (
            super().backdrop(case)
            | self.truth.backdrop(BoardCase(case.grid, world=case.world))
            | self.truth.colours.set(*figures.extent(truth))
            | self.truth.heat(case.grid, truth)
            | self.inputs.scales(reach)
            | self.inputs.surface(None, reach)
            | self.inputs.crowd(case.plane, truth, reach)
        )

    def panels(self, case: BoardCase) -> Panels:
        return {
            "Learned reward": SlidePlot(self.board.figure, case.aspect, self.board.colours.bar),
            "True reward": SlidePlot(self.truth.figure, case.aspect, self.truth.colours.bar),
            "Input space": SlidePlot(self.inputs.figure, 1),
            "Latent layer": SlidePlot(self.latent.figure, 1),
            "Regret": SlidePlot(self.regret.figure, 2.6),
            "Objective: change since step 0": SlidePlot(self.terms.figure, 2.6),
        }

    def blank(self) -> Picture:
        return super().blank() | self.regret.blank() | self.relevance.blank()

    def scales(self, reel: Reel) -> Picture:
        return super().scales(reel) | self.regret.scales(reel.last_step)

    def frames(self, reel: Reel) -> Iterator[Picture]:
        world = reel.board.world
        regrets = []
        assert world
        relevance = self.relevance.frames(world.feature_names, [step.relevance for step in reel.steps])
        scored = zip(super().frames(reel), reel.latents, world.referee.regrets(reel.rewards), relevance, strict=True)
        for frame, latent, regret, bars in scored:
            regrets.append(regret)
            frame["readings"]["regret"] = f"{regret:.3f}"
            yield (
                frame
                | self.latent.crowd(latent, world.reward, reel.reach)
                | self.regret.frame(np.array(regrets))
                | bars
            )
