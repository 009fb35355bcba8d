"""Trips, with their graph, as JSON. docs/saving.md describes the format."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from model.arrays import finite
from model.formats import Content
from model.irl.trips.graph import Graph
from model.irl.trips.network import MOST_STATES
from model.irl.trips.positions import Positions, Turns
from model.irl.trips.trips import Trips


def describe_trips(trips: Trips) -> Content:
    """What `rebuild_trips` needs, ready for `as_json`."""
    return {"graph": describe_graph(trips.graph), **describe_paths(trips)}


def rebuild_trips(saved: Content) -> Trips:
    """The trips that `describe_trips` described."""
    return rebuild_paths(saved, rebuild_graph(saved["graph"]))


def describe_paths(trips: Trips) -> Content:
    """The trips without their graph."""
    turns = trips.positions.turns
    return {"paths": trips.states, "turns": turns and {"names": turns.names, "kinds": turns.kinds}}


def rebuild_paths(saved: Content, graph: Graph) -> Trips:
    """The trips that `describe_paths` described, on `graph`."""
    turns = None
    if saved["turns"]:
        names = tuple(map(str, saved["turns"]["names"]))
        turns = Turns(names, _indices(saved["turns"]["kinds"], len(names), "A kind of turn", least=-1))
    positions = Positions(graph, turns)
    return Trips(positions, (_indices(path, graph.n_states, "A state") for path in saved["paths"]))


def describe_graph(graph: Graph) -> Content:
    """What `rebuild_graph` needs, ready for `as_json`."""
    return {
        "states": graph.n_states,
        "edges": graph.edges,
        "coordinates": graph.coordinates,
        "labels": graph.labels and [_describe_label(label) for label in graph.labels],
        "actions": graph.actions,
    }


def rebuild_graph(saved: Content) -> Graph:
    """The graph that `describe_graph` described."""
    n_states = int(_indices(saved["states"], MOST_STATES + 1, "The number of states"))
    return Graph(
        n_states,
        _indices(saved["edges"], n_states, "A state"),
        coordinates=saved["coordinates"] and finite(saved["coordinates"], "coordinates").reshape(n_states, 2),
        labels=saved["labels"] and tuple(_rebuild_label(saved["labels"][state]) for state in range(n_states)),
        actions=saved["actions"] and np.array(saved["actions"], int),
    )


def _indices(values: Any, limit: int, name: str, least: int = 0) -> np.ndarray:
    indices = np.array(values, int)
    if ((indices < least) | (indices >= limit)).any():
        raise ValueError(f"{name} is out of range.")
    return indices


def _describe_label(label: Hashable) -> Any:
    if isinstance(label, tuple):
        return [_describe_label(part) for part in label]
    if not isinstance(label, str | int | float | np.number):
        raise TypeError(f"To be saved, a state's label must be text, a number or a tuple of those, not {label!r:.60}.")
    return label


def _rebuild_label(saved: Any) -> Hashable:
    return tuple(map(_rebuild_label, saved)) if isinstance(saved, list) else saved
