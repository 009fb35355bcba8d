"""Users' files in the Reward lab: which kind each is, and what it becomes."""

from functools import partial
from typing import Any

import numpy as np

from dashboard.drafts import Draft, Interpreter, Menu, counted
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward import maps, networks
from dashboard.irl.reward.place import Place
from dashboard.irl.reward.state import OWN, RewardState
from dashboard.state import Scene
from model import irl
from model.irl.readers import Reading, guess_roles, is_map, is_picture, link_columns
from model.irl.readers.roles import NAMES, Roles
from model.tables import Table
from model.tables.names import plain

KINDS = {
    "map": "A map",
    "tracks": "Tracks, on a grid of their own",
    "steps": "Steps in the world on screen",
    "features": "Features of the map on screen",
    "links": "Links of a network",
    "places": "Coordinates of the network on screen",
    "picture": "A picture of the place on screen",
}
PLACES = {"state": ("state",), "cell": ("row", "column"), "flat": ("x", "y"), "round": ("longitude", "latitude")}
SIDES = (16, 32, 64, 128, 256)  # offered for a grid over tracks


Own = OwnTask | OwnNetwork


def interpreter(lab: RewardState) -> Interpreter:
    """Steps, features and pictures are read in the world that is on screen now."""
    case = lab.case
    if isinstance(case, OwnNetwork):
        return partial(_interpret, lab, case, lab.scene)
    is_map_on_screen = case.grid is not None and case.task.spatial
    demos = None if case.is_empty else case.demos
    present = OwnTask.of(lab.grid if is_map_on_screen else case.task, demos, case.coordinates, case.feature_names)
    return partial(_interpret, lab, present, lab.scene if lab.world == OWN else {})


def _interpret(lab: RewardState, present: Own, brought: Scene, draft: Draft) -> None:
    """`brought` is the scene, if the user's own task is on screen."""
    content = draft.file.content
    kind = draft.options.pop("kind", None)
    if is_picture(content):
        has_paths = bool(brought) and not present.is_empty
        offered = ["map", "picture"] if brought else ["map"]
        kind = kind or ("picture" if has_paths or "extent" in draft.options else "map")
    else:
        on_screen = ["places"] if isinstance(present, OwnNetwork) else ["features"] if present.grid else []
        offered = ["map", "tracks", "steps", "links", *on_screen]
        kind = kind or ("map" if is_map(content) else None)
    if kind not in (*offered, None):
        raise ValueError(f"With what is on screen, kind must be one of {', '.join(offered)}, not {kind!r}.")
    if kind == "map":
        _offer_kinds(draft, kind, offered)
        return maps.interpret(lab, draft)
    if kind == "picture":
        _offer_kinds(draft, kind, offered)
        return _picture(lab, draft, present)

    table = draft.read_table()
    roles = guess_roles(table, **{role: draft.options[role] for role in NAMES if role in draft.options})
    kind = kind or _likeliest_kind(present, table, roles)
    _offer_kinds(draft, kind, offered)
    changes: dict[str, Any] = (
        {"own": networks.links(draft, table)} if kind == "links" else _rows(draft, table, kind, roles, present, lab)
    )
    if kind in ("steps", "features", "places"):  # it is still the same place
        changes["place"] = brought.get("place")
        changes["own_trips"] = lab.has_trips
    if kind == "features":
        changes["fixes"] = brought.get("fixes")
    draft.summary += f" They are shown as {OWN}, and every drawing is kept."
    draft.apply = partial(lab.edit, {"world": OWN, **changes})


def _rows(draft: Draft, table: Table, kind: str, roles: Roles, present: Own, lab: RewardState) -> dict[str, Any]:
    """The changes that a table with a place in each row makes. It offers a menu for each of the columns' roles."""
    places = _place_roles(kind, roles, present)
    draft.is_guess |= kind != "places" and sum(all(roles[role] for role in form) for form in PLACES.values()) > 1
    draft.is_guess |= any(plain(name) not in NAMES[role] for role in places for name in roles[role])
    optional = {"tracks": ("episode", "time"), "steps": ("episode", "time", "action")}.get(kind, ())
    try:
        if kind == "tracks":
            own, fixes, roles = _tracks(draft, table, lab.discount, roles)
            places = _place_roles(kind, roles, present)
            return {"own": own, "fixes": fixes, "own_trips": True}
        if isinstance(present, OwnNetwork):
            optional = optional[:2]  # a trip has no actions
            if kind == "places":
                places = ("state", *places)
                return {"own": networks.places(draft, table, present)}
            network, reading = networks.trips(draft, table, present)
            roles = _note(draft, reading, roles)
            return {"own": network}
        if kind == "features":
            return {"own": _features(draft, table, present)}
        demos = irl.read_demos(table, present.grid or present.task, **draft.options)
        roles = _note(draft, demos.reading, roles)
        return {"own": present.with_demos(irl.Demos(demos.paths))}
    finally:
        for role in (*places, *optional):
            label = role if role in ("x", "y") else role.capitalize()
            draft.offer_columns(label, role, roles[role], optional=role in optional)


def _offer_kinds(draft: Draft, kind: str, offered: list[str]) -> None:
    if len(offered) > 1:
        choices = {KINDS[each]: {"kind": each} for each in offered}
        draft.menus.insert(0, Menu("It holds", choices, KINDS[kind], changes_columns=True))


def _picture(lab: RewardState, draft: Draft, present: Own) -> None:
    """Without an `extent`, it is stretched over the states."""
    if unknown := set(draft.options) - {"extent"}:
        raise TypeError(f"A picture of the place takes only extent, not {unknown.pop()!r}.")
    low = present.coordinates.min(0)
    high = present.coordinates.max(0)
    margin = present.cell_size / 2 if isinstance(present, OwnTask) and present.grid else (high == low) / 2
    extent = draft.options.get("extent", np.column_stack([low - margin, high + margin]).ravel())
    draft.summary = "The picture lies under your paths. To line it up, type where its edges are, above the plot."
    draft.apply = partial(lab.edit, {"place": Place.read(draft.file.content, extent)})


def _likeliest_kind(present: Own, table: Table, roles: Roles) -> str:
    has_order = roles["episode"] or roles["time"] or roles["action"]
    has_point = (roles["x"] and roles["y"]) or (roles["longitude"] and roles["latitude"])
    if link_columns(table) and not (has_point or roles["state"] or roles["action"] or roles["row"]):
        return "links"
    if isinstance(present, OwnNetwork):
        return ("tracks" if has_order else "places") if has_point and not (has_order and roles["state"]) else "steps"
    has_cells = roles["state"] or (roles["row"] and roles["column"]) or _are_cells(present, table, roles)
    if not has_cells or (roles["longitude"] and roles["latitude"]):
        return "tracks"
    others = [name for name in table.frame if not any(name in names for names in roles.values())]
    are_features = others and not has_order and all(table.kind(name) in "iufb" for name in others)
    return "features" if present.grid and are_features else "steps"


def _are_cells(present: OwnTask, table: Table, roles: Roles) -> bool:
    """Whole numbers near the map are meant for it, and one that is off it is a mistake to report."""
    names = [*roles["x"], *roles["y"]]
    if present.grid is None or len(names) < 2 or any(name in table.doubts for name in names):
        return False
    places = np.column_stack([table.numbers(name)[0] for name in names])
    places = places[~np.isnan(places).any(1)]
    return bool(((places % 1 == 0) & (abs(places) <= 2 * max(present.grid.shape))).all())


def _place_roles(kind: str, roles: Roles, present: Own) -> tuple[str, ...]:
    """The way of giving a place that the table has columns for, or else the usual one."""
    forms = (
        ["round", "flat"] if kind in ("tracks", "places") else ["state", "cell", "flat"] if present.grid else ["state"]
    )
    found = [form for form in forms if all(roles[role] for role in PLACES[form])]
    found += [form for form in forms if any(roles[role] for role in PLACES[form])]
    return PLACES[found[0] if found else "flat" if "flat" in forms else "state"]


def _tracks(draft: Draft, table: Table, discount: float, roles: Roles) -> tuple[OwnTask, Table, Roles]:
    sides = {f"{side} cells a side": {"side": side} for side in SIDES}
    side = draft.options.get("side", 32)
    draft.menus.append(Menu("Grid", sides | {f"{side} cells a side": {"side": side}}, f"{side} cells a side"))
    tracks = irl.read_tracks(table, discount=discount, **draft.options)
    rows, columns = tracks.grid.shape
    unit = " m" if tracks.frame.in_degrees else ", in their own units"
    roles = _note(draft, tracks.reading, roles)
    units = {"Lengths on a flat map": {"degrees": False}, "Longitude and latitude": {"degrees": True}}
    draft.menus.append(Menu("Units", units, list(units)[tracks.frame.in_degrees]))
    if "keep_far" in draft.options or any("far from" in why for why in draft.left_out.values()):
        far = {"Left out": {"keep_far": False}, "Kept": {"keep_far": True}}
        draft.menus.append(Menu("Far fixes", far, "Kept" if draft.options.get("keep_far") else "Left out"))
    draft.summary += (
        f" The tracks are binned to {rows} × {columns} cells of {float(f'{tracks.cell_size:.3g}'):,g}{unit}."
    )
    return OwnTask.of(tracks.grid, tracks.demos, tracks.centres), Table(tracks.fixes()), roles


def _features(draft: Draft, table: Table, present: OwnTask) -> OwnTask:
    assert present.grid
    grid = irl.read_features(table, present.grid, **draft.options)
    draft.summary = f"The features are now x, y, {', '.join(grid.terrain)}."
    return OwnTask.of(grid, present.given, present.coordinates)


def _note(draft: Draft, reading: Reading, by_name: Roles) -> Roles:
    """Returns the roles that were used. The rows may have shown episodes that the names did not."""
    draft.left_out = reading.left_out
    draft.summary = f"{counted(reading.n_episodes, 'episode')} in {counted(reading.n_rows, 'row')}."
    used: Roles = {role: reading.roles.get(role, []) for role in by_name}
    draft.is_guess |= used["episode"] != by_name["episode"]
    return used
