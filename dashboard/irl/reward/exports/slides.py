"""The run on screen as one HTML file, with its player."""

from dataclasses import replace
from typing import Any

from dashboard.irl.reward.exports import fitted
from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.board import MapPlots
from dashboard.irl.reward.plots.reel import Plots, Reel
from dashboard.irl.reward.plots.task import TaskPlots
from dashboard.irl.reward.plots.world import WorldPlots
from dashboard.irl.reward.state import MAP, OWN, RewardState
from dashboard.saving.slides import slides


def run_slides(lab: RewardState) -> bytes:
    """Every step of the fit. A lens that looks only at the finished fit gives way to the reward."""
    fitted(lab)
    run = lab.run
    case: Any = run.case
    plots: Plots
    if lab.world == OWN:
        plots = TaskPlots()
        backdrop = plots.backdrop(case, lab.place)
    else:
        plots = MapPlots() if lab.world == MAP else WorldPlots()
        backdrop = plots.backdrop(case)
    panels = plots.panels(case)
    overlays = lab.shown_overlays
    if LENSES[lab.lens].look:
        overlays = replace(overlays, heat="reward")
    reel = Reel(case, run.steps, overlays, done=True)
    return slides(f"{lab.method}: {lab.world}", panels, backdrop | plots.scales(reel), list(plots.frames(reel)))
