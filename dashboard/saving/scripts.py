"""Python that reproduces a lab's fit. Users' text enters only through `repr`."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np

from dashboard.irl.case import Scene
from model.arrays import Floats

HEAD = '"""Reproduces a fit from Warpglass."""\n\n'


class Code(NamedTuple):
    imports: str  # lines, besides that of irl
    call: str


def reward_script(scene: Scene, world: Code | None, model: Code) -> str:
    grid, paths = scene.grid, "".join(f"    {_wrapped(list(path))},\n" for path in scene.paths)
    lines = [f"paths = [\n{paths}]  # drawn, as (row, column)"]
    if world:
        expert = f"*world.demos({scene.expert_paths}, seed={scene.seed}).paths, " * bool(scene.expert_paths)
        lines += [f"world = {world.call}", f"task, demos = world.task, irl.Demos([{expert}*map(world.trace, paths)])"]
    else:
        lines += [f"\n\ndef layer(cells):\n    return np.isin(range({grid.walls.size}), cells).reshape{grid.shape}\n\n"]
        terrain = "".join(f"    {name!r}: {_layer(layer)},\n" for name, layer in grid.terrain.items())
        lines += [f"walls = {_layer(grid.walls)}", f"terrain = {{\n{terrain}}}"]
        lines += [
            f"grid = irl.Grid({grid.shape[0]}, {grid.shape[1]}, walls, terrain, "
            f"slip={grid.slip}, discount={grid.discount})"
        ]
        lines += ["task, demos = grid.task, grid.demos(paths)"]
    return _fitting(world.imports if world else "import numpy as np\n\n", lines, model, scene.seed)


def own_task_script(scene_name: str, model: Code, seed: int) -> str:
    lines = [
        "lab = RewardLab()",
        f"lab.open({scene_name!r})  # the scene, saved beside this script",
        "task, demos = lab.task, lab.demos",
    ]
    return _fitting("from dashboard import RewardLab\n", lines, model, seed)


def kernel_script(X: Floats, y: Floats, labels: Sequence[str], settings: dict[str, Any]) -> str:
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    return (
        f"{HEAD}import numpy as np\n\nfrom model import bks\n\n"
        f"names = {list(labels)!r}\n"
        f"X = np.transpose({_wrapped(X.T.tolist())})\ny = np.array({_wrapped(y.tolist())})\n\n"
        f"regressor = bks.BKSRegressor({arguments}).fit(X, y)\n"
        "mean, std = regressor.predict(X, return_std=True)\nprint(mean)\n"
    )


def _fitting(imports: str, lines: list[str], model: Code, seed: int) -> str:
    body = "\n".join([*lines, f"fit = irl.fit({model.call}, task, demos, seed={seed})", "print(fit, fit.reward)"])
    return f"{HEAD}{imports}{model.imports}from model import irl\n\n{body}\n"


def _layer(values: np.ndarray) -> str:
    return f"layer({_wrapped(np.flatnonzero(values).tolist())})"


def _wrapped(numbers: list) -> str:
    return fill(repr(numbers), 112, subsequent_indent="    ", break_on_hyphens=False)
