"""A case is what gets fitted: a task and its demonstrations, with what the plots need to show them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from model import irl
from model.arrays import Bools, Floats, Ints
from model.irl.rewards import Scaler, principal_axes

PLANE_SD = 1.5  # the spread that features are scaled to, which is about that of a latent layer


class Case(Protocol):
    """`BoardCase` is a drawn map or a simulated world, and `OwnTask` and `OwnNetwork` are what a user brought.

    Each has S states. On a network, `walls`, `plane` and `shown` are about its edges, as its reward is.
    """

    @property
    def task(self) -> irl.Task: ...

    @property
    def demos(self) -> irl.Demos | irl.Trips: ...

    @property
    def has_trips(self) -> bool:
        """Whether each path has its own destination."""

    @property
    def routes(self) -> list[Ints]:
        """The states that each demonstration passes through."""

    @property
    def is_empty(self) -> bool:
        """Whether there are no demonstrations."""

    @property
    def feature_names(self) -> tuple[str, ...]: ...

    @property
    def action_names(self) -> Sequence[str]: ...

    @property
    def grid(self) -> irl.Grid | None: ...

    @property
    def walls(self) -> Bools:
        """(S,): which states are walls, and so are neither drawn nor exported."""

    @property
    def coordinates(self) -> Floats:
        """(S, 2): where each state is, as x and y."""

    @property
    def plane(self) -> Floats:
        """(S, 2): each state's features, in two dimensions."""

    @property
    def shown(self) -> Ints | slice:
        """The states that are drawn."""


def feature_plane(task: irl.Task) -> Floats:
    """The states' features as (S, 2) points: a map's position, or else the first two principal components."""
    scaled = Scaler(task)(task.features)
    if task.spatial:
        return scaled[:, :2]
    if scaled.ndim == 3:
        scaled = scaled.mean(1)  # over the actions
    scaled = np.pad(scaled, [(0, 0), (0, 1)])  # so that even one feature has two components
    axes, sizes = principal_axes(scaled, 2)
    axes = np.where(sizes > 1e-9, axes, 0.0)
    return axes * PLANE_SD * np.sqrt(len(scaled))
