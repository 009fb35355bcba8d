"""A network from a table of links, and trips on it from a table of visits."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from model.arrays import Floats, Ints
from model.irl.readers.episodes import find_episodes
from model.irl.readers.features import feature_columns
from model.irl.readers.fixes import look_like_degrees
from model.irl.readers.frame import Projection
from model.irl.readers.rows import Reading, Rows
from model.irl.trips.network import Network
from model.irl.trips.positions import NameTurn, Positions
from model.irl.trips.trips import Trips
from model.tables import Doubt, Table, TableSource
from model.tables.names import ID_WORDS, plain, words
from model.tables.table import Name

END_NAMES = (
    ("from", "to"), ("source", "target"), ("tail", "head"), ("u", "v"), ("start", "end"), ("origin", "destination"),
    ("init", "term"), ("a", "b"),
)  # fmt: skip
NODE_WORDS = {"node", "state", "vertex", "stop", "station", *ID_WORDS}  # as in from_node_id
ID_NAMES = {"key", "osmid", "fid", "gid", "objectid", "linkid", "edgeid"}  # which do not end in a word for an id
ORDER_WORDS = {"seq", "sequence", "order"}


class ReadTrips(Trips):
    """Trips, with what was understood of the table that they came from."""

    def __init__(self, positions: Positions, paths: list[Ints], reading: Reading) -> None:
        super().__init__(positions, paths)
        self.reading = reading


def read_network(
    source: TableSource | Table,
    *,
    tail: Name | None = None,
    head: Name | None = None,
    features: Sequence[Name] | None = None,
    both_ways: bool = False,
    exact_labels: bool = False,
    **options: Any,
) -> Network:
    """Read a network from a table with a row for each link. States can have any labels.

    Parameters
    ----------
    source : A path, a file's bytes, an open file, a DataFrame or a `Table`.
    tail, head : The columns of the states that a link leads from and to. Names such as from and to are recognised.
    features : The columns that are the links' features. By default, all the others but ids.
    both_ways : Whether the links follow once more, turned round.
    exact_labels : Whether labels that differ only in letter case or a full stop are meant to differ.
    options : Those of `Table.read`.
    """
    rows = Rows(source, **options, episode=False, time=False)
    ends = _end_columns(rows.table, tail, head)
    pairs = np.column_stack([_labels(rows, name) for name in ends])
    states, labels = pd.factorize(pairs.ravel())
    edges = states.reshape(-1, 2)
    if not exact_labels:
        _query_twins(labels)

    others = [name for name in rows.table.frame if name not in ends and not _is_id(name)]
    columns = feature_columns(rows, others, features) or {"link": np.ones(len(edges))}
    values = np.column_stack(list(columns.values()))
    if both_ways:
        edges = np.vstack([edges, edges[:, ::-1]])
        values = np.vstack([values, values])
    return Network(edges, values, labels=list(labels), feature_names=list(columns))


def read_places(
    source: TableSource | Table, network: Network, *, degrees: bool | None = None, **options: Any
) -> Network:
    """Give a network coordinates, from a table with a row for each state. Degrees are projected to metres.

    Parameters
    ----------
    source : A path, a file's bytes, an open file, a DataFrame or a `Table`.
    network : It is left as it is. The table must list each of its states.
    degrees : Whether x and y are longitude and latitude. By default that is judged from their values, as for tracks.
    options : Those of `Table.read`, and the columns for state, x, y, longitude and latitude.

    Returns
    -------
    A new network, with (S, 2) `coordinates`.
    """
    rows = Rows(source, **options, episode=False, time=False)
    in_degrees = rows.has("longitude", "latitude") and "x" not in rows.chosen
    roles = ("longitude", "latitude") if in_degrees else ("x", "y")
    places = np.column_stack([rows.numbers(role) for role in roles])
    _, states = _states(rows, network)
    is_known = states >= 0
    is_repeated = np.bincount(states + 1)[states + 1] > 1
    rows.refuse(is_known & is_repeated, lambda _: "the state is listed more than once")
    if degrees is None:
        degrees = in_degrees or look_like_degrees(places, [rows.column(role) for role in roles])
    if degrees:
        places = Projection.around(places).forward(places)
    coordinates = np.full((network.n_states, 2), np.nan)
    coordinates[states[is_known]] = places[is_known]
    if len(missing := np.flatnonzero(np.isnan(coordinates[:, 0]))):
        raise ValueError(f"The table lacks {len(missing):,} of the states, such as {network.graph.name(missing[0])!r}.")
    return Network(network.edges, network.features, coordinates, network.labels, network.feature_names)


def read_trips(
    source: TableSource | Table,
    network: Network,
    turns: bool | NameTurn = False,
    *,
    split: bool | None = None,
    **options: Any,
) -> ReadTrips:
    """Read trips from a table with a row for each visit to a state. It raises a `Doubt` if the table is ambiguous.

    Parameters
    ----------
    source : A path, a file's bytes, an open file, a DataFrame or a `Table`.
    network : Where the trips were made.
    turns : As in `Network.trips`.
    split : Whether a new trip begins wherever time starts again or no link makes the move.
    options : Those of `Table.read`, and the columns for episode, time and state.

    Returns
    -------
    `Trips`, whose `reading` says what was understood and what was left out.
    """
    if not isinstance(network, Network):
        raise TypeError(f"network must be a Network, not a {type(network).__name__}. On a grid, use read_tracks.")
    graph = network.graph
    rows = Rows(source, **options)
    if not rows.has("time") and "time" not in rows.chosen:
        rows.roles["time"] = [name for name in rows.free() if ORDER_WORDS & set(words(name)[-1:])][:1]
    labels, states = _states(rows, network)
    rows.refuse(states < 0, lambda at: f"the network has no state {labels[at]!r:.60}")

    def is_gap(before: Ints, after: Ints) -> Floats:
        has_no_link = graph.moves(states[before], states[after]) < 0
        is_wait = states[before] == states[after]
        return (has_no_link & ~is_wait).astype(float)

    episodes = find_episodes(rows, np.arange(len(rows)), states, is_gap, split)
    if split:
        episodes = episodes.cut(is_gap(episodes.order, np.roll(episodes.order, -1)) > 0)
    before, after = episodes.steps()
    previous = np.arange(len(rows))
    previous[after] = before
    if (gaps := is_gap(previous, np.arange(len(rows))) > 0).any():
        cause = rows.describe(gaps, lambda at: graph.no_link(states[previous[at]], states[at]))
        raise Doubt(cause, "split", {"begin a new trip at each gap": {"split": True}})

    moving_episodes = episodes.codes[episodes.goes_on][states[before] != states[after]]
    moves_on = np.isin(episodes.codes, moving_episodes)
    reasons = np.full(len(rows), "", object)
    reasons[episodes.order[~moves_on]] = "its trip never moves"
    kept = episodes.only(moves_on)
    return ReadTrips(Positions.on(graph, turns), kept.split(states[kept.order]), rows.reading(len(episodes), reasons))


def link_columns(table: Table) -> tuple[str, str] | None:
    """The columns whose names say that a link leads from one to the other."""
    by_name: dict[str, str] = {}
    for name in table.frame:
        bare_name = "".join(word for word in words(name) if word not in NODE_WORDS).removesuffix("node")
        by_name.setdefault(bare_name, name)
    found = ((by_name[tail], by_name[head]) for tail, head in END_NAMES if tail in by_name and head in by_name)
    return next(found, None)


def _query_twins(labels: np.ndarray) -> None:
    """A slip of the shift key would cut the network in two."""
    seen: dict[str, str] = {}
    for label in (each for each in labels if isinstance(each, str) and len(each) > 1):
        twin = seen.setdefault(label.casefold().rstrip("."), label)
        if twin != label:
            cause = f"{twin!r} and {label!r} look like one place. If they are, spell them alike."
            raise Doubt(cause, "exact_labels", {"they are different places": {"exact_labels": True}})


def _is_id(name: str) -> bool:
    return plain(name) in ID_NAMES or not ID_WORDS.isdisjoint(words(name)[-1:])


def _end_columns(table: Table, tail: Name | None, head: Name | None) -> tuple[str, str]:
    guesses = link_columns(table) or (None, None)
    ends: list[str] = []
    for option, chosen, guess in zip(("tail", "head"), (tail, head), guesses, strict=True):
        name = guess if chosen is None else table.find(chosen, required=True)
        if name is None:
            cause = f"It is not clear which column holds the state that a link leads {'to' if ends else 'from'}."
            raise Doubt(cause, option, {each: {option: each} for each in table.frame if each not in ends})
        ends.append(name)
    if ends[0] == ends[1]:
        raise ValueError(f"A link needs two columns for its ends, and both are {ends[0]!r}.")
    return ends[0], ends[1]


def _states(rows: Rows, network: Network) -> tuple[np.ndarray, Ints]:
    """Each row's label, and its state or -1."""
    if not rows.has("state"):
        free = rows.free()
        ids = [name for name in free if NODE_WORDS & set(words(name))] or free
        if len(ids) != 1:
            cause = "It is not clear which column holds the state."
            raise Doubt(cause, "state", {name: {"state": name} for name in rows.table.frame})
        rows.roles["state"] = ids
    labels = _labels(rows, rows.column("state"))
    numbers = {_label(network.graph.name(state)): state for state in range(network.n_states)}
    return labels, np.array([numbers.get(label, -1) for label in labels])


def _labels(rows: Rows, name: str) -> np.ndarray:
    codes, written = pd.factorize(rows.table.labels(name))
    rows.refuse(codes < 0, lambda _: f"{name} is empty")
    return np.array([_label(each) for each in written], object)[codes]


def _label(cell: Hashable) -> int | str:
    """The same whether a table held it as text or as a number. A code such as 007 stays text."""
    text = unicodedata.normalize("NFKC", str(cell)).strip()
    whole = re.fullmatch(r"(0|-?[1-9]\d*)(\.0)?", text)
    return int(whole[1]) if whole else text
