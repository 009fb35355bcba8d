"""The simulated worlds and the methods that the labs offer."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

import param

from dashboard.irl.board_case import BoardCase, Path
from model import irl
from model.irl.rewards import RewardModel


class Code(NamedTuple):
    """How an exported script makes a world or a method."""

    imports: str  # lines, besides that of irl
    call: str


class Offer:
    """One entry of a menu: a world's function or a method's class, by its dotted name under `model.irl`.

    `about` is shown to the user, and `options` are passed on. A world's size is multiplied by `stretch`.
    A method `is_deep` if it learns a latent layer, and `is_unbounded` if its objective has no maximum.
    """

    def __init__(
        self,
        name: str,
        about: str,
        stretch: int = 1,
        *,
        is_deep: bool = False,
        is_unbounded: bool = False,
        **options: Any,
    ) -> None:
        self._name = name
        self.about = about
        self.is_deep = is_deep
        self.is_unbounded = is_unbounded
        self._stretch = stretch
        self._options = options
        self._make = resolve_name(f"model.irl.{name}")

    def build(self, size: int, seed: int = 0) -> irl.World:
        """A new world of this kind."""
        return self._make(self._stretch * size, seed, **self._options)

    @property
    def model(self) -> RewardModel:
        """A new reward model of this kind."""
        return self._make(**self._options)

    def code(self, size: int | None = None, seed: int | str = 0) -> Code:
        """The call that makes this method or, given a `size`, this world. `seed` can be a variable's name."""
        arguments = [] if size is None else [str(self._stretch * size), str(seed)]
        arguments += [f"{name}={value!r}" for name, value in self._options.items()]
        is_exported = self._name.split(".")[0] in irl.__all__
        imports = "" if is_exported else f"import {self._make.__module__}\n"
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
    "Town square": Offer(
        "square",
        "Each walker has their own destination. A step costs less in the shade of a tree (green), and far more near a "
        "fountain (blue). Benches (orange) make no difference.",
    ),
}
METHODS = {  # each one's `about` is shown beside a drawn map
    "DGP-IRL": Offer(
        "DGPIRL",
        "Deep-GP inverse RL (Warpglass's variant) climbs a bound: how well the reward explains the paths, "
        "less the cost of a large reward and of warping.",
        is_deep=True,
    ),
    "DGP-IRL as published": Offer(
        "DGPIRL.published",
        "With everything free, the paper's bound has no maximum. It can climb by shrinking the latent layer, "
        "without explaining the paths.",
        is_deep=True,
        is_unbounded=True,
    ),
    "GPIRL": Offer(
        "GPIRL", "One GP layer goes straight from the features to the reward, with a learned length scale for each."
    ),
    "MaxEnt": Offer(
        "MaxEnt", "The reward is linear in x, y and the terrains, so it can only slope: it cannot peak at a goal."
    ),
}


def simulated(world: str, size: int, seed: int, expert_paths: int, drawn: tuple[Path, ...] = ()) -> BoardCase:
    """The case of a world in `WORLDS`, with so many of the expert's paths and any drawn ones."""
    built = WORLDS[world].build(size, seed)
    return BoardCase(built.grid, drawn, built, expert_paths, seed)


def size_parameter() -> param.Integer:
    """A lab's parameter for a simulated world's size."""
    return param.Integer(16, bounds=(8, 32), step=4, doc="The world's side. The highway is twice as long.")


def seed_parameter() -> param.Integer:
    """A lab's parameter for the seed of its world, its expert and its fit."""
    return param.Integer(0, bounds=(0, 2**31))


def expert_paths_parameter(fewest: int) -> param.Integer:
    """A lab's parameter for the number of the expert's paths."""
    return param.Integer(16, bounds=(fewest, 64), doc="How many demonstrations the simulated expert gives.")
