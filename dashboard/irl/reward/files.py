"""The Reward lab's scenes in files, links and lessons."""

from dataclasses import replace

from dashboard.irl.catalogue import WORLDS
from dashboard.irl.drawing import TERRAINS, Drawing, blocks
from dashboard.irl.reward.own_files import count_numbers, describe_own, rebuild_own
from dashboard.irl.reward.place import Place
from dashboard.irl.reward.state import MAP, OWN, drawing_in
from dashboard.saving.cells import describe_table, rebuild_table
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model.formats import Content
from model.irl.worlds.grid import as_cells

SETTINGS = (
    "world", "method", "rows", "columns", "slip", "discount", "size", "seed", "expert_paths",
    "overlays", "lens", "shaping", "focus", "rollout_start", "trips", "own_trips",
)  # fmt: skip
NOTHING_BROUGHT = {"own": None, "fixes": None, "place": None}


def _describe(scene: Scene) -> Content:
    drawings = {world: _describe_drawing(drawing) for world, drawing in scene["drawings"].items()}
    own = scene["own"] and describe_own(scene["own"])
    fixes = scene["fixes"] and describe_table(scene["fixes"])
    place = scene["place"] and {"jpeg": scene["place"].jpeg, "extent": scene["place"].extent}
    return {"drawings": drawings, "own": own, "fixes": fixes, "place": place}


def _rebuild(saved: Saved, present: Scene) -> Scene:
    settings = saved["settings"]
    own = rebuild_own(saved["own"]) if saved["own"] else None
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
    """The drawing that a lesson asks for. It gives each path as waypoints, which are joined here."""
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


CODEC = Codec(
    "reward",
    SETTINGS,
    _describe,
    _rebuild,
    on_screen=_on_screen,
    own_data=_own_data,
    bulky={"own": count_numbers, "fixes": lambda table: table.frame.size, "place": lambda place: 0},
    preset_keys=("paths", "walls", *TERRAINS),
    from_preset=_from_preset,
    proofread_preset=_proofread_preset,
)
