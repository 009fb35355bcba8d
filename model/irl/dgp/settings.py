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
    """A reward model for `fit`: a Gaussian process maps the features to a latent layer, and a second one that to the
    reward (Jin, Damianou, Abbeel and Spanos, 2017).

    The settings from `linear` on are our departures from the paper. `DGPIRL.published()` has none of them.

    Parameters
    ----------
    warp_sd : How far layer 1 bends the features, in their SDs.
    warp_length : Over what distance it does so.
    reward_sd : The prior SD of the reward.
    inducing : The number of inducing inputs W.
    starts : How many starts of each kind with a latent layer. A map needs only one, and ignores this.
    latent_dimensions : The number of columns in the latent layer.
    bound : The objective, by its equation number: 18, or the collapsed 26.
    free : The parameters that are learned, from `LEARNABLE`. The rest stay at their starts, and G at its best.
    linear : Whether layer 1 has a linear part. On a map, that is the position itself.
    lattice : Whether Z starts on a lattice, if there are at most two latent dimensions.
    squash : Whether each feature with more than two values passes through a learned step.
    sparsity : The weight of a prior that switches features off.
    informed_starts : Whether the starts look at the demonstrations.
    companions : Simpler models to blend in by their evidence: "ridge" has one latent dimension, "one layer" is
        GPIRL, and "linear" is MaxEnt.
    """

    warp_sd: float = 0.4
    warp_length: float = 0.5
    reward_sd: float = 2.5
    inducing: int = 32
    starts: int = 4
    _: KW_ONLY
    latent_dimensions: int = 2
    bound: int = 18
    free: Collection[str] = ("f", "E", "relevance")
    linear: bool = True
    lattice: bool = True
    squash: bool = True
    sparsity: float = 1.0
    informed_starts: bool = True
    companions: Collection[str] = COMPANIONS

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
        """The paper's model: two ARD RBF layers from one start, with everything free. Its objective has no maximum.

        `bound` is 18 or 26, and `changes` overrides any other setting.
        """
        free = [name for name in LEARNABLE if name != "G" or bound == 18]
        paper = cls(
            warp_sd=1.0, warp_length=1.0, starts=1, bound=bound, free=free,
            linear=False, lattice=False, squash=False, sparsity=0.0, informed_starts=False, companions=(),
        )  # fmt: skip
        return replace(paper, **changes)

    def entrants(self, problem: Problem) -> list[Start]:
        task = problem.task
        is_planar = task.spatial or task.features.shape[1] == 2
        if self.linear and self.latent_dimensions == 2 and is_planar:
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
