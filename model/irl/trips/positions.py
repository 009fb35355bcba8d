"""What a traveller's next move depends on: the state alone or, if turns matter, the last move too."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from model.arrays import Ints
from model.irl.trips.graph import Graph
from model.irl.trips.sums import Links

NameTurn = Callable[[Any, Any, Any], Hashable]  # (previous, present, next state) -> a kind of turn, or None
STRAIGHT = np.radians(30)  # a smaller bend is no turn
MOST_KINDS = 1000
MOST_LINKS = 20_000_000


class Turns(NamedTuple):
    """Each kind of turn gets one cost."""

    names: tuple[str, ...]
    kinds: Ints  # for each pair of consecutive moves, an index of `names`, or -1 if it costs nothing

    @classmethod
    def usual(cls, graph: Graph) -> Turns:
        """U-turns and, if the states have coordinates, left and right turns."""
        before, here, after = _corners(graph)
        if graph.coordinates is None:
            return cls(("U-turn",), np.where(before == after, 0, -1))
        places = graph.coordinates @ (1, 1j)  # as complex numbers, x + iy
        bend = np.angle((places[after] - places[here]) * np.conj(places[here] - places[before]))
        kinds = np.select([before == after, bend > STRAIGHT, bend < -STRAIGHT], [2, 0, 1], -1)
        return cls(("left", "right", "U-turn"), kinds)

    @classmethod
    def named_by(cls, graph: Graph, name_turn: NameTurn) -> Turns:
        """The kinds that a user's function tells apart."""
        numbers: dict[Hashable, int] = {None: -1}
        kinds = []
        for corner in zip(*_corners(graph), strict=True):
            kind = name_turn(*map(graph.name, corner))
            kinds.append(numbers.setdefault(kind, len(numbers) - 1))  # a new kind gets the next number
        names = tuple(str(kind) for kind in numbers if kind is not None)
        if len(names) > MOST_KINDS:
            raise ValueError(f"There can be up to {MOST_KINDS:,} kinds of turn, not {len(names):,}.")
        return cls(names, np.array(kinds, int))

    def is_usual_on(self, graph: Graph) -> bool:
        """Whether these are the very turns that `usual` gives."""
        usual = Turns.usual(graph)
        return self.names == usual.names and np.array_equal(self.kinds, usual.kinds)

    def by_corner(self, graph: Graph) -> dict[tuple[int, ...], str]:
        """The name of each turn that has a cost, by its three states."""
        corners = np.column_stack(_corners(graph)).tolist()
        return {tuple(corner): self.names[kind] for corner, kind in zip(corners, self.kinds, strict=True) if kind >= 0}


class Positions:
    """The first S positions are the states, before any move. With `turns`, each move leads to a position of its own.

    `state` has an entry for each position. `move` and `turn` have one for each of the `links`.
    """

    def __init__(self, graph: Graph, turns: Turns | None = None) -> None:
        self.graph = graph
        self.turns = turns
        self.frame: Hashable = None  # for tracks: where their grid lies in the world
        self.state = np.arange(graph.n_states)
        self._after_move = graph.heads
        if turns:
            self.state = np.append(self.state, graph.heads)
            self._after_move = graph.n_states + np.arange(len(graph.heads))
        tails, self.move = spread(graph.first_move, self.state)
        self.links = Links(len(self.state), tails, self._after_move[self.move])
        self.turn = np.full(len(tails), -1)
        if turns:
            self.turn[len(graph.heads) :] = turns.kinds

    @classmethod
    def on(cls, graph: Graph, turns: bool | NameTurn) -> Positions:
        """With no turns, the usual kinds, or those that a function names."""
        if callable(turns):
            return cls(graph, Turns.named_by(graph, turns))
        return cls(graph, Turns.usual(graph) if turns else None)

    @property
    def turn_names(self) -> tuple[str, ...]:
        """The kinds of turn that have a cost, if any do."""
        return self.turns.names if self.turns else ()

    def along(self, origin: int, moves: Ints) -> tuple[Ints, Ints]:
        """The T + 1 positions and the T links of a path with T `moves`."""
        positions = np.append(origin, self._after_move[moves])
        choices = moves - self.graph.first_move[self.graph.tails[moves]]
        return positions, self.links.first[positions[:-1]] + choices

    def at(self, states: Ints) -> tuple[Ints, Ints]:
        """For each position in any of the `states`: the index of that state among them, and the position."""
        order, first = self._by_state
        owners, found = spread(first, states)
        return owners, order[found]

    @cached_property
    def _by_state(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.state, kind="stable")
        return order, np.searchsorted(self.state[order], np.arange(self.graph.n_states + 1))


def spread(first: Ints, groups: Ints) -> tuple[Ints, Ints]:
    """List the items of some `groups`, where group g has those from first[g] up to first[g + 1].

    It returns two arrays of one length: each item's owner, as an index of `groups`, and the item itself.
    """
    sizes = first[groups + 1] - first[groups]
    owners = np.repeat(np.arange(len(groups)), sizes)
    listed_before = sizes.cumsum() - sizes
    items = np.arange(len(owners)) + (first[groups] - listed_before)[owners]
    return owners, items


def _corners(graph: Graph) -> tuple[Ints, Ints, Ints]:
    """The three states of each pair of consecutive moves."""
    if (count := np.diff(graph.first_move)[graph.heads].sum()) > MOST_LINKS:
        raise ValueError(f"There can be up to {MOST_LINKS:,} turns, not {count:,}: use turns=False.")
    last, following = spread(graph.first_move, graph.heads)
    return graph.tails[last], graph.heads[last], graph.heads[following]
