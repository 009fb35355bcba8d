"""The Reward lab's results as files."""

from dataclasses import replace

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.catalogue import METHODS, WORLDS, Code
from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.board import MapPlots
from dashboard.irl.reward.plots.reel import Plots, Reel
from dashboard.irl.reward.plots.task import TaskPlots
from dashboard.irl.reward.plots.world import WorldPlots
from dashboard.irl.reward.state import MAP, OWN, RewardState
from dashboard.saving import scripts, slides, tables
from model import irl


def table(lab: RewardState) -> bytes:
    fit = _fitted(lab)
    case = lab.case
    soft = irl.soft_value_iteration(fit.task.mdp, fit.reward)
    columns: dict[str, np.ndarray] = {"state": np.arange(len(case.walls))}
    if case.grid:
        columns |= {"row": case.grid.cells[:, 0], "column": case.grid.cells[:, 1]}
    columns |= {"x": case.coordinates[:, 0], "y": case.coordinates[:, 1]}
    for name, block in {"reward": fit.reward, "value": soft.value, "policy": soft.policy}.items():
        if block.ndim == 1:
            columns[name] = block
        else:
            columns |= {f"{name}_{move}": each for move, each in zip(case.action_names, block.T, strict=True)}
    if fit.latent is not None:
        columns |= {f"latent_{number}": each for number, each in enumerate(fit.latent.T)}
    return tables.as_csv((name, column[~case.walls]) for name, column in columns.items())


def fixes_table(lab: RewardState) -> bytes:
    """The tracks' own rows and columns, and then each fix's cell, why it was left out if it was, and its reward."""
    assert lab.fixes
    frame = lab.fixes.frame
    ours = [name for name in frame if name.startswith("state")][-1]  # the user may have a column of that name too
    states = frame[ours].to_numpy(float, na_value=np.nan)
    rewards = np.where(np.isnan(states), np.nan, _fitted(lab).reward[np.nan_to_num(states).astype(int)])
    return tables.as_csv([*frame.apply(tables.as_written).items(), ("reward", rewards)])


def script(lab: RewardState) -> bytes:
    _fitted(lab)
    case = lab.case
    if not isinstance(case, BoardCase):
        imports = "import numpy as np\n\n" if case.grid else "import numpy as np\nfrom scipy import sparse\n\n"
        setup = [*(_grid_lines(case.grid) if case.grid else _task_lines(case.task)), _demos_line(case.demos)]
    elif case.world:
        world = WORLDS[lab.world].code(lab.size, lab.seed)
        imports = world.imports
        setup = _world_lines(case, world)
    else:
        imports = "import numpy as np\n\n"
        setup = [*_grid_lines(case.grid), _paths_line(case), "demos = grid.demos(paths)"]
    model = METHODS[lab.method].code()
    fitting = [f"fit = irl.fit({model.call}, task, demos, seed={lab.seed})", "print(fit, fit.reward)"]
    return scripts.script(f"{imports}{model.imports}from model import irl", [*setup, *fitting])


def run_slides(lab: RewardState) -> bytes:
    _fitted(lab)
    run = lab.run
    plots: Plots = MapPlots() if lab.world == MAP else TaskPlots() if lab.world == OWN else WorldPlots()
    panels = plots.panels(run.case)
    overlays = replace(lab.shown_overlays, heat="reward") if LENSES[lab.lens].look else lab.shown_overlays
    reel = Reel(run.case, run.steps, overlays, done=True)
    still = plots.backdrop(run.case) | plots.scales(reel)
    return slides.slides(f"{lab.method}: {lab.world}", panels, still, list(plots.frames(reel)))


def _fitted(lab: RewardState) -> irl.Fit:
    if (fit := lab.fit) is None:
        raise ValueError("There is no fit yet, since there are no demonstrations.")
    return fit


def _paths_line(case: BoardCase) -> str:
    paths = "".join(f"    {scripts.literal(list(path))},\n" for path in case.paths)
    return f"paths = [\n{paths}]  # drawn, as (row, column)"


def _world_lines(case: BoardCase, world: Code) -> list[str]:
    expert = f"*world.demos({case.expert_paths}, seed={case.seed}).paths, " if case.expert_paths else ""
    return [
        _paths_line(case),
        f"world = {world.call}",
        "task = world.task",
        f"demos = irl.Demos([{expert}*map(world.trace, paths)])",
    ]


def _demos_line(demos: irl.Demos) -> str:
    paths = "".join(f"    {scripts.literal(path.tolist())},\n" for path in demos.paths)
    return f"demos = irl.Demos([\n{paths}])  # as (state, action)"


def _grid_lines(grid: irl.Grid) -> list[str]:
    def layer(values: np.ndarray) -> str:
        if np.isin(values, (0, 1)).all():
            return f"layer({scripts.literal(np.flatnonzero(values).tolist())})"
        return f"np.array({scripts.literal(values.tolist())})"

    terrain = "".join(f"    {name!r}: {layer(values)},\n" for name, values in grid.terrain.items())
    return [
        f"\ndef layer(cells):\n    return np.isin(range({grid.walls.size}), cells).reshape{grid.shape}\n\n",
        f"walls = {layer(grid.walls)}",
        f"terrain = {{\n{terrain}}}",
        f"grid = irl.Grid(*{grid.shape}, walls, terrain, slip={grid.slip}, discount={grid.discount})",
        "task = grid.task",
    ]


def _task_lines(task: irl.Task) -> list[str]:
    mdp = task.mdp
    entries = mdp.transitions.tocoo()
    arrays = {
        "chances": entries.data,
        "state_actions": entries.row,
        "next_states": entries.col,
        "available": mdp.available,
        "terminal": mdp.terminal,
        "features": task.features,
    }
    return [
        *(f"{name} = np.array({scripts.literal(array.tolist())})" for name, array in arrays.items()),
        f"transitions = sparse.csr_array((chances, (state_actions, next_states)), {entries.shape})",
        f"task = irl.Task(irl.MDP(transitions, {mdp.discount}, available, terminal), features, {task.spatial})",
    ]
