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
    """A task with a known reward and a simulated expert. Fit its `task` to its `demos`, and see its `scores`."""

    task: Task
    reward: Floats  # (S,): the true one
    feature_names: tuple[str, ...]
    grid: Grid  # lays the states out on a board
    objects: Mapping[str, Bools]  # by name, (rows, columns): what stands in the board's cells
    demo_length: int = 8  # the usual number of steps in a path

    action_names: ClassVar[Sequence[str]] = MOVE_NAMES
    arrows: ClassVar[Sequence[Cell]] = MOVES  # which way each action points on the board
    bands: ClassVar[Sequence[str]] = ()  # the names of equal groups of rows, if the board has any
    has_trips: ClassVar[bool] = False  # whether each path has its own destination

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.task})"

    @cached_property
    def expert(self) -> Floats:
        """(S, A): the soft-optimal policy for the true reward."""
        return soft_value_iteration(self.task.mdp, self.reward).policy

    @cached_property
    def referee(self) -> Referee | RouteReferee:
        """Scores any reward against the true one. It keeps what all scores share."""
        return Referee(self.task.mdp, self.reward)

    def demos(self, count: int, length: int | None = None, seed: int = 0) -> Demos | Trips:
        """`count` of the expert's paths of `length` steps, from uniform starts. A larger count only adds paths."""
        length = self.demo_length if length is None else length
        return sample_demos(self.task.mdp, self.expert, count, length, seed)

    def with_drawn(self, paths: Iterable[Sequence[Cell]], count: int, seed: int = 0) -> Demos | Trips:
        """`count` of the expert's paths, which may be none, and then some that were drawn on the board."""
        sampled = self.demos(count, seed=seed).paths if count else ()
        return Demos([*sampled, *map(self.trace, paths)])

    def trace(self, cells: Sequence[Cell]) -> ArrayLike:
        """(T, 2): a path of cells that was drawn on the board, as (state, action) pairs."""
        return self.grid.demos([cells]).paths[0]

    def scores(self, reward: ArrayLike) -> dict[str, float]:
        """The "value_difference" and the "regret" of an agent that acts optimally here for `reward`. 0 is best."""
        lost = self.referee.value_difference(reward)
        return {"value_difference": lost, "regret": self.referee.as_regret(lost)}
