"""Paths that are each bound for their own last state."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from model.arrays import Ints
from model.irl.trips.graph import Graph
from model.irl.trips.positions import NameTurn, Positions


class Decisions(NamedTuple):
    """What the travellers did, laid end to end. A trip of T moves has T + 1 decisions, since it also stops."""

    trip: Ints
    position: Ints
    link: Ints  # -1 for a stop


class Trips:
    """Paths that are each bound for their own last state, for `fit`. Their reward is the cost of passing through.

    They come from `grid.trips`, `tracks.trips`, `network.trips` or `read_trips`. Index them to pick some.

    Attributes
    ----------
    paths : For each trip of T moves, its (T + 1,) states, as `fit.forecast` takes them: by label, if they have labels.
    origins, destinations : (trips,): the first and the last of those.
    states, firsts, lasts : The same three, always by number.
    """

    def __init__(self, positions: Positions, paths: Iterable[Ints]) -> None:
        self.positions = positions
        self.graph = positions.graph
        checked = [self._checked(path, f"Trip {number}") for number, path in enumerate(paths)]
        if not checked:
            raise ValueError("There are no trips: give at least one path.")
        self.states = tuple(states for states, _ in checked)
        self.moves = [moves for _, moves in checked]
        self.firsts = np.array([path[0] for path in self.states])
        self.lasts = np.array([path[-1] for path in self.states])

    @cached_property
    def paths(self) -> tuple[np.ndarray, ...]:
        return tuple(map(self.graph.names, self.states))

    @property
    def origins(self) -> np.ndarray:
        return self.graph.names(self.firsts)

    @property
    def destinations(self) -> np.ndarray:
        return self.graph.names(self.lasts)

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        n_moves = sum(map(len, self.moves))
        return f"Trips({len(self)} paths to {len(set(self.lasts))} destinations, {n_moves} moves)"

    def __getitem__(self, chosen: slice | Ints | list[int]) -> Trips:
        """Some of the trips, by a slice, their indices or a mask."""
        numbers = np.atleast_1d(np.arange(len(self))[chosen])
        return Trips(self.positions, (self.states[number] for number in numbers))

    @cached_property
    def decisions(self) -> Decisions:
        """Every move and every stop, trip by trip."""
        followed = [self.positions.along(origin, moves) for origin, moves in zip(self.firsts, self.moves, strict=True)]
        return Decisions(
            trip=np.repeat(np.arange(len(self)), [len(path) for path in self.states]),
            position=np.concatenate([positions for positions, _ in followed]),
            link=np.concatenate([np.append(links, -1) for _, links in followed]),
        )

    def _checked(self, path: Ints, where: str) -> tuple[Ints, Ints]:
        if len(path) > 1:
            states, moves = self.graph.path(path, where)
            if len(moves):
                return states, moves
        raise ValueError(f"{where} never moves: it needs at least two different states.")


def trips_on(graph: Graph, paths: Iterable[Iterable[Hashable]], turns: bool | NameTurn) -> Trips:
    """Trips on `graph`, from paths of the states' labels or numbers. `turns` is as in `Network.trips`."""
    states = (graph.states(path, f"Trip {number}") for number, path in enumerate(paths))
    return Trips(Positions.on(graph, turns), states)
