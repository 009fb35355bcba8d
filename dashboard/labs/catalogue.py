"""The simulated worlds and the methods that the labs offer."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import param

from dashboard.labs.saveable import Saveable
from dashboard.plots.scene import Path, Scene
from model import irl
from model.irl.rewards import RewardModel


class Offer(NamedTuple):
    build: Callable[..., irl.World]  # from a size and a seed
    call: str  # the same, as code
    rule: str


class Method(NamedTuple):
    model: RewardModel
    call: str


NEAR_OBJECTS = (
    "Within 3 cells of a red-ringed object, the reward is +5 if a blue-ringed one is within 2, and −5 if not."
)
WORLDS = {
    "Object world": Offer(
        irl.object_world,
        "irl.object_world({size}, {seed})",
        f"{NEAR_OBJECTS} The features are distances to each colour.",
    ),
    "Discrete object world": Offer(
        partial(irl.object_world, discrete=True),
        "irl.object_world({size}, {seed}, discrete=True)",
        f"{NEAR_OBJECTS} The features are yes/no tests of distances.",
    ),
    "Binary world": Offer(
        irl.binary_world,
        "irl.binary_world({size}, {seed})",
        "The reward is +5 where four of the 3 × 3 cells are blue, and −5 where five are. The features are those nine.",
    ),
    "Highway": Offer(
        lambda size, seed: irl.highway(2 * size, seed),
        "irl.highway(2 * {size}, {seed})",
        "A three-lane ring road, shown once for each speed. Speed pays, but 2 or 3 is fined near the police (red).",
    ),
}
METHODS = {
    "DGP-IRL": Method(irl.DGPIRL(), "irl.DGPIRL()"),
    "DGP-IRL as published": Method(irl.DGPIRL.published(), "irl.DGPIRL.published()"),
    "GPIRL": Method(irl.GPIRL(), "irl.GPIRL()"),
    "MaxEnt": Method(irl.MaxEnt(), "irl.MaxEnt()"),
}


class Simulation(Saveable):
    """The settings of a simulated world and its expert."""

    world = param.Selector(objects=list(WORLDS))
    size = param.Integer(16, bounds=(8, 32), step=4, doc="The world's side. The highway is twice as long.")
    seed = param.Integer(0, bounds=(0, 2**31))
    expert_paths = param.Integer(16, bounds=(0, 64), doc="How many demonstrations the simulated expert gives.")

    def new_world(self) -> None:
        self.seed += 1

    @property
    def _recipe(self) -> tuple[str, int, int, int]:
        return self.world, self.size, self.seed, self.expert_paths

    def _builder(self) -> Callable[..., irl.World]:
        return partial(WORLDS[self.world].build, self.size)

    def _simulated(self, drawn: tuple[Path, ...] = ()) -> Scene:
        world = self._builder()(seed=self.seed)
        return Scene(world.grid, drawn, world, self.expert_paths, self.seed)
