"""A network that the user brought. Its reward belongs to its E edges, which stand where other cases have states."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from dashboard.irl.case import feature_plane
from dashboard.irl.geometry import laid_out
from dashboard.irl.own_task import MOST_STATES
from model import irl
from model.arrays import Bools, Floats, Ints
from model.irl.trips.pricing import Pricing


@dataclass(frozen=True, eq=False)
class OwnNetwork:
    """A `Case` on a network, with the trips that were `given`, if any."""

    network: irl.Network
    given: irl.Trips | None = None

    grid = None
    action_names = ()
    shown = slice(None)
    has_trips = True

    def __post_init__(self) -> None:
        count = max(len(self.network.edges), self.network.n_states)
        if count > MOST_STATES:
            raise ValueError(f"The lab takes up to {MOST_STATES:,} links, not {count:,}. The library takes more.")
        if self.given is not None:
            if not isinstance(self.given, irl.Trips):
                raise TypeError("A network takes only trips: use network.trips(paths).")
            Pricing(self.task, self.given.positions)  # made only so that it refuses trips from another network

    def with_demos(self, trips: irl.Trips) -> Self:
        """The same network, with these trips in place of any that it had."""
        return replace(self, given=trips)

    def read_as(self, _trips: bool) -> Self:
        """Itself, since paths on a network are always trips."""
        return self

    @property
    def task(self) -> irl.Task:
        return self.network.task

    @property
    def is_empty(self) -> bool:
        return self.given is None

    @property
    def demos(self) -> irl.Trips:
        if self.given is None:
            raise ValueError("There are no trips yet.")
        return self.given

    @property
    def routes(self) -> list[Ints]:
        return list(self.given.states) if self.given else []

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.network.feature_names

    @property
    def walls(self) -> Bools:
        return np.zeros(len(self.network.edges), bool)

    @cached_property
    def plane(self) -> Floats:
        return feature_plane(self.task)

    @cached_property
    def coordinates(self) -> Floats:
        return laid_out(self.network.graph)
