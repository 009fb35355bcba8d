"""What can be chosen about DGP-IRL, and which starts that puts in the race."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np

from model.arrays import whole
from model.irl.dgp.starts import feature_starts, map_start
from model.irl.gpirl import GPIRL
from model.irl.maxent import MaxEnt
from model.irl.rewards import Problem, Start

LEARNABLE = ("f", "E", "G", "Z", "lambda", "relevance", "warp_sd", "reward_sd", "reward_length")
COMPANIONS = ("ridge", "one layer", "linear")


@dataclass(frozen=True)
class DGPIRL:
    """Deep Gaussian process inverse reinforcement learning. `DGPIRL.published()` has none of our changes."""

    warp_sd: float = 0.4  # how far layer 1 bends the features, in their SDs
    warp_length: float = 0.5  # over what distance it does so
    reward_sd: float = 2.5  # the prior SD of the reward
    inducing: int = 32  # the number of inducing inputs W
    starts: int = 4  # a map needs only one, and ignores this
    _: KW_ONLY
    latent_dimensions: int = 2
    bound: int = 18  # or 26, the collapsed one
    free: Collection[str] = ("f", "E", "relevance")  # the rest stay at their starts, and G at its best
    # The departures from the paper:
    linear: bool = True  # layer 1 has a linear part. On a map, that is the position itself.
    lattice: bool = True  # Z starts on a lattice, if there are at most two latent dimensions
    squash: bool = True  # each graded feature passes through a learned step
    sparsity: float = 1.0  # the weight of a prior that switches features off
    informed_starts: bool = True  # the starts look at the demonstrations
    companions: Collection[str] = COMPANIONS  # simpler models, blended in by their evidence

    def __post_init__(self) -> None:
        for name in ("warp_sd", "warp_length", "reward_sd"):
            if not 0 < getattr(self, name) < np.inf:
                raise ValueError(f"{name} must be a positive number, not {getattr(self, name)}.")
        for name in ("inducing", "starts", "latent_dimensions"):
            whole(getattr(self, name), name)
        for name, known in (("free", LEARNABLE), ("companions", COMPANIONS)):
            chosen = getattr(self, name)
            if isinstance(chosen, str | bool) or not set(chosen) <= set(known):
                raise ValueError(f"{name} must be a list of names from {known}, not {chosen!r}.")
            object.__setattr__(self, name, tuple(each for each in known if each in chosen))
        if not 0 <= self.sparsity < np.inf:
            raise ValueError(f"sparsity must be 0 or more, not {self.sparsity}.")
        if self.bound not in (18, 26):
            raise ValueError(f"bound must be 18 or 26, the paper's equation numbers, not {self.bound!r}.")
        if self.bound == 26 and "G" in self.free:
            raise ValueError('Bound (26) has no G to learn: use bound=18, or leave "G" out of free.')
        if "f" not in self.free:
            raise ValueError('free must include "f": it starts at 0, so without it the reward stays flat.')

    @classmethod
    def published(cls, bound: int = 18, **changes: Any) -> Self:
        """Two ARD RBF layers from one start, with everything free. Its objective has no maximum."""
        free = [name for name in LEARNABLE if name != "G" or bound == 18]
        paper = cls(
            warp_sd=1.0, warp_length=1.0, starts=1, bound=bound, free=free,
            linear=False, lattice=False, squash=False, sparsity=0.0, informed_starts=False, companions=(),
        )  # fmt: skip
        return replace(paper, **changes)

    def entrants(self, problem: Problem) -> list[Start]:
        task = problem.task
        if self.linear and self.latent_dimensions == 2 and (task.spatial or task.features.shape[1] == 2):
            return [map_start(self, problem)]
        as_alone = problem._replace(rng=deepcopy(problem.rng))  # so that GPIRL starts as it would by itself
        starts: list[Start] = [*feature_starts(self, problem, "deep", self.latent_dimensions)]
        if "ridge" in self.companions:
            starts += feature_starts(replace(self, sparsity=0), problem, "ridge", dimensions=1)
        if "one layer" in self.companions:
            starts += GPIRL(starts=2 * self.starts).entrants(as_alone)
        if "linear" in self.companions:
            starts += MaxEnt().entrants(problem)
        return starts
