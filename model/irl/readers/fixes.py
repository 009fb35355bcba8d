"""A table's fixes: the recorded positions that tracks are made of, in order and without the false ones."""

from dataclasses import dataclass

import numpy as np

from model.arrays import Bools, Floats, Ints
from model.irl.readers.episodes import Episodes, find_episodes
from model.irl.readers.frame import Frame, Projection
from model.irl.readers.roles import NAMES
from model.irl.readers.rows import Rows
from model.tables import Doubt
from model.tables.names import words

FLAT = ("x", "y")
SPHERE = ("longitude", "latitude")
UNIT_CHOICES = {"degrees of longitude and latitude": {"degrees": True}, "lengths on a flat map": {"degrees": False}}
MOST_MISFIT = 0.05  # of the variance of x and y, if they are a projection of the longitude and latitude
IS_FAR = "it is far from all the other fixes"  # why a false fix is left out
FAR = 4  # a fix may be false if it is so many times as far from the middle as any nearer one
FAR_AMONG_FEW = 50  # the same, where there are too few fixes to show how far apart they usually are
FEW = 8  # fewer fixes than this are too few
LONGEST_GLITCH = 3  # fixes in a row


@dataclass(frozen=True, eq=False)
class Fixes:
    """A table's positions, projected onto a plane and sorted into episodes."""

    rows: Rows
    projection: Projection
    plane: Floats  # (rows, 2), projected
    episodes: Episodes  # of the rows that are kept
    reasons: np.ndarray  # why each row is left out, or ""


def read_fixes(rows: Rows, like: Frame | None, degrees: bool | None, split: bool | None, keep_far: bool) -> Fixes:
    """The fixes in `rows`, in the projection of the frame that they are `like`, if any. See `read_tracks`."""
    points, degrees = _points(rows, like, degrees)
    reasons = np.full(len(rows), "", object)
    if degrees:
        reasons[~_are_on_earth(points)] = "it is no place on Earth"
    reasons[np.isnan(points).any(axis=1)] = "it has no position"
    kept = np.flatnonzero(reasons == "")
    if not len(kept):
        raise ValueError("No row has a position.")
    if like:
        projection = like.projection
    elif degrees:
        projection = Projection.around(points[kept])
    else:
        projection = Projection()
    plane = projection.forward(points)

    def distance(before: Ints, after: Ints) -> Floats:
        return np.hypot(*(plane[after] - plane[before]).T)

    episodes = find_episodes(rows, kept, plane, distance, split)
    if not keep_far:
        is_false = _false_fixes(plane[episodes.order], episodes)
        reasons[episodes.order[is_false]] = IS_FAR
        episodes = episodes.only(~is_false)
    is_unlabelled = not rows.has("episode") and "episode" not in rows.chosen
    if split:
        episodes = episodes.cut(_jumps(plane[episodes.order], episodes))
    elif split is None and is_unlabelled and (jumps := _jumps(plane[episodes.order], episodes)).any():
        row = rows.table.frame.index[episodes.order[jumps.argmax() + 1]]
        cause = f"The track jumps at row {row}, so there may be several episodes, but no column tells them apart."
        choices = {"a new episode at each jump": {"split": True}, "it is all one episode": {"split": False}}
        raise Doubt(cause, "split", choices)
    return Fixes(rows, projection, plane, episodes, reasons)


def _points(rows: Rows, like: Frame | None, degrees: bool | None) -> tuple[Floats, bool]:
    """(rows, 2) in the user's units, and whether those are degrees."""
    is_round = _uses_longitude_and_latitude(rows, like, degrees)
    roles = SPHERE if is_round else FLAT
    points = np.column_stack([rows.numbers(role, gaps=True) for role in roles])
    seen = points[~np.isnan(points).any(axis=1)]
    names = [rows.column(role) for role in roles]
    are_named_so = all(set(words(name)) & set(NAMES[role]) for name, role in zip(names, SPHERE, strict=True))
    if degrees is None and (is_round or are_named_so):
        degrees = True
    if like:
        if degrees not in (None, like.in_degrees):
            raise ValueError("Tracks in degrees and tracks on a flat map cannot share cells.")
        degrees = like.in_degrees
    if not len(seen):
        return points, False
    if degrees is None:
        degrees = look_like_degrees(seen, names)
    if degrees and _are_on_earth(seen).mean() < 0.5:
        cause = f"Most of {names[0]!r} and {names[1]!r} are outside the range of longitude and latitude."
        swapped = {roles[0]: names[1], roles[1]: names[0], "degrees": True}
        raise Doubt(cause, "degrees", {"they are lengths": {"degrees": False}, "they are swapped": swapped})
    return points, degrees


def _uses_longitude_and_latitude(rows: Rows, like: Frame | None, degrees: bool | None) -> bool:
    """Whether the positions come from those columns, and not from x and y."""
    if rows.chosen & {*FLAT, *SPHERE}:
        return not rows.chosen & set(FLAT)
    if not rows.has(*SPHERE, *FLAT):
        return rows.has(*SPHERE)
    if degrees or (like and like.in_degrees):
        return True
    return degrees is None and not like and _prefer_degrees(rows)


def _prefer_degrees(rows: Rows) -> bool:
    """Beside longitude and latitude, x and y may be the same places in metres, or accelerations, say."""
    if not all(map(rows.has_own_name, FLAT)):
        return True
    names = {role: rows.roles[role][0] for role in (*SPHERE, *FLAT)}
    both = np.column_stack([rows.table.numbers(name)[0] for name in names.values()])
    both = both[~np.isnan(both).any(axis=1)]
    if len(both):
        sphere, flat = np.hsplit(both - both.mean(axis=0), 2)
        misfit = flat - sphere @ np.linalg.lstsq(sphere, flat)[0]
        if (misfit**2).sum() <= MOST_MISFIT * (flat**2).sum():
            return False
    choices = {f"{names[a]} and {names[b]}": {a: names[a], b: names[b]} for a, b in (SPHERE, FLAT)}
    raise Doubt(f"The positions could be in {' or in '.join(choices)}.", "position", choices)


def _are_on_earth(points: Floats) -> Bools:
    longitude, latitude = points.T
    return (longitude >= -180) & (longitude <= 360) & (abs(latitude) <= 90)


def look_like_degrees(points: Floats, names: list[str]) -> bool:
    """Degrees fill a small patch far from 0, which lengths on a map within ±180 seldom do."""
    low, high = np.quantile(points, [0.02, 0.98], axis=0, method="nearest")
    span = (high - low).max()
    offset = abs(np.median(points, axis=0))
    if offset.max() > 180 or offset.min() > 90 or (points % 0.25 == 0).all():
        return False
    if all("°" in name or "deg" in name.lower() for name in names) or 20 * span < min(offset.max(), 20):
        return True
    if any("(" in name or "[" in name for name in names):  # they have some other unit
        return False
    if 3 * span < offset.max() and span < 20:
        raise Doubt(f"{names[0]!r} and {names[1]!r} could be longitude and latitude.", "degrees", UNIT_CHOICES)
    return False


def _false_fixes(plane: Floats, episodes: Episodes) -> Bools:
    """The few that lie far beyond all others, and that their own track leaves at once or never moves from."""
    is_false = np.zeros(len(plane), bool)
    if len(plane) < 4:
        return is_false
    radii = np.hypot(*(plane - np.median(plane, axis=0)).T)
    outer = np.sort(radii)[int(0.8 * len(radii)) - 1 :]
    factor = FAR if len(plane) >= FEW else FAR_AMONG_FEW
    gaps = np.flatnonzero((outer[1:] > factor * outer[:-1]) & (outer[:-1] > 0))
    for limit in outer[gaps]:
        is_far = radii > limit
        runs = episodes.cut(np.diff(is_far, append=False))
        sizes = np.bincount(episodes.codes)
        for run in runs.only(is_far).split(np.flatnonzero(is_far)):
            is_glitch = len(run) <= LONGEST_GLITCH or not np.ptp(plane[run], axis=0).any()
            is_whole_track = 1 < len(run) == sizes[episodes.codes[run[0]]]
            is_false[run] = is_glitch and not is_whole_track
        if is_false[is_far].all():
            break
        is_false[:] = False  # some track really goes that far
    return is_false


def _jumps(plane: Floats, episodes: Episodes) -> Bools:
    """Whether the step from each fix is far longer than most, and crosses a good part of the whole area."""
    lengths = np.hypot(*np.diff(plane, axis=0, append=plane[-1:]).T)
    lengths[~episodes.goes_on] = 0.0
    if not lengths.any():
        return lengths > 0
    usual = np.quantile(lengths[lengths > 0], 0.75, method="lower")
    return (lengths > 5 * usual) & (lengths > np.ptp(plane, axis=0).max() / 8)
