"""A task with a known reward and a simulated expert, against which a method can be scored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from numpy.typing import ArrayLike

from model.arrays import Bools, Floats
from model.irl.mdp import Demos, Task
from model.irl.metrics import Referee
from model.irl.planning import soft_value_iteration
from model.irl.rollouts import sample_demos
from model.irl.trips.referee import RouteReferee
from model.irl.trips.trips import Trips
from model.irl.worlds.grid import MOVE_NAMES, MOVES, Cell, Grid


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """`grid` lays the states out on a board, and `objects` marks what stands in its cells."""

    task: Task
    reward: Floats  # the true one
    feature_names: tuple[str, ...]
    grid: Grid
    objects: Mapping[str, Bools]
    demo_length: int = 8

    action_names: ClassVar[Sequence[str]] = MOVE_NAMES
    arrows: ClassVar[Sequence[Cell]] = MOVES  # which way each action points on the board
    bands: ClassVar[Sequence[str]] = ()  # the names of equal groups of rows, if the board has any
    has_trips: ClassVar[bool] = False  # whether each path has its own destination

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.task})"

    @cached_property
    def expert(self) -> Floats:
        """The soft-optimal policy for the true reward."""
        return soft_value_iteration(self.task.mdp, self.reward).policy

    @cached_property
    def referee(self) -> Referee | RouteReferee:
        return Referee(self.task.mdp, self.reward)

    def demos(self, count: int, length: int | None = None, seed: int = 0) -> Demos | Trips:
        """The expert's paths from uniform starts. With one seed, a larger count only adds paths."""
        return sample_demos(self.task.mdp, self.expert, count, self.demo_length if length is None else length, seed)

    def with_drawn(self, paths: Iterable[Sequence[Cell]], count: int, seed: int = 0) -> Demos | Trips:
        """`count` of the expert's paths, which may be none, and then some that were drawn on the board."""
        sampled = self.demos(count, seed=seed).paths if count else ()
        return Demos([*sampled, *map(self.trace, paths)])

    def trace(self, cells: Sequence[Cell]) -> ArrayLike:
        """A path drawn on the board, as (state, action) pairs."""
        return self.grid.demos([cells]).paths[0]

    def scores(self, reward: ArrayLike) -> dict[str, float]:
        """How well an agent does here by acting optimally for `reward`."""
        lost = self.referee.value_difference(reward)
        return {"value_difference": lost, "regret": self.referee.as_regret(lost)}
