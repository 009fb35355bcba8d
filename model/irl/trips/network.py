"""A network of places and links, such as roads, whose reward belongs to the links."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from model.arrays import Floats, Ints, finite
from model.irl.mdp import MDP, Task
from model.irl.trips.graph import Graph
from model.irl.trips.positions import NameTurn
from model.irl.trips.trips import Trips, trips_on
lazy from model.irl.readers.frame import Projection

FENCE = 10  # times the spread of a feature's middle 80%
MOST_STATES = 5_000_000


class NetworkTask(Task):
    """Its (E, F) features, and so its reward, have a row for each edge."""

    def __init__(self, graph: Graph, features: Floats) -> None:
        self.graph = graph
        self.features = features
        self.spatial = False

    @property
    def mdp(self) -> MDP:  # type: ignore[override]
        """A network has none, so this raises a TypeError that says what to use instead."""
        raise TypeError("A network has no MDP, and takes only trips: use network.trips(paths).")

    @property
    def typical_features(self) -> Floats:
        """With the far-off values pulled in, so that one ferry does not set the scale for every street."""
        low, high = np.quantile(self.features, [0.1, 0.9], axis=0)
        reach = np.where(high > low, FENCE * (high - low), np.inf)
        return self.features.clip(low - reach, high + reach)

    def __repr__(self) -> str:
        return f"Task({len(self.features)} edges, {self.features.shape[1]} features)"


class Network:
    """S states joined by E one-way edges, such as roads. Give its `task` and its `trips` to `fit`.

    Parameters
    ----------
    edges : (E, 2): the numbers of the states that each leads from and to.
    features : (E, F), or (E,) for one feature. The reward has an entry for each edge.
    coordinates : (S, 2), as x and y. They tell left turns from right ones.
    labels : A name for each state. Paths and forecasts then use those instead of numbers.
    feature_names : A name for each feature.
    """

    def __init__(
        self,
        edges: ArrayLike,
        features: ArrayLike,
        coordinates: ArrayLike | None = None,
        labels: Sequence[Hashable] | None = None,
        feature_names: Sequence[str] | None = None,
    ) -> None:
        self.edges = _checked_edges(edges)
        self.features = _checked_features(features, len(self.edges))
        self.coordinates = None if coordinates is None else finite(coordinates, "coordinates")
        self.labels = None if labels is None else _checked_labels(labels)
        sizes = [len(each) for each in (self.labels, self.coordinates) if each is not None]
        self.n_states = max(int(self.edges.max()) + 1, *sizes, 0)
        if self.labels is not None and len(self.labels) != self.n_states:
            raise ValueError(f"There are {self.n_states} states but {len(self.labels)} labels.")
        if self.coordinates is not None and self.coordinates.shape != (self.n_states, 2):
            raise ValueError(f"coordinates must have shape ({self.n_states}, 2), not {self.coordinates.shape}.")
        n_features = self.features.shape[1]
        usual_names = [f"feature {number}" for number in range(n_features)]
        self.feature_names = tuple(map(str, usual_names if feature_names is None else feature_names))
        if len(self.feature_names) != n_features:
            raise ValueError(f"There are {n_features} features but {len(self.feature_names)} names.")
        self.graph = Graph(self.n_states, self.edges, self.coordinates, self.labels)
        self.task = NetworkTask(self.graph, self.features)

    @classmethod
    def from_networkx(cls, graph: Any, features: Sequence[str] = ("length",)) -> Self:
        """From a NetworkX or OSMnx graph. Its nodes are the labels, and `features` names attributes of its edges.

        The edges keep the graph's order. If it is undirected, they then follow once more, the other way. Nodes with
        `x` and `y`, or `pos`, give the coordinates. If the graph's `crs` is EPSG:4326, they are projected to metres.
        """
        names = [features] if isinstance(features, str) else list(features)
        numbers = {node: number for number, node in enumerate(graph.nodes)}
        listed = list(graph.edges(data=True))
        if not graph.is_directed():
            listed += [(head, tail, attributes) for tail, head, attributes in listed if tail != head]
        edges = [(numbers[tail], numbers[head]) for tail, head, _ in listed]
        values = [[_attribute(edge, name) for name in names] for edge in listed]
        places = [node.get("pos", (node.get("x"), node.get("y"))) for _, node in graph.nodes(data=True)]
        has_places = all(len(place) == 2 and None not in tuple(place) for place in places)
        coordinates = np.array(places, float) if has_places else None
        if coordinates is not None and str(graph.graph.get("crs")).lower() == "epsg:4326":
            coordinates = Projection.around(coordinates).forward(coordinates)
        return cls(edges, values, coordinates, labels=list(numbers), feature_names=names)

    def __repr__(self) -> str:
        return f"Network({self.n_states} states, {len(self.edges)} edges, features {list(self.feature_names)})"

    def trips(self, paths: Iterable[Iterable[Hashable]], turns: bool | NameTurn = False) -> Trips:
        """Trips on this network. A move that no edge makes is refused, by trip and step.

        Parameters
        ----------
        paths : Each is a sequence of states, and is bound for its last.
        turns : Whether a fit also learns what U-turns cost and, given coordinates, left and right turns. Or a function
            of the previous, the present and the next state, which names the kind of turn or returns None.
        """
        return trips_on(self.graph, paths, turns)


def _attribute(edge: tuple[Hashable, Hashable, dict[str, Any]], name: str) -> float:
    tail, head, attributes = edge
    if name not in attributes:
        raise ValueError(f"The edge from {tail!r} to {head!r} has no {name!r}. It has {sorted(attributes)}.")
    try:
        return float(attributes[name])
    except TypeError, ValueError:
        raise ValueError(f"The edge from {tail!r} to {head!r} has {name} {attributes[name]!r}, not a number.") from None


def _checked_edges(edges: ArrayLike) -> Ints:
    pairs = np.asarray(edges)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
        raise ValueError(f"edges must be an (E, 2) array of states with E >= 1, not shape {pairs.shape}.")
    advice = "For other labels, use irl.read_network or Network.from_networkx."
    if pairs.dtype.kind not in "iuf" or (finite(pairs, "edges") % 1).any() or pairs.min() < 0:
        raise ValueError(f"edges must hold the states' numbers, counted from 0. {advice}")
    if pairs.max() >= MOST_STATES:
        raise ValueError(f"A network can have up to {MOST_STATES:,} states, numbered from 0. {advice}")
    return pairs.astype(np.int64)


def _checked_features(features: ArrayLike, n_edges: int) -> Floats:
    rows = finite(features, "features")
    rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.ndim != 2 or len(rows) != n_edges or not rows.size:
        raise ValueError(f"features must have a row for each of the {n_edges} edges, not shape {rows.shape}.")
    return rows


def _checked_labels(labels: Sequence[Hashable]) -> tuple[Hashable, ...]:
    listed = tuple(label.item() if isinstance(label, np.generic) else label for label in labels)
    if len(set(listed)) < len(listed):
        raise ValueError("Two states have the same label.")
    return listed
