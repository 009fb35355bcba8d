"""The Reward lab's scenes in files, links and lessons."""

from dataclasses import replace

import numpy as np

from dashboard.irl.catalogue import WORLDS
from dashboard.irl.drawing import TERRAINS, Drawing, blocks
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.place import Place
from dashboard.irl.reward.state import MAP, OWN, drawing_in
from dashboard.saving.cells import describe_table, rebuild_table
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model import irl
from model.formats import Content
from model.irl.saving import describe_task, rebuild_task
from model.irl.trips.saving import (
    describe_graph,
    describe_paths,
    describe_trips,
    rebuild_graph,
    rebuild_paths,
    rebuild_trips,
)
from model.irl.worlds.grid import as_cells

SETTINGS = (
    "world", "method", "rows", "columns", "slip", "discount", "size", "seed", "expert_paths",
    "overlays", "lens", "shaping", "focus", "rollout_start", "trips", "own_trips",
)  # fmt: skip
NOTHING_BROUGHT = {"own": None, "fixes": None, "place": None}


def _describe(scene: Scene) -> Content:
    drawings = {world: _describe_drawing(drawing) for world, drawing in scene["drawings"].items()}
    own = scene["own"] and _describe_own(scene["own"])
    fixes = scene["fixes"] and describe_table(scene["fixes"])
    place = scene["place"] and {"jpeg": scene["place"].jpeg, "extent": scene["place"].extent}
    return {"drawings": drawings, "own": own, "fixes": fixes, "place": place}


def _rebuild(saved: Saved, present: Scene) -> Scene:
    settings = saved["settings"]
    own = _rebuild_own(saved["own"]) if saved["own"] else None
    world = MAP if settings["world"] == OWN and not own else settings["world"]  # the task found no room to be stored
    drawings = {name: _rebuild_drawing(saved["drawings"][name]) for name in (MAP, *WORLDS) if name in saved["drawings"]}
    cells = {name: settings[name] and tuple(settings[name]) for name in ("focus", "rollout_start")}
    brought = {name: present[name] for name in ("own", "own_trips", "fixes", "place")}
    if own:
        brought = {
            "own": own,
            "fixes": saved["fixes"] and rebuild_table(saved["fixes"]),
            "place": saved["place"] and Place.of(saved["place"]["jpeg"], saved["place"]["extent"]),
        }
    return {"world": world, "drawings": {**present["drawings"], world: Drawing(), **drawings}, **brought, **cells}


def _on_screen(scene: Scene) -> Scene:
    if scene["world"] == OWN:
        return {**scene, "drawings": {}, "fixes": None}
    drawing = drawing_in(scene)
    if scene["world"] == MAP:
        drawing = drawing.cropped(scene["rows"], scene["columns"])
    return {**scene, "drawings": {scene["world"]: drawing}, **NOTHING_BROUGHT}


def _own_data(scene: Scene) -> str:
    if scene["world"] != OWN:
        return "the map that you opened" if drawing_in(scene).from_file else ""
    task = "your task, with its features, coordinates and demonstrations"
    if scene["place"]:
        task += ", and your picture"
    return f"{task}. The CSV of fixes has your whole table, so that it joins back" if scene["fixes"] else task


def _from_preset(preset: Saved) -> Content:
    """Each path is given by waypoints."""
    world = preset["world"]
    terrain = {cell: kind for kind in TERRAINS for cell in blocks(preset.get(kind, ()))}
    drawing = Drawing(walls=frozenset(blocks(preset.get("walls", ()))), terrain=terrain)
    if routes := preset.get("paths"):
        if world == MAP:
            grid = drawing.grid(preset["rows"], preset["columns"])
        else:
            grid = WORLDS[world].build(preset["size"]).grid
        drawing = replace(drawing, paths=tuple(tuple(grid.route(*waypoints)) for waypoints in routes))
    return {"drawings": {world: _describe_drawing(drawing)}, **NOTHING_BROUGHT}


def _proofread_preset(preset: Saved) -> None:
    for kind in ("walls", *TERRAINS):
        for top, left, *rest in preset.get(kind, ()):
            if preset["world"] != MAP:
                raise ValueError(f"{kind} can be painted only on {MAP}, and the world is {preset['world']}.")
            if top >= preset["rows"] or left >= preset["columns"]:
                raise ValueError(
                    f"{kind} has the block {[top, left, *rest]}, which is wholly off the board. "
                    f"Rows run from 0 to {preset['rows'] - 1}, and columns from 0 to {preset['columns'] - 1}."
                )


def _describe_drawing(drawing: Drawing) -> Content:
    terrain = {kind: sorted(cell for cell, each in drawing.terrain.items() if each == kind) for kind in TERRAINS}
    return {"paths": drawing.paths, "walls": drawing.walls, "terrain": terrain, "from_file": drawing.from_file}


def _rebuild_drawing(saved: Saved) -> Drawing:
    terrain = {cell: kind for kind, cells in saved["terrain"].items() for cell in as_cells(cells)}
    return Drawing(saved["paths"], saved["walls"], terrain, bool(saved["from_file"]))


def _describe_own(own: OwnTask | OwnNetwork) -> Content:
    if isinstance(own, OwnNetwork):
        network = {"graph": describe_graph(own.network.graph), "features": own.network.features}
        return {"network": network, "features": own.feature_names, "trips": own.given and describe_paths(own.given)}
    saved: Content = {"demos": None, "coordinates": own.coordinates, "features": own.feature_names}
    if isinstance(own.given, irl.Trips):
        saved["trips"] = describe_paths(own.given) if own.grid else describe_trips(own.given)
    elif own.given:
        saved["demos"] = own.given.paths
    if grid := own.grid:
        layers = {"walls": grid.walls.astype(int), "terrain": grid.terrain}
        return saved | {"grid": layers | {"slip": grid.slip, "discount": grid.discount}}
    return saved | {"task": describe_task(own.task)}


def _count_numbers(own: OwnTask | OwnNetwork) -> int:
    if isinstance(own, OwnNetwork):
        transitions = own.network.edges.size
    else:
        transitions = 0 if own.grid else 3 * own.task.mdp.transitions.nnz
    steps = sum(path.size for path in own.given.paths) if own.given else 0
    return own.task.features.size + transitions + steps


def _rebuild_network(saved: Saved) -> OwnNetwork:
    graph = rebuild_graph(saved["network"]["graph"])
    network = irl.Network(graph.edges, saved["network"]["features"], graph.coordinates, graph.labels, saved["features"])
    return OwnNetwork(network, saved["trips"] and rebuild_paths(saved["trips"], network.graph))


def _rebuild_own(saved: Saved) -> OwnTask | OwnNetwork:
    if "network" in saved:
        return _rebuild_network(saved)
    task: irl.Task | irl.Grid
    if grid := saved.get("grid"):
        rows, columns = np.shape(grid["walls"])
        task = irl.Grid(rows, columns, grid["walls"], grid["terrain"], grid["slip"], grid["discount"])
    else:
        task = rebuild_task(saved["task"])
    if paths := saved.get("trips"):
        trips = rebuild_paths(paths, task.graph) if isinstance(task, irl.Grid) else rebuild_trips(paths)
        return OwnTask.of(task, trips, saved["coordinates"], saved["features"])
    mdp = (task.task if isinstance(task, irl.Grid) else task).mdp
    demos = irl.Demos(saved["demos"]).split_at_gaps(mdp) if saved["demos"] else None  # version 1 allowed gaps
    return OwnTask.of(task, demos, saved["coordinates"], saved["features"])


CODEC = Codec(
    "reward",
    SETTINGS,
    _describe,
    _rebuild,
    on_screen=_on_screen,
    own_data=_own_data,
    bulky={"own": _count_numbers, "fixes": lambda table: table.frame.size, "place": lambda place: 0},
    preset_keys=("paths", "walls", *TERRAINS),
    from_preset=_from_preset,
    proofread_preset=_proofread_preset,
)
