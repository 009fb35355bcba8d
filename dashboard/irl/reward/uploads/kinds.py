"""The kinds of file that the Reward lab opens, and which of them a table looks like.

A column's *role* is what it says about each row, such as its episode, its time or its x.
"""

import numpy as np

from dashboard.drafts import Draft, Menu
from dashboard.irl.own_network import OwnNetwork
from dashboard.irl.own_task import OwnTask
from model.irl.readers import link_columns
from model.irl.readers.roles import Roles
from model.tables import Table

KINDS = {
    "map": "A map",
    "tracks": "Tracks, on a grid of their own",
    "steps": "Steps in the world on screen",
    "features": "Features of the map on screen",
    "links": "Links of a network",
    "places": "Coordinates of the network on screen",
    "picture": "A picture of the place on screen",
}

Own = OwnTask | OwnNetwork


def offered_for_text(present: Own) -> list[str]:
    """The kinds that a file which is no picture can be, with this world on screen."""
    offered = ["map", "tracks", "steps", "links"]
    if isinstance(present, OwnNetwork):
        offered.append("places")
    elif present.grid:
        offered.append("features")
    return offered


def offer(draft: Draft, kind: str, offered: list[str]) -> None:
    """Put a menu of the offered kinds before the draft's others, if there is a choice."""
    if len(offered) > 1:
        choices = {KINDS[each]: {"kind": each} for each in offered}
        draft.menus.insert(0, Menu("It holds", choices, KINDS[kind], changes_columns=True))


def likeliest(present: Own, table: Table, roles: Roles) -> str:
    """The kind that a table's columns suggest, with this world on screen."""
    has_order = roles["episode"] or roles["time"] or roles["action"]
    has_degrees = roles["longitude"] and roles["latitude"]
    has_point = has_degrees or (roles["x"] and roles["y"])
    if link_columns(table) and not (has_point or roles["state"] or roles["action"] or roles["row"]):
        return "links"

    if isinstance(present, OwnNetwork):
        if not has_point or (has_order and roles["state"]):
            return "steps"
        return "tracks" if has_order else "places"

    has_cells = roles["state"] or (roles["row"] and roles["column"]) or _are_cells(present, table, roles)
    if has_degrees or not has_cells:
        return "tracks"
    others = [name for name in table.frame if not any(name in names for names in roles.values())]
    are_features = others and not has_order and all(table.kind(name) in "iufb" for name in others)
    return "features" if present.grid and are_features else "steps"


def _are_cells(present: OwnTask, table: Table, roles: Roles) -> bool:
    """Whether x and y are whole numbers on or near the map. One just off it is then a mistake to report."""
    names = [*roles["x"], *roles["y"]]
    if present.grid is None or len(names) < 2 or any(name in table.doubts for name in names):
        return False
    places = np.column_stack([table.numbers(name)[0] for name in names])
    places = places[~np.isnan(places).any(1)]
    is_whole = places % 1 == 0
    is_near = abs(places) <= 2 * max(present.grid.shape)
    return bool((is_whole & is_near).all())
