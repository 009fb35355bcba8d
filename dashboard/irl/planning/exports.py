"""The Planning lab's results as files."""

from dashboard.irl.planning.plots import PLAYER, TITLES, PlanningPlots
from dashboard.irl.planning.state import SIDE, PlanningState
from dashboard.saving import scripts, slides


def script(lab: PlanningState) -> bytes:
    lines = [
        f"reward = np.array({scripts.literal(lab.reward.tolist())})",
        f"walls = np.array({scripts.literal(lab.grid.walls.astype(int).tolist())})",
        f"grid = irl.Grid({SIDE}, {SIDE}, walls, slip={lab.slip}, discount={lab.discount})",
        f"iterations = irl.soft_sweeps(grid.task.mdp, reward.ravel(), {len(lab.sweeps)})",
        "print(iterations[-1].value.reshape(grid.shape).round(1))",
    ]
    return scripts.script("import numpy as np\n\nfrom model import irl", lines)


def run_slides(lab: PlanningState) -> bytes:
    plots = PlanningPlots()
    boards = zip(TITLES, (plots.painted, plots.planned), strict=True)
    panels = {title: (board.figure, board.colours.bar, 1.0) for title, board in boards}
    still, frames = plots.run(lab.grid, lab.reward, lab.sweeps)
    return slides.slides("Soft value iteration", panels, still, frames, **PLAYER)
