"""A long table's rows, sorted into episodes.

Names only suggest which columns label the episodes and order their rows. The rows then have to agree: within an
episode, the mover is in one place at a time, and does not jump. Where they do not, we look for an unused column that
explains it, and otherwise ask.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd

from model.arrays import Bools, Floats, Ints
from model.irl.readers.rows import Rows
from model.tables import Doubt

Distance = Callable[[Ints, Ints], Floats]  # between rows, given by their positions in the table
DAY = 24 * 3600  # seconds
JUMP = 3  # a step is a jump if it is so many times as long as a long one
PAUSE = 10  # an interval is a pause if it is so many times as long as a long one
SCRAMBLED = 2  # sorting has torn the paths up if it makes them so many times as long as in the file's own order
MINGLED = 1.2  # the stricter limit, where nothing says that the rows are of one episode


@dataclass(frozen=True, eq=False)
class Episodes:
    """Rows, episode by episode as those first appear, and in time within each. Masks are in that order too."""

    order: Ints  # the rows' positions in the table
    codes: Ints  # the episode of each

    @classmethod
    def of(cls, kept: Ints, codes: Ints, times: Floats | None = None) -> Self:
        """From a code and a time for each row of the table. Without times, rows keep their order."""
        keys = (codes[kept],) if times is None else (times[kept], codes[kept])
        order = kept[np.lexsort(keys)]
        return cls(order, codes[order])

    def __len__(self) -> int:
        return int((~self.goes_on).sum())

    @property
    def goes_on(self) -> Bools:
        """Whether the next row is of the same episode."""
        return np.append(self.codes[1:] == self.codes[:-1], False)

    def steps(self) -> tuple[Ints, Ints]:
        """The rows before and after each step."""
        at = np.flatnonzero(self.goes_on)
        return self.order[at], self.order[at + 1]

    def only(self, is_kept: Bools) -> Episodes:
        """Without the rows that the mask leaves out. An episode goes on across them."""
        return Episodes(self.order[is_kept], self.codes[is_kept])

    def cut(self, ends: Bools) -> Episodes:
        """With a new episode after each row that the mask marks."""
        is_last = ends | ~self.goes_on
        return Episodes(self.order, np.cumsum(is_last) - is_last)

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """An array for each episode, from `values` that have an entry for each row of `order`."""
        return split_at(values, np.flatnonzero(~self.goes_on) + 1) if len(values) else []


def split_at(values: np.ndarray, ends: Ints) -> list[np.ndarray]:
    """The runs that stop before each of `ends`. For many short runs it is far quicker than np.split."""
    return [values[start:end] for start, end in pairwise([0, *ends.tolist()])]


class Sign(Enum):
    """What the rows say about a column."""

    NONE = auto()
    BLOCKS = auto()  # each label has one run of rows, but the runs join up
    MINGLED = auto()  # its labels take turns, as movers do that are out at the same time
    SURE = auto()


def find_episodes(rows: Rows, kept: Ints, places: np.ndarray, distance: Distance, split: bool | None) -> Episodes:
    """Sort the rows at the positions `kept` into episodes. `places` has each row's state or point.

    With `split`, an episode also ends where the file's times start again.
    """
    codes = _codes(rows, kept)
    if split:
        as_filed = Episodes.of(kept, codes)
        times = _times(rows, as_filed)
        if times is None:
            return as_filed
        starts_again = np.diff(times[as_filed.order], append=0) < 0
        return as_filed.cut(starts_again)

    times = _times(rows, Episodes.of(kept, codes))
    if "episode" not in rows.chosen:
        while column := _unused_label(rows, kept, codes, times, distance):
            rows.roles["episode"].append(column)
            codes = _codes(rows, kept)
            times = _times(rows, Episodes.of(kept, codes))
    episodes = Episodes.of(kept, codes, times)
    if times is not None and not {"episode", "time"} <= rows.chosen:
        _check_times(rows, episodes, Episodes.of(kept, codes), times, places, distance)
    return episodes


def _codes(rows: Rows, kept: Ints) -> Ints:
    codes = np.zeros(len(rows), int)
    for name in rows.roles["episode"]:
        labels = _label_codes(rows, name)
        is_empty = np.zeros(len(rows), bool)
        is_empty[kept] = labels[kept] < 0
        rows.refuse(is_empty, lambda _, name=name: f"{name} is empty")  # type: ignore[misc]
        codes = _combined(codes, labels)
    return codes


def _label_codes(rows: Rows, name: str) -> Ints:
    """A code for each row's label, or -1 if it is empty.

    Labels that differ only in how Unicode spells them are one. Those that differ only in case raise a Doubt.
    """
    codes, labels = pd.factorize(rows.table.labels(name))
    if labels.dtype.kind != "O":
        return codes
    same, spellings = pd.factorize(labels.map(lambda label: unicodedata.normalize("NFKC", str(label).strip())))
    seen: dict[str, str] = {}
    for label in spellings:
        twin = seen.setdefault(label.casefold().rstrip("."), label)
        if twin != label and len(label) > 1 and "episode" not in rows.chosen:
            cause = f"In {name!r}, {twin!r} and {label!r} look like one label. If they are, spell them alike."
            raise Doubt(cause, "episode", {"they are different episodes": {"episode": list(rows.roles["episode"])}})
    return np.append(same, -1)[codes]


def _combined(codes: Ints, labels: Ints) -> Ints:
    """A code for each distinct pair of a code and a label."""
    pairs, _ = pd.factorize(codes * (labels.max() + 2) + labels)
    return pairs


def _times(rows: Rows, as_filed: Episodes) -> Floats | None:
    """One number to sort by. None if there are no times, or if some are missing and the rest are in order."""
    names = rows.roles["time"]
    times = None
    for name in names:
        values, _ = rows.table.numbers(name)
        if np.isnan(values[as_filed.order]).any():
            _check_gaps(rows, as_filed, name, values)
            rows.roles["time"] = []
            return None
        if times is None:
            times = values
        else:  # it orders the rows that the earlier columns leave tied
            _, ranks = np.unique(times, return_inverse=True)
            times = ranks * (2 * np.ptp(values[as_filed.order]) + 1) + values
    if times is not None and len(names) == 1 and rows.table.kind(names[0]) == "m":
        times = _past_midnight(times, as_filed)
    return times


def _check_gaps(rows: Rows, as_filed: Episodes, name: str, times: Floats) -> None:
    is_unknown = np.isnan(times[as_filed.order])
    before, after = as_filed.only(~is_unknown).steps()
    is_faulty = np.zeros(len(rows), bool)
    is_faulty[as_filed.order] = is_unknown
    if (times[after] >= times[before]).all():
        is_faulty &= ~rows.table.is_missing(name)
    if is_faulty.any():
        cause = rows.describe(is_faulty, lambda at: rows.table.fault(name, at))
        raise Doubt(cause, "time", {"keep the file's order": {"time": False}})


def _past_midnight(clock: Floats, as_filed: Episodes) -> Floats:
    """Times of day, with a day added at each midnight. If they ever fall at another time, they are left alone."""
    changes = np.where(as_filed.goes_on[:-1], np.diff(clock[as_filed.order]), 0.0)
    if (changes[changes < 0] >= -DAY / 2).any():
        return clock
    times = clock.copy()
    times[as_filed.order[1:]] += DAY * np.cumsum(changes < 0)
    return times


def _unused_label(rows: Rows, kept: Ints, codes: Ints, times: Floats | None, distance: Distance) -> str | None:
    """The coarsest column without a role that surely tells episodes apart. Asks about any that only might."""
    if not rows.free():
        return None
    present = Episodes.of(kept, codes, times)
    counts = {}
    signs = {}
    for name in rows.free():
        labels, _ = pd.factorize(rows.table.frame[name])
        finer = _combined(codes, labels)
        counts[name] = np.count_nonzero(np.bincount(finer[kept]))
        if len(present) < counts[name] <= len(kept) / 2:
            signs[name] = _sign(present, finer, kept, times, distance)
    by_coarseness = sorted(signs, key=counts.__getitem__)
    if sure := [name for name in by_coarseness if signs[name] == Sign.SURE]:
        return sure[0]

    possible = [name for name in by_coarseness if signs[name] == Sign.MINGLED]
    if len(present) == 1:
        possible += [name for name in by_coarseness if signs[name] == Sign.BLOCKS and rows.table.kind(name) != "f"]
    if possible:
        cause = f"The column {' or '.join(map(repr, possible[:5]))} could tell episodes apart."
        raise Doubt(cause, "episode", _episode_choices(rows, possible))
    return None


def _sign(present: Episodes, finer: Ints, kept: Ints, times: Floats | None, distance: Distance) -> Sign:
    """Compares the steps that a column's `finer` codes would remove with those that they would leave."""
    before, after = present.steps()
    changes = finer[before] != finer[after]
    before_left, after_left = Episodes.of(kept, finer, times).steps()
    lengths = distance(before, after)
    lengths_left = distance(before_left, after_left)
    has_jumps = np.median(lengths[changes]) > JUMP * np.quantile(lengths_left, 0.9)
    is_simultaneous = False
    has_pauses = False
    if times is not None:
        intervals = times[after[changes]] - times[before[changes]]
        usual = times[after_left] - times[before_left]
        is_simultaneous = bool(np.mean(intervals == 0) > 1 / 3 > np.mean(usual == 0))
        has_pauses = bool(np.median(intervals) > PAUSE * np.quantile(usual, 0.9) > 0)

    sizes = np.bincount(finer[kept])
    sizes = sizes[sizes > 0]
    runs_in_time = len(present) + changes.sum()
    runs_in_file = 1 + np.count_nonzero(np.diff(finer[kept]))
    if len(sizes) in (runs_in_time, runs_in_file):
        if has_jumps or is_simultaneous or has_pauses:
            return Sign.SURE
        return Sign.BLOCKS if np.median(sizes) > 1 and sizes[-1] > 1 else Sign.NONE
    if has_jumps and is_simultaneous:
        return Sign.SURE
    # Movers side by side take turns without jumps. Any other column that changes so often makes the paths longer.
    are_abreast = len(present) == 1 and changes.mean() > 1 / 3 and lengths_left.sum() < MINGLED * lengths.sum()
    return Sign.MINGLED if has_jumps or is_simultaneous or are_abreast else Sign.NONE


def _episode_choices(rows: Rows, names: list[str]) -> dict[str, dict[str, Any]]:
    found = rows.roles["episode"]
    choices: dict[str, dict[str, Any]] = {name: {"episode": [*found, name] if found else name} for name in names}
    unchanged = f"only {' and '.join(found)}" if found else "it is all one episode"
    return choices | {unchanged: {"episode": list(found) or False}}


def _check_times(
    rows: Rows, episodes: Episodes, as_filed: Episodes, times: Floats, places: np.ndarray, distance: Distance
) -> None:
    """Asks if the mover is often in two places at once, or if sorting by time tears the paths up."""
    before, after = episodes.steps()
    is_reordered = not np.array_equal(episodes.order, as_filed.order)
    is_guess = "time" not in rows.chosen and not rows.has_own_name("time")
    if is_guess and not is_reordered:
        return
    moves = (places[before] != places[after]).reshape(len(before), places[0].size).any(axis=1)
    named = " and ".join(map(repr, rows.roles["time"]))
    most_stretch = SCRAMBLED if rows.has("episode") or "episode" in rows.chosen else MINGLED
    if 3 * (moves & (times[before] == times[after])).sum() > len(episodes.order):
        cause = f"The times in {named} repeat, so they do not order the rows. There may be several episodes."
    elif is_reordered and distance(before, after).sum() > most_stretch * distance(*as_filed.steps()).sum():
        cause = f"Sorted by {named}, the rows jump about more than in the file. There may be several episodes."
    else:
        return
    choices: dict[str, dict[str, Any]] = {}
    if is_reordered:
        choices["a new episode wherever time starts again"] = {"split": True}
    choices["keep the file's order"] = {"time": False}
    choices["sort by time all the same"] = {"time": rows.roles["time"], "episode": rows.roles["episode"] or False}
    labels = [name for name in rows.free() if 1 < rows.table.frame[name].nunique() <= len(rows) / 2]
    choices |= {name: options for name, options in _episode_choices(rows, labels).items() if name in labels}
    raise Doubt(cause, "episode", choices)
