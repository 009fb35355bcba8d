"""A case is what gets fitted: a task and its demonstrations, with what the plots need to show them."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from model import irl
from model.arrays import Bools, Floats, Ints
from model.irl.rewards import Scaler, principal_axes

PLANE_SD = 1.5  # about that of a latent layer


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
        """(S,). These states are not drawn or exported."""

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
    """The states' features in two dimensions: a map's position, or else the first two principal components."""
    scaled = Scaler(task)(task.features)
    if task.spatial:
        return scaled[:, :2]
    scaled = np.pad(scaled if scaled.ndim == 2 else scaled.mean(1), [(0, 0), (0, 1)])
    axes, sizes = principal_axes(scaled, 2)
    return axes * (sizes > 1e-9) * PLANE_SD * np.sqrt(len(scaled))
