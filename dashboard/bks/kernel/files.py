"""The Kernel lab's scenes in files, links and lessons."""

from dataclasses import replace
from operator import index

from dashboard.bks.kernel.datasets import DATASETS, MOST_POINTS, Dataset, checked_points
from dashboard.bks.kernel.edits import MOST_ADDED, Edits, edited
from dashboard.bks.kernel.state import OWN_DATA
from dashboard.saving.cells import describe_table, rebuild_table
from dashboard.saving.scenes import Codec, Saved
from dashboard.state import Scene
from model.formats import Content

SETTINGS = ("dataset", "a0", "width", "noise", "r", "method", "outliers", "rivals", "query", "query_2")


def _describe(scene: Scene) -> Content:
    return {
        "edits": {name: {"removed": each.removed, "added": each.added} for name, each in scene["edits"].items()},
        "own": scene["own"] and _describe_own(scene["own"]),
        "table": scene["table"] and describe_table(scene["table"]),
    }


def _rebuild(saved: Saved, present: Scene) -> Scene:
    names = [*DATASETS, OWN_DATA] if saved["own"] else list(DATASETS)
    dataset = saved["settings"]["dataset"]
    if dataset == OWN_DATA and not saved["own"]:  # the data found no room to be stored
        dataset = names[0]
    edits = {name: _rebuild_edits(saved["edits"][name]) for name in names if name in saved["edits"]}
    changes: Content = {"dataset": dataset, "edits": {**present["edits"], dataset: Edits(), **edits}}
    if saved["own"]:
        changes["edits"][OWN_DATA] = edits.get(OWN_DATA, Edits())
        changes["own"] = _rebuild_own(saved["own"])
        changes["table"] = rebuild_table(saved["table"]) if saved["table"] else None
    return changes


def _on_screen(scene: Scene) -> Scene:
    """The scene without other data sets, or the user's other columns, left-out cells and removed points."""
    dataset = scene["dataset"]
    edits = scene["edits"].get(dataset, Edits())
    own = None
    if dataset == OWN_DATA:
        own = replace(edited(scene["own"], Edits(removed=edits.removed)), left_out=())
        edits = Edits(added=edits.added)
        if not len(own.y):
            own = edited(own, edits)
            edits = Edits()
    return {**scene, "own": own, "table": None, "edits": {dataset: edits}}


def _own_data(scene: Scene) -> str:
    if scene["dataset"] != OWN_DATA:
        return ""
    points = "the points on screen, with their columns' names"
    return f"{points}. The CSV has your whole table, so that it joins back" if scene["table"] else points


def _from_preset(preset: Saved) -> Content:
    return {"edits": {preset["dataset"]: {"removed": [], "added": preset.get("added", [])}}, "own": None, "table": None}


def _rebuild_edits(saved: Saved) -> Edits:
    added = tuple(tuple(map(float, point)) for point in saved["added"])
    return Edits(frozenset(map(index, saved["removed"])), added)


def _describe_own(own: Dataset) -> Content:
    notes = {"columns": own.columns, "left_out": own.left_out, "n_left_out": own.n_left_out}
    return {"labels": own.labels, "x": own.x, "y": own.y, **notes}


def _rebuild_own(saved: Saved) -> Dataset | None:
    points = checked_points(saved["x"], saved["y"], most=MOST_POINTS + MOST_ADDED)
    *inputs, target = map(str, saved["labels"])
    return replace(
        points,
        x_labels=tuple(inputs) if len(inputs) == points.x.ndim else (),
        y_label=target,
        columns=tuple(map(str, saved["columns"])),
        left_out=tuple(map(str, saved["left_out"])),
        n_left_out=index(saved["n_left_out"]),
    )


CODEC = Codec(
    "kernel",
    SETTINGS,
    _describe,
    _rebuild,
    on_screen=_on_screen,
    own_data=_own_data,
    bulky={"own": lambda own: own.x.size + own.y.size, "table": lambda table: table.frame.size},
    preset_keys=("added",),
    from_preset=_from_preset,
)
