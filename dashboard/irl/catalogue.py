"""The simulated worlds and the methods that the labs offer."""

from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

import param

from dashboard.irl.case import Path, Scene
from dashboard.saving.scripts import Code
from dashboard.state import Saveable
from model import irl
from model.irl.rewards import RewardModel


class Offer:
    """A function or class under `model.irl`, by its dotted name. A world's size is multiplied by `stretch`."""

    def __init__(self, name: str, about: str, stretch: int = 1, **options: Any) -> None:
        self._name, self.about, self._stretch, self._options = name, about, stretch, options
        self._make = resolve_name(f"model.irl.{name}")

    def build(self, size: int, seed: int = 0) -> irl.World:
        return self._make(self._stretch * size, seed, **self._options)

    @property
    def model(self) -> RewardModel:
        return self._make(**self._options)

    def code(self, *world: int) -> Code:
        """For a method or, given its size and seed, a world."""
        numbers = (self._stretch * world[0], world[1]) if world else ()
        arguments = [*map(str, numbers), *(f"{name}={value!r}" for name, value in self._options.items())]
        imports = "" if self._name.split(".")[0] in irl.__all__ else f"import {self._make.__module__}\n"
        return Code(imports, f"irl.{self._name}({', '.join(arguments)})")


NEAR_OBJECTS = (
    "Within 3 cells of a red-ringed object, the reward is +5 if a blue-ringed one is within 2, and −5 if not."
)
WORLDS = {
    "Object world": Offer("object_world", f"{NEAR_OBJECTS} The features are distances to each colour."),
    "Discrete object world": Offer(
        "object_world", f"{NEAR_OBJECTS} The features are yes/no tests of distances.", discrete=True
    ),
    "Binary world": Offer(
        "binary_world",
        "The reward is +5 where four of the 3 × 3 cells are blue, and −5 where five are. The features are those nine.",
    ),
    "Highway": Offer(
        "highway",
        "A three-lane ring road, shown once for each speed. Speed pays, but 2 or 3 is fined near the police (red).",
        stretch=2,
    ),
}
METHODS = {  # what they say is for a drawn map
    "DGP-IRL": Offer(
        "DGPIRL",
        "Deep-GP inverse RL (Warpglass's variant) climbs a bound: how well the reward explains the paths, "
        "less the cost of a large reward and of warping.",
    ),
    "DGP-IRL as published": Offer(
        "DGPIRL.published",
        "With everything free, the paper's bound has no maximum. It can climb by shrinking the latent layer, "
        "without explaining the paths.",
    ),
    "GPIRL": Offer(
        "GPIRL", "One GP layer goes straight from the features to the reward, with a learned length scale for each."
    ),
    "MaxEnt": Offer(
        "MaxEnt", "The reward is linear in x, y and the terrains, so it can only slope: it cannot peak at a goal."
    ),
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
