"""Users' files in the Reward lab: which kind each is, and what it becomes."""

from functools import partial

import numpy as np

from dashboard.drafts import Draft, Interpreter, Menu, counted
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward import maps
from dashboard.irl.reward.state import OWN, RewardState
from model import irl
from model.irl.readers import Reading, guess_roles, is_map, is_picture
from model.irl.readers.roles import NAMES, Roles
from model.tables import Table
from model.tables.names import plain

KINDS = {
    "map": "A map",
    "tracks": "Tracks, on a grid of their own",
    "steps": "Steps in the world on screen",
    "features": "Features of the map on screen",
}
PLACES = {"state": ("state",), "cell": ("row", "column"), "flat": ("x", "y"), "round": ("longitude", "latitude")}
SIDES = (16, 32, 64, 128, 256)  # offered for a grid over tracks


def interpreter(lab: RewardState) -> Interpreter:
    """Steps and features are read in the world that is on screen now."""
    case = lab.case
    is_map_on_screen = case.grid is not None and case.task.spatial
    demos = None if case.is_empty else case.demos
    present = OwnTask.of(lab.grid if is_map_on_screen else case.task, demos, case.coordinates, case.feature_names)
    return partial(_interpret, lab, present, lab.fixes if lab.world == OWN else None)


def _interpret(lab: RewardState, present: OwnTask, fixes: Table | None, draft: Draft) -> None:
    content = draft.file.content
    kind = draft.options.pop("kind", None) or ("map" if is_map(content) else None)
    if kind not in (*KINDS, None):
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    if kind == "map":
        if not is_picture(content):
            _offer_kinds(draft, kind, present)
        maps.interpret(lab, draft)
        return

    table = draft.read_table()
    roles = guess_roles(table, **{role: draft.options[role] for role in NAMES if role in draft.options})
    kind = kind or _likeliest_kind(present, table, roles)
    _offer_kinds(draft, kind, present)
    places = _place_roles(kind, roles, present)
    draft.is_guess |= sum(all(roles[role] for role in form) for form in PLACES.values()) > 1
    draft.is_guess |= any(plain(name) not in NAMES[role] for role in places for name in roles[role])
    try:
        if kind == "tracks":
            own, fixes, roles = _tracks(draft, table, lab.discount, roles)
            places = _place_roles(kind, roles, present)
        elif kind == "steps":
            own, fixes, roles = _steps(draft, table, present, roles)
        else:
            own = _features(draft, table, present)
    finally:
        optional = {"tracks": ("episode", "time"), "steps": ("episode", "time", "action"), "features": ()}[kind]
        for role in (*places, *optional):
            label = role if role in ("x", "y") else role.capitalize()
            draft.offer_columns(label, role, roles[role], optional=role in optional)
    draft.summary += f" They are shown as {OWN}, and every drawing is kept."
    draft.apply = partial(lab.edit, {"world": OWN, "own": own, "fixes": fixes})


def _offer_kinds(draft: Draft, kind: str, present: OwnTask) -> None:
    choices = {words: {"kind": each} for each, words in KINDS.items() if each != "features" or present.grid}
    draft.menus.insert(0, Menu("It holds", choices, KINDS[kind], changes_columns=True))


def _likeliest_kind(present: OwnTask, table: Table, roles: Roles) -> str:
    has_cells = roles["state"] or (roles["row"] and roles["column"]) or _are_cells(present, table, roles)
    if not has_cells or (roles["longitude"] and roles["latitude"]):
        return "tracks"
    others = [name for name in table.frame if not any(name in names for names in roles.values())]
    has_order = roles["episode"] or roles["time"] or roles["action"]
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


def _place_roles(kind: str, roles: Roles, present: OwnTask) -> tuple[str, ...]:
    """The way of giving a place that the table has columns for, or else the usual one."""
    forms = ["round", "flat"] if kind == "tracks" else ["state", "cell", "flat"] if present.grid else ["state"]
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


def _steps(draft: Draft, table: Table, present: OwnTask, roles: Roles) -> tuple[OwnTask, None, Roles]:
    demos = irl.read_demos(table, present.grid or present.task, **draft.options)
    return present.with_demos(irl.Demos(demos.paths)), None, _note(draft, demos.reading, roles)


def _features(draft: Draft, table: Table, present: OwnTask) -> OwnTask:
    if present.grid is None:
        raise ValueError("Features can be added only to a map.")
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
