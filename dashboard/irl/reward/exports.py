"""The Reward lab's results as files."""

from dataclasses import replace
from typing import Any

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.case import Case
from dashboard.irl.catalogue import METHODS, WORLDS, Code
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.reward.lenses import LENSES
from dashboard.irl.reward.plots.board import MapPlots
from dashboard.irl.reward.plots.reel import Plots, Reel
from dashboard.irl.reward.plots.task import TaskPlots
from dashboard.irl.reward.plots.world import WorldPlots
from dashboard.irl.reward.state import MAP, OWN, RewardState
from dashboard.saving import scripts, slides, tables
from model import irl


def table(lab: RewardState) -> bytes:
    """Trips share no policy, so they have no value or policy columns."""
    fit = _fitted(lab)
    case = lab.case
    columns = _link_columns(case) if isinstance(case, OwnNetwork) else _state_columns(case)
    blocks = {"reward": fit.reward}
    if not case.has_trips:
        soft = irl.soft_value_iteration(fit.task.mdp, fit.reward)
        blocks |= {"value": soft.value, "policy": soft.policy}
    if fit.latent is not None:
        blocks |= {f"latent_{number}": each for number, each in enumerate(np.moveaxis(fit.latent, -1, 0))}
    for name, block in blocks.items():
        if block.ndim == 1:
            columns[name] = block
        else:
            columns |= {f"{name}_{move}": each for move, each in zip(case.action_names, block.T, strict=True)}
    return tables.as_csv((name, column[~case.walls]) for name, column in columns.items())


def _state_columns(case: Case) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {"state": np.arange(len(case.walls))}
    if case.grid:
        columns |= {"row": case.grid.cells[:, 0], "column": case.grid.cells[:, 1]}
    return columns | {"x": case.coordinates[:, 0], "y": case.coordinates[:, 1]}


def _link_columns(case: OwnNetwork) -> dict[str, np.ndarray]:
    network = case.network
    names = np.fromiter(map(network.graph.name, range(network.n_states)), object)
    return {"link": np.arange(len(network.edges)), "from": names[network.edges[:, 0]], "to": names[network.edges[:, 1]]}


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
        setup = _own_lines(case)
        imports = "import numpy as np\nfrom scipy import sparse\n\n"
    elif case.world:
        world = WORLDS[lab.world].code(lab.size, lab.seed)
        imports = world.imports
        setup = _world_lines(case, world)
    else:
        imports = "import numpy as np\n\n"
        call = "trips(paths, turns=False)" if case.has_trips else "demos(paths)"
        setup = [*_grid_lines(case.grid), _paths_line(case), f"demos = grid.{call}"]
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
    case: Any = run.case
    backdrop = plots.backdrop(case, lab.place) if isinstance(plots, TaskPlots) else plots.backdrop(case)
    still = backdrop | plots.scales(reel)
    return slides.slides(f"{lab.method}: {lab.world}", panels, still, list(plots.frames(reel)))


def _fitted(lab: RewardState) -> irl.Fit:
    if (fit := lab.fit) is None:
        raise ValueError("There is no fit yet, since there are no demonstrations.")
    return fit


def _paths_line(case: BoardCase) -> str:
    paths = "".join(f"    {scripts.literal(list(path))},\n" for path in case.paths)
    return f"paths = [\n{paths}]  # drawn, as (row, column)"


def _world_lines(case: BoardCase, world: Code) -> list[str]:
    return [
        _paths_line(case),
        f"world = {world.call}",
        "task = world.task",
        f"demos = world.with_drawn(paths, {case.expert_paths}, seed={case.seed})",
    ]


def _demos_line(demos: irl.Demos) -> str:
    paths = "".join(f"    {scripts.literal(path.tolist())},\n" for path in demos.paths)
    return f"demos = irl.Demos([\n{paths}])  # as (state, action)"


def _network_lines(network: irl.Network) -> list[str]:
    coordinates = None if network.coordinates is None else network.coordinates.tolist()
    return [
        f"edges = {scripts.literal(network.edges.tolist())}",
        f"features = {scripts.literal(network.features.tolist())}",
        f"coordinates = {coordinates and scripts.literal(coordinates)}",
        "network = irl.Network(edges, features, coordinates)",
        "task = network.task",
    ]


def _trips_lines(trips: irl.Trips, maker: str, paths: list[list]) -> list[str]:
    """`maker` is the script's name for the grid or the network."""
    listed = "".join(f"    {scripts.literal(path)},\n" for path in paths)
    turns = trips.positions.turns
    if turns is None or turns.is_usual_on(trips.graph):
        return [f"paths = [\n{listed}]", f"demos = {maker}.trips(paths, turns={turns is not None})"]
    return [
        f"paths = [\n{listed}]",
        f"kinds = {turns.by_corner(trips.graph)!r}",
        f"demos = {maker}.trips(paths, turns=lambda *corner: kinds.get(corner))",
    ]


def _own_lines(case: Case) -> list[str]:
    demos = case.demos
    if isinstance(case, OwnNetwork):
        paths = [route.tolist() for route in case.routes]
        return [*_network_lines(case.network), *_trips_lines(case.demos, "network", paths)]
    if not isinstance(demos, irl.Trips):
        return [*(_grid_lines(case.grid) if case.grid else _task_lines(case.task)), _demos_line(demos)]
    grid = case.grid or _grid_under(demos)
    cells = [grid.cells[route].tolist() for route in case.routes]
    return [*_grid_lines(grid), *([] if case.grid else _task_lines(case.task)), *_trips_lines(demos, "grid", cells)]


def _grid_under(trips: irl.Trips) -> irl.Grid:
    """The grid that they were made on, as far as moving goes."""
    graph = trips.graph
    assert graph.coordinates is not None
    columns, rows = graph.coordinates.max(0).astype(int) + 1
    return irl.Grid(int(rows), int(columns), (np.diff(graph.first_move) == 0).reshape(rows, columns))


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
