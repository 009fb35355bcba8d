"""Tables with a place in each row: tracks, steps, a map's features, and the coordinates of a network's states."""

from typing import Any, NamedTuple

from dashboard.drafts import Draft, Menu, counted
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from dashboard.irl.reward.uploads import networks
from dashboard.irl.reward.uploads.kinds import Own
from model import irl
from model.irl.readers import Reading
from model.irl.readers.fixes import IS_FAR
from model.irl.readers.roles import NAMES, Roles
from model.tables import Doubt, Table
from model.tables.names import plain

# The forms in which a row can give its place, each as the roles of its columns
STATE = ("state",)
CELL = ("row", "column")
FLAT = ("x", "y")
ROUND = ("longitude", "latitude")
SIDES = (16, 32, 64, 128, 256)  # offered for a grid over tracks


class _Found(NamedTuple):
    changes: dict[str, Any]  # to the lab's scene
    roles: Roles  # those that the reader used


def changes_from(draft: Draft, table: Table, kind: str, roles: Roles, present: Own, discount: float) -> dict[str, Any]:
    """The changes that the table makes to the scene. The draft gets a menu for each role, even if reading fails."""
    form = _form(kind, roles, present)
    n_complete_forms = sum(all(roles[role] for role in each) for each in (STATE, CELL, FLAT, ROUND))
    draft.is_guess |= kind != "places" and n_complete_forms > 1
    draft.is_guess |= any(plain(name) not in NAMES[role] for role in form for name in roles[role])
    try:
        found = _read(draft, table, kind, roles, present, discount)
        roles = found.roles
        if kind == "tracks":
            form = _form(kind, roles, present)
        return found.changes
    finally:
        _offer_roles(draft, kind, form, roles, present)


def _form(kind: str, roles: Roles, present: Own) -> tuple[str, ...]:
    """The form that the table has all the columns for, or else some of them, or else the usual one."""
    forms: list[tuple[str, ...]]
    if kind in ("tracks", "places"):
        forms = [ROUND, FLAT]
    elif present.grid:
        forms = [STATE, CELL, FLAT]
    else:
        forms = [STATE]
    complete = [form for form in forms if all(roles[role] for role in form)]
    partial = [form for form in forms if any(roles[role] for role in form)]
    usual = FLAT if FLAT in forms else STATE
    return (complete or partial or [usual])[0]


def _offer_roles(draft: Draft, kind: str, form: tuple[str, ...], roles: Roles, present: Own) -> None:
    needed = (*STATE, *form) if kind == "places" else form
    optional = []
    if kind in ("tracks", "steps"):
        optional += ["episode", "time"]
    if kind == "steps" and not isinstance(present, OwnNetwork):  # a trip has no actions
        optional.append("action")
    for role in (*needed, *optional):
        label = role if role in FLAT else role.capitalize()
        draft.offer_columns(label, role, roles[role], optional=role in optional)


def _read(draft: Draft, table: Table, kind: str, roles: Roles, present: Own, discount: float) -> _Found:
    if kind == "tracks":
        return _tracks(draft, table, discount, roles)
    if isinstance(present, OwnNetwork):
        if kind == "places":
            return _Found({"own": networks.places(draft, table, present)}, roles)
        network, reading = networks.trips(draft, table, present)
        return _Found({"own": network}, _note(draft, reading, roles))
    if kind == "features":
        return _Found({"own": _features(draft, table, present)}, roles)
    return _steps(draft, table, present, roles)


def _steps(draft: Draft, table: Table, present: OwnTask, roles: Roles) -> _Found:
    try:
        demos = irl.read_demos(table, present.grid or present.task, **draft.options)
    except ValueError as error:
        if isinstance(error, Doubt) or roles["action"] or not roles["state"]:
            raise
        raise ValueError(f"{error}\nIf these are trips on a network, open its table of links first.") from error
    used = _note(draft, demos.reading, roles)
    return _Found({"own": present.with_demos(irl.Demos(demos.paths))}, used)


def _tracks(draft: Draft, table: Table, discount: float, roles: Roles) -> _Found:
    side = draft.options.get("side", 32)
    sides = {f"{each} cells a side": {"side": each} for each in (*SIDES, side)}
    draft.menus.append(Menu("Grid", sides, f"{side} cells a side"))
    tracks = irl.read_tracks(table, discount=discount, **draft.options)
    used = _note(draft, tracks.reading, roles)

    in_degrees = tracks.frame.in_degrees
    units = {"Lengths on a flat map": {"degrees": False}, "Longitude and latitude": {"degrees": True}}
    chosen_units = "Longitude and latitude" if in_degrees else "Lengths on a flat map"
    draft.menus.append(Menu("Units", units, chosen_units, stays=True))
    if "keep_far" in draft.options or IS_FAR in draft.left_out.values():
        far = {"Left out": {"keep_far": False}, "Kept": {"keep_far": True}}
        draft.menus.append(Menu("Far fixes", far, "Kept" if draft.options.get("keep_far") else "Left out"))

    rows, columns = tracks.grid.shape
    cell_size = float(f"{tracks.cell_size:.3g}")
    unit = " m" if in_degrees else ", in their own units"
    draft.summary += f" The tracks are binned to {rows} × {columns} cells of {cell_size:,g}{unit}."
    own = OwnTask.of(tracks.grid, tracks.demos, tracks.centres)
    return _Found({"own": own, "fixes": Table(tracks.fixes()), "own_trips": True}, used)


def _features(draft: Draft, table: Table, present: OwnTask) -> OwnTask:
    assert present.grid
    grid = irl.read_features(table, present.grid, **draft.options)
    draft.summary = f"The features are now x, y, {', '.join(grid.terrain)}."
    return OwnTask.of(grid, present.given, present.coordinates)


def _note(draft: Draft, reading: Reading, by_name: Roles) -> Roles:
    """Tell the draft what was read, and return the roles that were used.

    They can differ from those guessed `by_name`, since the rows may show episodes that the columns' names did not.
    """
    draft.left_out = reading.left_out
    draft.summary = f"{counted(reading.n_episodes, 'episode')} in {counted(reading.n_rows, 'row')}."
    used: Roles = {role: reading.roles.get(role, []) for role in by_name}
    draft.is_guess |= used["episode"] != by_name["episode"]
    return used
