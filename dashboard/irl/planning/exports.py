"""The Planning lab's results as files."""

from dashboard.irl.planning.plots import PLAYER, TITLES, PlanningPlots
from dashboard.irl.planning.state import SIDE, PlanningState
from dashboard.saving import scripts, slides
from dashboard.ui.figures import SlidePlot


def script(lab: PlanningState) -> bytes:
    """Python that holds the painted board, and prints its soft values."""
    lines = [
        f"reward = np.array({scripts.literal(lab.reward.tolist())})",
        f"walls = np.array({scripts.literal(lab.grid.walls.astype(int).tolist())})",
        f"grid = irl.Grid({SIDE}, {SIDE}, walls, slip={lab.slip}, discount={lab.discount})",
        f"iterations = irl.soft_sweeps(grid.task.mdp, reward.ravel(), {len(lab.sweeps)})",
        "print(iterations[-1].value.reshape(grid.shape).round(1))",
    ]
    return scripts.script("import numpy as np\n\nfrom model import irl", lines)


def run_slides(lab: PlanningState) -> bytes:
    """The iterations, as one HTML file."""
    plots = PlanningPlots()
    boards = zip(TITLES, (plots.painted, plots.planned), strict=True)
    panels = {title: SlidePlot(board.figure, 1.0, board.colours.bar) for title, board in boards}
    still, frames = plots.run(lab.grid, lab.reward, lab.sweeps)
    return slides.slides("Soft value iteration", panels, still, frames, **PLAYER)
