"""Which column plays which role, going by names and types. `episodes` then checks that against the rows."""

import re
from collections.abc import Sequence
from typing import Any

from model.tables import Table
from model.tables.names import ID_WORDS, plain, words

Roles = dict[str, list[str]]  # the columns of each role. Only episode and time can have several.
WHO = ("subject", "participant", "animal", "vehicle", "agent", "user", "session", "run")
NAMES = {  # what each column is looked for under, unless the caller names it
    "episode": ("episode", "trajectory", "track", "path", "bout", "trial", "id", *WHO),
    "time": ("time", "t", "step", "timestep", "timestamp", "datetime", "period", "frame", "date"),
    "state": ("state", "node"),
    "action": ("action",),
    "x": ("x", "easting"),
    "y": ("y", "northing"),
    "longitude": ("longitude", "lon", "long", "lng"),
    "latitude": ("latitude", "lat"),
    "row": ("row",),
    "column": ("column", "col"),
}
PAIRS = (("x", "y"), ("longitude", "latitude"), ("row", "column"))
MORE_EPISODES = ("trip", "individual", "person", "mmsi")  # the last is a ship's number
PLACE_WORDS = {"pos", "position", "location", "coord", "coordinate", "centre", "center"}


def guess_roles(table: Table, **chosen: Any) -> Roles:
    """The columns for every role in NAMES, with none where that is not clear. This asks no questions.

    A role is chosen by a column's name or position, by a list of them for episode or time, or as False for none.
    """
    if unknown := set(chosen) - set(NAMES):
        raise TypeError(f"{unknown.pop()!r} is neither an option nor one of the roles {', '.join(NAMES)}.")
    roles = {role: _named(table, role, choice) for role, choice in chosen.items() if choice is not None}
    free = [name for name in table.frame if not any(name in names for names in roles.values())]
    for role in NAMES:
        if role in roles:
            continue
        if role == "episode":
            roles[role] = _episode_columns(table, free)
        elif role == "time":
            roles[role] = _time_columns(table, free)
        else:
            roles[role] = _place_column(free, NAMES[role])
        free = [name for name in free if name not in roles[role]]
    for pair in PAIRS:  # one of a pair alone, such as "slope x", is something else
        is_wanted = any(chosen.get(role) is not None or _exactly(roles[role], NAMES[role]) for role in pair)
        if not is_wanted and not all(roles[role] for role in pair):
            roles |= {role: [] for role in pair}
    return {role: roles[role] for role in NAMES}


def _named(table: Table, role: str, choice: Any) -> list[str]:
    if choice is False:
        return []
    names = choice if isinstance(choice, list | tuple) else [choice]
    if len(names) > 1 and role not in ("episode", "time"):
        raise ValueError(f"{role} is one column, not {len(names)}.")
    return [str(table.find(name, required=True)) for name in names]


def _exactly(free: list[str], names: Sequence[str]) -> list[str]:
    """The columns with the first of these names that there is, in any letter case and with any unit."""
    for name in names:
        if found := [name] if name in free else [column for column in free if plain(column) == name]:
            return found
    return []


def _containing(free: list[str], names: Sequence[str]) -> list[str]:
    return [column for column in free if set(words(column)) & set(names)]


def _place_column(free: list[str], names: Sequence[str]) -> list[str]:
    """The column of that very name, or else the only one with it as a word, as in pos_x or location-long."""
    untitled = [column for column in free if re.fullmatch(r"column \d+", column)]
    found = _exactly(free, names) or [column for column in _containing(free, names) if column not in untitled]
    if len(found) > 1:
        found = [column for column in found if set(words(column)) & (PLACE_WORDS | ID_WORDS)]
    return found if len(found) == 1 else []


def _episode_columns(table: Table, free: list[str]) -> list[str]:
    """All that are named as labels of episodes, such as a subject and a trial, but no id that numbers the rows."""
    owners = {*NAMES["episode"], *MORE_EPISODES} - {"id"}
    found = [column for column in free if plain(column) in owners]

    def is_id(column: str) -> bool:
        """Such as "id", "trackid" or "subject no"."""
        if plain(column).removesuffix("id") in {"", *owners}:
            return True
        parts = words(column)
        return bool(parts) and parts[0] in owners and parts[-1] in ID_WORDS

    ids = [column for column in free if is_id(column)]
    for column in sorted(set(ids) - set(found), key=lambda column: (table.frame[column].nunique(), column)):
        count = table.frame.groupby([*found, column], sort=False, observed=True).ngroups
        if 0 < count < 0.9 * len(table.frame):
            found.append(column)
    varying = [column for column in found if table.frame[column].nunique() > 1] if len(found) > 1 else found
    return [column for column in free if column in (varying or found)]


def _time_columns(table: Table, free: list[str]) -> list[str]:
    """A time, after its date if that is in a column of its own."""
    names = NAMES["time"]
    kinds = {column: table.kind(column) for column in free}
    dates = [column for column in free if kinds[column] == "M"]
    clocks = [column for column in free if kinds[column] == "m"]
    counts = [column for column in _containing(free, names) if kinds[column] in "iuf"]
    candidates = (_exactly(free, names), _containing(dates + clocks, names), dates, clocks, counts)
    time = next((columns[0] for columns in candidates if columns), None)
    if time is None:
        return []
    if kinds[time] == "M":
        has_hours = time not in table.doubts and (table.values(time).dt.hour > 0).any()
        if has_hours:
            return [time]
        times_of_day = _containing(clocks, names) or clocks
        return [time, *times_of_day[:1]]
    days = _exactly(free, ["date", "day"])
    if kinds[time] == "m":
        days = days or _containing(dates, ["date", "day"]) or dates
    if days and days[0] != time and kinds[days[0]] in "Miuf":
        return [days[0], time]
    return [time]
