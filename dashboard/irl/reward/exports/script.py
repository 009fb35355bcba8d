"""A Python script that rebuilds the case on screen, and fits it."""

import numpy as np

from dashboard.irl.board_case import BoardCase
from dashboard.irl.case import Case
from dashboard.irl.catalogue import METHODS, WORLDS, Code
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.reward.exports import fitted
from dashboard.irl.reward.state import RewardState
from dashboard.saving import scripts
from model import irl


def script(lab: RewardState) -> bytes:
    """The whole script, with the user's data written out in it. It imports only the library."""
    fitted(lab)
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


def _one_to_a_line(paths: list[list]) -> str:
    return "".join(f"    {scripts.literal(path)},\n" for path in paths)


def _paths_line(case: BoardCase) -> str:
    paths = _one_to_a_line([list(path) for path in case.paths])
    return f"paths = [\n{paths}]  # drawn, as (row, column)"


def _world_lines(case: BoardCase, world: Code) -> list[str]:
    return [
        _paths_line(case),
        f"world = {world.call}",
        "task = world.task",
        f"demos = world.with_drawn(paths, {case.expert_paths}, seed={case.seed})",
    ]


def _demos_line(demos: irl.Demos) -> str:
    paths = _one_to_a_line([path.tolist() for path in demos.paths])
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
    listed = _one_to_a_line(paths)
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
        world = _grid_lines(case.grid) if case.grid else _task_lines(case.task)
        return [*world, _demos_line(demos)]
    grid = case.grid or _grid_under(demos)
    cells = [grid.cells[route].tolist() for route in case.routes]
    world = _grid_lines(grid)
    if not case.grid:  # the trips need a grid to move on, but the task has features of its own
        world += _task_lines(case.task)
    return [*world, *_trips_lines(demos, "grid", cells)]


def _grid_under(trips: irl.Trips) -> irl.Grid:
    """A grid that allows the same moves as the one that the trips were made on. It has no terrain."""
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
